// `pthread_self()` and the address of `errno` read no memory, so LLVM takes
// them for constants. Across a suspension they are not.

#ifndef XLTO_PASSES_SWIFT_ASYNC_THREADIDENTITY_H
#define XLTO_PASSES_SWIFT_ASYNC_THREADIDENTITY_H

#include "llvm/IR/Function.h"

namespace xlto::async {

/// Whether `F` makes a call that LLVM may move past a suspension, though its
/// result may depend on the thread.
bool mayAskForThread(const llvm::Function &F);

} // namespace xlto::async

#endif
