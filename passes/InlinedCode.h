// What becomes possible only once LLVM's own pipeline has run.

#ifndef XLTO_PASSES_INLINEDCODE_H
#define XLTO_PASSES_INLINEDCODE_H

#include "passes/Rewrites.h"
#include "llvm/IR/Module.h"

namespace xlto {

/// Inlining has put the two halves of accessors, and of retains, side by side.
/// This joins them, and optimizes the loops again that `Log` notes as changed.
void finishInlinedCode(llvm::Module &M, Rewrites &Log);

} // namespace xlto

#endif
