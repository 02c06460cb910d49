// What the nodes that the table rules add stand for.

#ifndef XLTO_LIFT_TABLES_FACTS_H
#define XLTO_LIFT_TABLES_FACTS_H

#include "abi/DispatchTable.h"
#include "ir/Graph.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"
#include <map>

namespace xlto::tables {

struct LiftedSlot {
  const DispatchTable *Table;
  const DispatchTable::Slot *Slot;
  /// The slot is needed if one of these lives.
  llvm::SmallVector<NodeId, 4> Needs;
};

struct LiftedCall {
  llvm::CallBase *Call;
  /// The functions that the flow of pointers brings here.
  llvm::SmallVector<llvm::Function *, 1> Followed;
  /// The selectors that it calls in tables that are lost, and their
  /// offsets.
  llvm::SmallVector<NodeId, 1> Selectors;
  llvm::SmallVector<int64_t, 1> Offsets;
  bool IsCxx = false;
  /// Why it may also reach something else. Empty if it cannot, unless one of
  /// `Doubts` lives.
  llvm::StringRef OpenBecause;
  llvm::SmallVector<NodeId, 4> Doubts;
};

struct Facts {
  std::shared_ptr<const std::vector<DispatchTable>> Tables;
  std::vector<LiftedSlot> Slots;
  /// Indexes into `Slots`.
  llvm::DenseMap<NodeId, llvm::SmallVector<unsigned>> SlotsOf;
  /// Functions that their addresses do not keep, and what holds those.
  llvm::MapVector<llvm::Function *, llvm::SmallVector<NodeId, 1>> Holders;
  /// The functions that are lost other than in a slot of a lost table.
  llvm::SmallSetVector<llvm::Function *, 0> Loose;
  /// Those of them whose address the program takes by itself.
  std::vector<llvm::Function *> Stray;
  /// The selector of each offset that is read with no signature.
  std::map<std::optional<int64_t>, NodeId> ReadByHand;
  /// Known only once pointers have been followed.
  std::vector<LiftedCall> Calls;
};

} // namespace xlto::tables

#endif
