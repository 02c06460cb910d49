// What live code shows that it does behind the back of the language.

#ifndef XLTO_LIFT_EVIDENCE_H
#define XLTO_LIFT_EVIDENCE_H

#include "lift/Lift.h"
#include "world/World.h"

namespace xlto {

/// Adds that to the World. Returns whether it is news, which makes the solution
/// void.
bool noteEvidence(llvm::Module &M, const WholeProgram &Facts, World &Outside);

/// LLVM's optimizations may hide a read of a slot that `Solved` has seen.
void rememberReadSlots(const Solution &Solved, World &Outside);

namespace tables {
/// Adds to the World what a run of `F` would make true.
void noteHandiwork(llvm::Function &F, World &Outside);
} // namespace tables

namespace swift {
/// Adds to the World what the live code would make true.
void noteHandiwork(llvm::Module &M, const Program &P, const Solution &Solved,
                   World &Outside);
} // namespace swift

} // namespace xlto

#endif
