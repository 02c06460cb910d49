// Undoes what keeps Swift's globals from LLVM: `llvm.used` and external
// linkage.

#ifndef XLTO_PASSES_UNPIN_H
#define XLTO_PASSES_UNPIN_H

#include "passes/Analysis.h"
#include "passes/Rewrites.h"

namespace xlto {

/// Unpins and internalizes each chosen global that only the compiler pinned,
/// except the records that the runtime may still look for.
void unpin(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log,
           llvm::function_ref<bool(const llvm::GlobalValue &)> IsChosen);

} // namespace xlto

#endif
