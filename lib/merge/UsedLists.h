// LLVM merges `llvm.used` by building the whole list again for each module.
// Swift pins most of its symbols there, so that takes quadratic time. Lists
// under different names are merged untouched, and can be joined in one step.

#ifndef XLTO_MERGE_USEDLISTS_H
#define XLTO_MERGE_USEDLISTS_H

#include "llvm/IR/Module.h"

namespace xlto {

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
