// Rewrites async function pointers, and the code that reads them.

#ifndef XLTO_PASSES_SWIFT_ASYNC_ASYNCPOINTERS_H
#define XLTO_PASSES_SWIFT_ASYNC_ASYNCPOINTERS_H

#include "abi/swift/Async.h"
#include "passes/common/Rewrites.h"

namespace xlto::async {

/// The calls that get their context's size from `Pointer`, and name its
/// function directly.
llvm::SmallVector<llvm::CallInst *>
directCallsOf(llvm::GlobalVariable &Pointer);

/// Makes the pointer, and those calls, lead to another function.
void redirect(llvm::GlobalVariable &Pointer, swift::AsyncRecord To);

/// Replaces reads of async function pointers with what they hold. No pointer
/// may be redirected afterwards.
void foldAsyncPointers(llvm::Module &M, Rewrites &Log);

} // namespace xlto::async

#endif
