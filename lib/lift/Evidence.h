// What live code shows that it does behind the back of the language.

#ifndef XLTO_LIFT_EVIDENCE_H
#define XLTO_LIFT_EVIDENCE_H

#include "lift/Lift.h"

namespace xlto {

/// Adds that to the World. Returns whether it is news, which makes the solution
/// void.
bool noteEvidence(llvm::Module &M, const WholeProgram &Facts, World &Outside);

/// LLVM's optimizations may hide a read of a slot that `Solved` has seen.
void rememberReadSlots(const Solution &Solved, World &Outside);

} // namespace xlto

#endif
