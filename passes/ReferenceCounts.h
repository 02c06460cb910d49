// Cancels retains against releases, which upstream LLVM knows nothing about.

#ifndef XLTO_PASSES_REFERENCECOUNTS_H
#define XLTO_PASSES_REFERENCECOUNTS_H

#include "passes/Rewrites.h"
#include "llvm/IR/Module.h"

namespace xlto {

/// Tells LLVM that counts and the set of accesses are memory of the runtime's
/// own, so that it keeps values in registers across calls that touch no more.
void declareCountingEffects(llvm::Module &M, Rewrites &Log);

void cancelRetains(llvm::ArrayRef<llvm::Function *> Functions, Rewrites &Log);

} // namespace xlto

#endif
