// Joins the pieces of an async function into its direct form.

#ifndef XLTO_PASSES_SWIFT_ASYNC_JOIN_H
#define XLTO_PASSES_SWIFT_ASYNC_JOIN_H

#include "abi/swift/Async.h"
#include "passes/swift/async/DirectForm.h"

namespace xlto::async {

struct Joined {
  llvm::Function *Direct = nullptr;
  Interface Original;
  /// The functions that it was made from.
  std::vector<llvm::Function *> Pieces;
  /// Whether some are a callee's.
  bool HasInlined = false;
};

/// The pieces are left as they were.
///
/// If the start of a callee has been inlined, `MayInline` says whether the rest
/// is to follow it. It is given the async function pointer.
std::optional<Joined> join(swift::AsyncRecord Whole, Markers &Marks,
                           llvm::function_ref<bool(llvm::Value *)> MayInline);

} // namespace xlto::async

#endif
