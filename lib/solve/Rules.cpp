#include "solve/Liveness.h"

using namespace llvm;
using namespace xlto;

Condition xlto::premisesOf(const Graph &G, NodeId Id, const Reason &Rule) {
  switch (Rule.By) {
  case Reason::Dead:
  case Reason::Root:
    return {};
  case Reason::Use:
    return {Rule.From};
  case Reason::Slot:
    return {Rule.From, Rule.Detail};
  case Reason::Condition:
    return G[Id].Conditions[Rule.Detail];
  case Reason::Escape:
    if (std::optional<NodeId> When = G.escapes()[Rule.Detail].When)
      return {Rule.From, *When};
    return {Rule.From};
  }
  llvm_unreachable("covered switch");
}

std::vector<SmallVector<Reason, 1>> xlto::rulesByConclusion(const Graph &G) {
  std::vector<SmallVector<Reason, 1>> Rules(G.size());
  // A node may repeat an edge, and its edges are added in a row.
  auto Add = [&](NodeId Conclusion, Reason Rule) {
    if (Rules[Conclusion].empty() || Rules[Conclusion].back() != Rule)
      Rules[Conclusion].push_back(Rule);
  };
  for (uint32_t Index : seq<uint32_t>(G.roots().size()))
    Add(G.roots()[Index].Target, {Reason::Root, 0, Index});
  for (NodeId Id : G.ids()) {
    for (NodeId Used : G[Id].Uses)
      Add(Used, {Reason::Use, Id, 0});
    for (Slot S : G[Id].Slots)
      Add(S.Target, {Reason::Slot, Id, S.Selector});
    for (uint32_t Index : seq<uint32_t>(G[Id].Conditions.size()))
      Add(Id, {Reason::Condition, 0, Index});
  }
  for (uint32_t Index : seq<uint32_t>(G.escapes().size())) {
    NodeId Table = G.escapes()[Index].Table;
    for (Slot S : G[Table].Slots)
      Add(S.Target, {Reason::Escape, Table, Index});
  }
  return Rules;
}
