#ifndef XLTO_PASSES_SWIFTCOROUTINES_H
#define XLTO_PASSES_SWIFTCOROUTINES_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace xlto {

/// Gives the coroutine intrinsics of Swift's LLVM the types that LLVM 22 has
/// for them. Returns whether there were any.
bool upgradeSwiftCoroutines(llvm::Module &M);

/// `M` must be valid.
llvm::Error splitCoroutines(llvm::Module &M);

} // namespace xlto

#endif
