// Splits a function in its direct form into pieces, as swiftc would.

#ifndef XLTO_PASSES_SWIFT_ASYNC_SPLIT_H
#define XLTO_PASSES_SWIFT_ASYNC_SPLIT_H

#include "abi/swift/Async.h"
#include "passes/swift/async/DirectForm.h"

namespace xlto::async {

struct SplitFunction {
  swift::AsyncRecord Whole;
  Interface Convention;
  std::vector<llvm::Function *> Pieces;
};

/// For a function that only split functions call.
Interface privateInterfaceOf(const llvm::Function &Direct);

/// Leaves `Direct` as it is. `SplitOf` is asked for each callee that may
/// suspend.
SplitFunction
split(llvm::Function &Direct, const Interface &Convention, const Markers &Marks,
      llvm::function_ref<const SplitFunction &(llvm::Function &)> SplitOf);

} // namespace xlto::async

#endif
