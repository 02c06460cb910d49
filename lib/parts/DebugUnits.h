// Shares out among the parts what each debug compile unit lists.

#ifndef XLTO_PARTS_DEBUGUNITS_H
#define XLTO_PARTS_DEBUGUNITS_H

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace xlto {

class DebugUnits {
public:
  explicit DebugUnits(const llvm::Module &Whole);

  /// Gives the part the units that it refers to. The shared part must come
  /// first, and gets them all.
  void addTo(llvm::Module &Part, bool IsShared, llvm::ValueToValueMapTy &Map,
             llvm::ValueMapper &Mapper);

  /// Says that the part in hand defines or declares this variable. Its entries
  /// must not have been mapped yet.
  void noteVariable(const llvm::GlobalVariable &G);

private:
  struct Unit {
    llvm::DICompileUnit *Node;
    /// Those that the part in hand lists.
    llvm::SmallVector<llvm::Metadata *, 0> Variables;
  };

  std::vector<Unit> Units;
  llvm::DenseMap<const llvm::Metadata *, unsigned> UnitOfVariable;
};

} // namespace xlto

#endif
