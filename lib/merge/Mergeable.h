// What a module needs before it joins others.

#ifndef XLTO_MERGE_MERGEABLE_H
#define XLTO_MERGE_MERGEABLE_H

#include "llvm/IR/Module.h"

namespace xlto {

/// The major version of LLVM that a bitcode file's producer string names.
std::optional<unsigned> llvmVersionOf(llvm::StringRef Producer);

/// Removes what says how `M` was prepared for LTO, which may differ between the
/// modules of one program for `Target`.
void makeMergeable(llvm::Module &M, const llvm::Triple &Target);

/// LLVM verifies a module with debug information as it reads it, and aborts if
/// that fails. While one of these exists it does not, which leaves time to
/// repair the module.
class DeferredVerification {
public:
  DeferredVerification();
  DeferredVerification(const DeferredVerification &) = delete;
  ~DeferredVerification();
};

} // namespace xlto

#endif
