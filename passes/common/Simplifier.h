// LLVM's function passes, for tidying up after a rewrite.

#ifndef XLTO_PASSES_COMMON_SIMPLIFIER_H
#define XLTO_PASSES_COMMON_SIMPLIFIER_H

#include "llvm/IR/PassManager.h"
#include <memory>

namespace xlto {

class Simplifier {
public:
  Simplifier();
  ~Simplifier();

  /// Spreads constants through stack slots and branches.
  void propagate(llvm::Function &F);
  /// Does that and more, so that the size of `F` says what it will cost.
  void tidy(llvm::Function &F);
  /// Optimizes loops again, for when LLVM's own pipeline has run already.
  void reoptimize(llvm::Function &F);
  /// Moves bounds checks out of loops that only read.
  void hoistChecks(llvm::Function &F);

private:
  struct Pipelines;
  std::unique_ptr<Pipelines> Passes;
};

} // namespace xlto

#endif
