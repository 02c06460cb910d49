// Devirtualization for C++, Rust and C.

#ifndef XLTO_PASSES_DIRECTCALLS_H
#define XLTO_PASSES_DIRECTCALLS_H

#include "passes/Passes.h"

namespace xlto {

/// Makes a call with one target direct, and marks those that cannot throw.
struct DirectCallsPass : RewritingPass<DirectCallsPass> {
  using RewritingPass::RewritingPass;
  bool KeepsLiveness = true;
  void rewrite(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log);
};

} // namespace xlto

#endif
