// The rewrites of C++, Rust and C.

#ifndef XLTO_PASSES_TABLES_PASSES_H
#define XLTO_PASSES_TABLES_PASSES_H

#include "lift/Lift.h"
#include "passes/common/Rewrites.h"

namespace xlto {

/// Makes a call with one target direct, and marks those that cannot throw.
/// Returns whether `Facts` still hold.
bool makeCallsDirect(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log);

/// Copies a function for the constant callbacks and tables that it is given. A
/// copy uses nothing that its original does not.
void specializeCallbacks(llvm::Module &M, const Solution &Solved, Rewrites &Log,
                         double GrowthPercent);

} // namespace xlto

#endif
