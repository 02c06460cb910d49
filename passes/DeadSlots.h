// Removes the functions that only C++, Rust and C tables hold.

#ifndef XLTO_PASSES_DEADSLOTS_H
#define XLTO_PASSES_DEADSLOTS_H

#include "lift/Lift.h"
#include "passes/Rewrites.h"

namespace xlto {

/// The next GlobalDCE erases what is then unreferenced.
void cutDeadSlots(llvm::Module &M, const Solution &Solved, Rewrites &Log);

} // namespace xlto

#endif
