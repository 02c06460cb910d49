// What lives in a graph, and why.

#ifndef XLTO_SOLVE_LIVENESS_H
#define XLTO_SOLVE_LIVENESS_H

#include "ir/Graph.h"

namespace xlto {

/// The rule that first marked a node. Its premises were all marked earlier, so
/// following reasons always ends at a root.
struct Reason {
  enum Rule : uint8_t {
    Dead,
    Root,      ///< `Detail` indexes the graph's roots.
    Use,       ///< `From` refers to the node, or calls it.
    Slot,      ///< `From` is the table, `Detail` the selector.
    Condition, ///< `Detail` indexes the node's conditions.
    Escape,    ///< `From` is the table, `Detail` indexes the graph's escapes.
  };
  Rule By = Dead;
  NodeId From = 0;
  uint32_t Detail = 0;

  bool operator==(const Reason &) const = default;
};

class Liveness {
public:
  /// `Without` is taken out of the graph.
  explicit Liveness(const Graph &G, std::optional<NodeId> Without = {});

  bool isLive(NodeId Id) const { return Reasons[Id].By != Reason::Dead; }
  const Reason &reason(NodeId Id) const { return Reasons[Id]; }
  /// The live nodes, each after the premises of its reason.
  llvm::ArrayRef<NodeId> order() const { return Order; }

private:
  std::vector<Reason> Reasons;
  std::vector<NodeId> Order;
};

/// The premises of a rule that concludes `Id`. A root has none.
Condition premisesOf(const Graph &G, NodeId Id, const Reason &Rule);

/// For each node, every rule that could make it live.
std::vector<llvm::SmallVector<Reason, 1>> rulesByConclusion(const Graph &G);

} // namespace xlto

#endif
