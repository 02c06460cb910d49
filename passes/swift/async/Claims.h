// Follows types through a frame that cannot be taken apart yet, and proves
// afterwards that this was right.

#ifndef XLTO_PASSES_SWIFT_ASYNC_CLAIMS_H
#define XLTO_PASSES_SWIFT_ASYNC_CLAIMS_H

#include "abi/swift/model/Evaluator.h"
#include "passes/common/Rewrites.h"

namespace xlto::async {

/// Exists while a function in its direct form is optimized on trial.
class Claims {
public:
  Claims(llvm::Function &F, swift::Evaluator &Values, Rewrites &Log)
      : F(F), Values(Values), Log(Log) {}
  Claims(const Claims &) = delete;
  ~Claims();

  /// Gives loads from frames the types that were stored there. Returns whether
  /// there was any. The first claim saves the function as it is.
  bool make();
  /// Erases the claims that have come true. Returns whether there was any.
  bool discharge();
  /// Puts the saved function back unless all have. Returns whether they have.
  bool settle();

private:
  llvm::Function &F;
  swift::Evaluator &Values;
  Rewrites &Log;
  /// Takes what was loaded, and what it is claimed to be.
  llvm::Function *Check = nullptr;
  llvm::Function *Saved = nullptr;
};

} // namespace xlto::async

#endif
