// The functions that an indirect call of C++, Rust or C can reach.

#ifndef XLTO_QUERY_TABLETARGETS_H
#define XLTO_QUERY_TABLETARGETS_H

#include "lift/Lift.h"
#include "lift/tables/Signatures.h"

namespace xlto::tables {

class Targets {
public:
  struct List {
    llvm::SmallSetVector<llvm::Function *, 4> Functions;
    /// Why there may be others. Empty if there are none.
    llvm::StringRef OpenBecause;
  };
  /// With more than this, a list is open.
  static constexpr size_t MaxFunctions = 64;

  Targets(llvm::Module &M, const Solution &Solved);

  List of(const LiftedCall &Call);

private:
  llvm::ArrayRef<llvm::Function *> of(NodeId Selector);

  const Solution &Solved;
  llvm::DenseMap<NodeId, std::vector<llvm::Function *>> BySelector;
  /// What a vtable that was made by hand may hold.
  llvm::StringMap<std::vector<llvm::Function *>> BySignature;
  std::vector<llvm::Function *> ForAnySlot;
  llvm::DenseMap<int64_t, std::vector<llvm::Function *>> ByOffset;
};

} // namespace xlto::tables

#endif
