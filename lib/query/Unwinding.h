// Which functions an exception can leave.

#ifndef XLTO_QUERY_UNWINDING_H
#define XLTO_QUERY_UNWINDING_H

#include "world/World.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace xlto::tables {

/// Indirect calls, each with all that it can reach.
using ClosedCalls =
    llvm::MapVector<llvm::CallBase *, llvm::SmallVector<llvm::Function *, 1>>;

class Unwinding {
public:
  Unwinding(const llvm::Module &M, const World &Outside,
            const ClosedCalls &Closed);

  bool mayUnwind(const llvm::Function &F) const { return Open.contains(&F); }
  /// Whether LLVM could lose an exception from a direct call of `F`, as it may
  /// pass through a function that is marked as not throwing.
  bool isUnderstated(const llvm::Function &F) const {
    return Understated.contains(&F);
  }

private:
  llvm::SetVector<const llvm::Function *> Open, Understated;
};

} // namespace xlto::tables

#endif
