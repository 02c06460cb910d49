// Specialization for C++, Rust and C.

#ifndef XLTO_PASSES_CALLBACKS_H
#define XLTO_PASSES_CALLBACKS_H

#include "passes/Passes.h"

namespace xlto {

/// Copies a function for the constant callbacks and tables that it is given.
class CallbacksPass : public RewritingPass<CallbacksPass> {
public:
  CallbacksPass(Rewrites &Log, double GrowthPercent)
      : RewritingPass(Log), GrowthPercent(GrowthPercent) {}
  /// A copy uses nothing that its original does not.
  static constexpr bool KeepsLiveness = true;
  void rewrite(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log) const;

private:
  double GrowthPercent;
};

} // namespace xlto

#endif
