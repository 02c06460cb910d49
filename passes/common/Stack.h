// The budget for what rewrites add to stack frames.

#ifndef XLTO_PASSES_COMMON_STACK_H
#define XLTO_PASSES_COMMON_STACK_H

#include "image/References.h"
#include "llvm/IR/Module.h"

namespace xlto {

/// Whether `F` may take this many more bytes of stack. If so, they are counted.
bool takeStack(llvm::Function &F, uint64_t Bytes);
/// Whether it could.
bool hasStackFor(const llvm::Function &F, uint64_t Bytes);

bool hasStackToInline(const llvm::Function &Caller,
                      const llvm::Function &Callee);

/// Keeps LLVM from inlining a large frame where a rewrite has made that
/// possible.
class StackGuard {
public:
  /// Before the rewrites.
  explicit StackGuard(llvm::Module &M);
  /// After them.
  void limitInlining();

private:
  llvm::Module &M;
  StableMap<size_t> IndirectCalls;
};

} // namespace xlto

#endif
