// `pthread_self()` and the address of `errno` read no memory, so LLVM takes
// them for constants. Across a suspension they are not.

#ifndef XLTO_PASSES_SWIFT_ASYNC_THREADIDENTITY_H
#define XLTO_PASSES_SWIFT_ASYNC_THREADIDENTITY_H

#include "llvm/IR/Function.h"

namespace xlto::async {

class ThreadIdentity {
public:
  explicit ThreadIdentity(const llvm::Module &M) : M(M) {}

  /// Whether `F` makes a call that LLVM may move past a suspension, though its
  /// result may depend on the thread.
  bool mayBeAskedBy(const llvm::Function &F);

private:
  bool mayBeAskedThroughPointer();

  const llvm::Module &M;
  std::optional<bool> HasPointer;
};

} // namespace xlto::async

#endif
