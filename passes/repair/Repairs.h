// Repairs that LLVM 22 needs to compile Swift's bitcode right, and some C++.
// They are no optimizations, so they run whichever passes are chosen.

#ifndef XLTO_PASSES_REPAIR_REPAIRS_H
#define XLTO_PASSES_REPAIR_REPAIRS_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace xlto {

/// Must run before anything else reads the module. Fails if that is invalid
/// even so.
llvm::Error repairSwiftBitcode(llvm::Module &M);

/// Must run between xlto's first passes and LLVM's.
void repairForOptimization(llvm::Module &M);

/// Must run just before code generation.
void repairForCodeGeneration(llvm::Module &M);

/// Must run before any pass that numbers values.
void dropInvariantGroups(llvm::Module &M);

// The steps of those.

/// Withdraws the promise to capture nothing, from `F` and the accessors that it
/// calls.
void admitCaptures(llvm::Function &F);

/// Locates variables by the async context itself, and not by its entry value.
/// Any pass may then run.
void dropEntryValues(llvm::Function &F);

/// Undoes that, where code generation can bear it. No pass may run afterwards.
void restoreEntryValues(llvm::Function &F);

/// Gives the coroutine intrinsics of Swift's LLVM the types that LLVM 22 has
/// for them. Returns whether there were any.
bool upgradeSwiftCoroutines(llvm::Module &M);

/// `M` must be valid.
llvm::Error splitCoroutines(llvm::Module &M);

} // namespace xlto

#endif
