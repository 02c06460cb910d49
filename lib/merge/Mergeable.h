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

/// LLVM merges `llvm.used` by building the whole list again for each module.
/// Swift pins most of its symbols there, so that takes quadratic time. Lists
/// under different names are merged untouched, and can be joined in one step.
class UsedLists {
public:
  /// Gives `llvm.used` and `llvm.compiler.used` names that no other list has.
  void setAside(llvm::Module &M);

  /// Restores them, once each module that was set aside is part of `Merged`.
  static void join(llvm::Module &Merged);

private:
  unsigned Count = 0;
};

} // namespace xlto

#endif
