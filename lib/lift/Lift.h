// Describes a module in the small IR, and solves that.

#ifndef XLTO_LIFT_LIFT_H
#define XLTO_LIFT_LIFT_H

#include "abi/swift/Program.h"
#include "lift/swift/Dispatch.h"
#include "link/World.h"
#include "solve/Liveness.h"

namespace xlto {

/// A graph, and what its nodes stand for.
struct Lifted {
  Graph G;
  llvm::DenseMap<const llvm::GlobalValue *, NodeId> NodeOf;
  llvm::DenseMap<const swift::Method *, NodeId> SelectorOf;
  std::vector<swift::ResolvedLoad> ResolvedLoads;
  /// The facts that unknown Swift code runs, and that symbols are looked up.
  std::optional<NodeId> UnknownSwiftCode;
  std::optional<NodeId> SymbolLookup;
};

/// Answers questions about a module from its solved graph.
class Solution {
public:
  Solution(Lifted From, const World &Outside)
      : Lift(std::move(From)), Live(Lift.G), Outside(&Outside) {}

  const Graph &graph() const { return Lift.G; }
  const Liveness &liveness() const { return Live; }

  bool isLive(const llvm::GlobalValue &G) const;
  /// Whether code outside the bitcode can get at `G` by its name.
  bool isExposed(const llvm::GlobalValue &G) const;
  bool mayCall(const swift::Method &M) const;
  /// If not, the bitcode holds every subclass and every conformance.
  bool mayRunUnknownSwiftCode() const { return holds(Lift.UnknownSwiftCode); }

  llvm::ArrayRef<swift::ResolvedLoad> resolvedLoads() const {
    return Lift.ResolvedLoads;
  }

private:
  bool holds(std::optional<NodeId> Fact) const {
    return Fact && Live.isLive(*Fact);
  }

  Lifted Lift;
  Liveness Live;
  const World *Outside;
};

Solution liftAndSolve(llvm::Module &M, const World &Outside,
                      const swift::Program &Swift);

} // namespace xlto

#endif
