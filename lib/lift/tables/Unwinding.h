// Which functions an exception can leave.

#ifndef XLTO_LIFT_TABLES_UNWINDING_H
#define XLTO_LIFT_TABLES_UNWINDING_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Module.h"

namespace xlto::tables {

/// Indirect calls, each with all that it can reach.
using ClosedCalls =
    llvm::MapVector<llvm::CallBase *, llvm::SmallVector<llvm::Function *, 1>>;

class Unwinding {
public:
  Unwinding(const llvm::Module &M, const ClosedCalls &Closed);

  bool mayUnwind(const llvm::Function &F) const { return Open.contains(&F); }
  /// Whether LLVM would take a direct call of `F` for one that cannot throw,
  /// although it can.
  bool isUnderstated(const llvm::Function &F) const {
    return F.doesNotThrow() && mayUnwind(F);
  }

private:
  llvm::DenseSet<const llvm::Function *> Open;
};

} // namespace xlto::tables

#endif
