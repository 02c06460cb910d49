// What the tables of C++, Rust and C add to the plain references of a graph.

#ifndef XLTO_LIFT_TABLES_FRONTEND_H
#define XLTO_LIFT_TABLES_FRONTEND_H

#include "abi/DispatchTable.h"
#include "abi/itanium/Runtime.h"
#include "flow/pointers/PointerFlow.h"
#include "lift/Lift.h"
#include "lift/tables/Signatures.h"
#include "lift/tables/Sites.h"
#include "world/World.h"

namespace xlto::tables {

class FrontEnd {
public:
  /// `Out` must have a node for each global already. With no `Pointers`,
  /// everything is lost.
  FrontEnd(llvm::Module &M, const World &Outside,
           std::shared_ptr<const std::vector<DispatchTable>> Tables,
           const flow::PointerFlow *Pointers, Lifted &Out);

  /// Whether a rule covers this field, so that it is no plain reference.
  bool claims(const llvm::GlobalVariable &G, int64_t Offset) const {
    return SlotAt.contains({&G, Offset});
  }
  /// The same for the address of `Target`, wherever `Holder` has it.
  bool claimsAddress(NodeId Holder, llvm::GlobalValue &Target);

  void addRules();

private:
  NodeId node(const llvm::GlobalValue *G) const { return Out.NodeOf.at(G); }
  NodeId selector(const llvm::Twine &Name);
  NodeId readByHand(std::optional<int64_t> Offset);
  NodeId pointerTo(const llvm::Function &F);
  void use(NodeId User, NodeId Used);
  flow::Pointees pointees(const llvm::Value &V) const;

  void visit(llvm::Instruction &I);
  void addCall(llvm::CallBase &Call);
  void addOpenCall(LiftedCall &Lifted);
  void addRead(llvm::Instruction &I, llvm::Value &Address, int64_t Width);
  void addPeek(llvm::LoadInst &Load);
  void addCopy(llvm::CallBase &Copy);
  void addSlot(unsigned Index, NodeId Selector);
  void addLostSlot(unsigned Index);
  void addThreats();
  bool isLoose(const llvm::Constant &Reference, bool CountsTables) const;
  void listLooseFunctions();

  llvm::Module &M;
  Target T;
  const World &Outside;
  const flow::PointerFlow *Pointers;
  Lifted &Out;
  NodeId ForeignCxx;
  NodeId ForeignRust;
  NodeId MovedSlots;
  std::array<NodeId, std::size(itanium::AllFamilies)> RuntimeObjects;
  llvm::DenseMap<std::pair<const llvm::GlobalObject *, int64_t>, unsigned>
      SlotAt;
  llvm::DenseMap<const llvm::GlobalObject *, const DispatchTable *> TableOf;
  llvm::DenseSet<std::pair<NodeId, NodeId>> Uses;
  llvm::DenseSet<std::pair<unsigned, NodeId>> AddedSlots;
};

/// Whether `F` is internal, and not Swift's.
bool isOwnFunction(const llvm::Function &F);

/// Whether the rules hold for the module, and it takes the address of such a
/// function.
bool applyTo(const llvm::Module &M, const World &Outside);

std::vector<DispatchTable> findDispatchTables(llvm::Module &M,
                                              const World &Outside);

} // namespace xlto::tables

#endif
