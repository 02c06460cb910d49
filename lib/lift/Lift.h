// Describes a module in the small IR, and solves that.

#ifndef XLTO_LIFT_LIFT_H
#define XLTO_LIFT_LIFT_H

#include "abi/swift/Program.h"
#include "lift/Assumptions.h"
#include "lift/swift/Dispatch.h"
#include "lift/tables/Facts.h"
#include "solve/Liveness.h"
#include "world/World.h"
#include "llvm/ADT/MapVector.h"

namespace xlto {

/// A graph, and what its nodes stand for.
struct Lifted {
  CausedGraph G;
  llvm::DenseMap<const llvm::GlobalValue *, NodeId> NodeOf;
  llvm::DenseMap<const swift::Method *, NodeId> SelectorOf;
  /// The table whose life guards each slot.
  llvm::DenseMap<const swift::MethodSlot *, NodeId> TableOf;
  llvm::DenseMap<const swift::Nominal *, NodeId> Allocated;
  /// Pointers that may be null, and so do not keep their target.
  llvm::MapVector<std::pair<llvm::GlobalVariable *, int64_t>,
                  llvm::GlobalValue *>
      OptionalFields;
  std::vector<swift::ResolvedLoad> ResolvedLoads;
  std::vector<llvm::LoadInst *> MetadataLoads;
  std::vector<llvm::StoreInst *> ClassChanges;
  /// The facts that unknown Swift code runs, and that symbols are looked up.
  std::optional<NodeId> UnknownSwiftCode;
  std::optional<NodeId> SymbolLookup;
  tables::Facts Tables;
  /// If set, what this takes to be dead has a node and nothing more.
  const Assumptions *Scope = nullptr;

  bool reads(const llvm::GlobalValue &G) const {
    return !Scope || Scope->isLive(G);
  }
};

/// Answers questions about a module from its solved graph.
class Solution {
public:
  Solution(Lifted From, const World &Outside)
      : Lift(std::move(From)), Live(Lift.G), Outside(&Outside) {}

  const CausedGraph &graph() const { return Lift.G; }
  const Liveness &liveness() const { return Live; }

  bool isLive(const llvm::GlobalValue &G) const;
  /// Whether code outside the bitcode can get at `G` by its name.
  bool isExposed(const llvm::GlobalValue &G) const {
    return Outside->exposes(G, looksUpSymbols());
  }
  const World &world() const { return *Outside; }
  bool looksUpSymbols() const { return holds(Lift.SymbolLookup); }
  bool mayCall(const swift::Method &M) const;
  bool mayLoad(const swift::MethodSlot &Slot) const {
    return Live.isLive(Lift.TableOf.at(&Slot));
  }
  bool isAllocated(const swift::Nominal &Class) const {
    return Live.isLive(Lift.Allocated.at(&Class));
  }
  /// If not, the bitcode holds every subclass and every conformance.
  bool mayRunUnknownSwiftCode() const { return holds(Lift.UnknownSwiftCode); }

  llvm::ArrayRef<swift::ResolvedLoad> resolvedLoads() const {
    return Lift.ResolvedLoads;
  }
  const auto &metadataLoads() const { return Lift.MetadataLoads; }
  const auto &classChanges() const { return Lift.ClassChanges; }
  const auto &optionalFields() const { return Lift.OptionalFields; }

  const tables::Facts &tables() const { return Lift.Tables; }

private:
  bool holds(std::optional<NodeId> Fact) const {
    return Fact && Live.isLive(*Fact);
  }

  Lifted Lift;
  Liveness Live;
  const World *Outside;
};

/// What a pass may ask about.
struct WholeProgram {
  const World &Outside;
  std::unique_ptr<swift::Program> Swift;
  Solution Solved;
};

/// In bytes. That of a function is a guess, as no code has been generated yet.
uint64_t estimateSize(const llvm::GlobalValue &G);

/// Solves one module as often as it changes, each time from where it left off.
class Lifter {
public:
  Lifter(llvm::Module &M, const World &Outside) : M(M), Outside(Outside) {}

  /// Where little is dead, this saves the first and coarsest round.
  void expectMostToLive() {
    Proved = std::make_unique<Assumptions>(M, Outside);
  }

  /// Without `WithTables`, all tables but Swift's are plain data. The graph may
  /// lack the edges of what is dead.
  WholeProgram solve(bool WithTables);
  /// The last solution again, with every edge and size.
  Solution solveInFull(const swift::Program &Swift) const;

private:
  enum class Reading : uint8_t { Live, All, AllWithSizes };

  Solution runRound(const swift::Program &Swift, const Assumptions *Given,
                    Reading Reads) const;

  llvm::Module &M;
  const World &Outside;
  /// Null if only Swift's tables count.
  std::shared_ptr<const std::vector<DispatchTable>> Tables;
  /// What the last solution took as given, and what it proved.
  std::unique_ptr<Assumptions> Basis;
  std::unique_ptr<Assumptions> Proved;
};

} // namespace xlto

#endif
