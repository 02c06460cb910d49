// Compiles for size where that costs no speed.

#ifndef XLTO_PASSES_COLDCODE_H
#define XLTO_PASSES_COLDCODE_H

#include "passes/Rewrites.h"
#include "llvm/IR/Module.h"

namespace xlto {

/// Marks the functions that run only on the way to a failure, so that LLVM
/// neither inlines into them nor unrolls them.
void shrinkFailures(llvm::Module &M, Rewrites &Log);

/// Marks the functions whose time goes to their calls. This is for after LLVM's
/// optimizations, so it changes only how their instructions are selected and
/// laid out.
void shrinkCallers(llvm::Module &M, Rewrites &Log);

} // namespace xlto

#endif
