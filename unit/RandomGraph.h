#ifndef XLTO_UNIT_RANDOMGRAPH_H
#define XLTO_UNIT_RANDOMGRAPH_H

#include "ir/Graph.h"
#include "llvm/ADT/Twine.h"
#include <random>

namespace xlto {

/// A sparse graph with every kind of node and rule, and names of any bytes.
inline Graph randomGraph(unsigned Seed) {
  std::mt19937 Random(Seed);
  auto Below = [&](size_t Limit) { return Random() % Limit; };
  auto Text = [&] {
    std::string Bytes(Below(4), ' ');
    for (char &Byte : Bytes)
      Byte = static_cast<char>(Below(2) ? 'a' + Below(3) : Below(256));
    return Bytes;
  };

  Graph G;
  std::vector<NodeId> Things{G.add(NodeKind::Table, Text())};
  std::vector<NodeId> Tables = Things;
  std::vector<NodeId> Selectors{G.add(NodeKind::Selector, Text())};
  for (size_t Count = Below(40); Count; --Count) {
    auto Kind = static_cast<NodeKind>(Below(5));
    NodeId Id = G.add(Kind, Text(), Below(3) * Random());
    (Kind == NodeKind::Selector ? Selectors : Things).push_back(Id);
    if (Kind == NodeKind::Table)
      Tables.push_back(Id);
  }

  auto Pick = [&](const std::vector<NodeId> &From) {
    return From[Below(From.size())];
  };
  auto Any = [&] { return static_cast<NodeId>(Below(G.size())); };
  for (size_t Count = G.size(); Count; --Count) {
    G.addUse(Any(), Any());
    if (Below(2))
      G.addSlot(Pick(Tables), {Pick(Selectors), Pick(Things)});
    if (Below(3) == 0)
      G.addCondition(Any(),
                     Below(2) ? Condition{Any(), Any()} : Condition{Any()});
    if (Below(12) == 0)
      G.addEscape({Pick(Tables), Below(2) ? std::optional(Any()) : std::nullopt,
                   Text()});
    if (Below(8) == 0)
      G.addRoot(Any(), Text());
  }
  return G;
}

} // namespace xlto

#endif
