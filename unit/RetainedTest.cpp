#include "solve/Retained.h"
#include "RandomGraph.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;

static std::vector<uint64_t> sizesOf(const Graph &G) {
  std::vector<uint64_t> Sizes;
  for (NodeId Id : G.ids())
    Sizes.push_back(G[Id].Size + 1);
  return Sizes;
}

/// Applies every rule until nothing changes, but for a node or a reason.
static uint64_t liveBytes(const Graph &G, std::optional<NodeId> Node,
                          std::optional<StringRef> Why) {
  std::vector<bool> Live(G.size());
  bool Changed = true;
  auto Mark = [&](NodeId Id, bool If) {
    if (If && Id != Node && !Live[Id])
      Live[Id] = Changed = true;
  };
  while (std::exchange(Changed, false)) {
    for (const Root &R : G.roots())
      Mark(R.Target, StringRef(R.Why) != Why);
    for (const Escape &E : G.escapes())
      for (Slot S : G[E.Table].Slots)
        Mark(S.Target, StringRef(E.Why) != Why && Live[E.Table] &&
                           (!E.When || Live[*E.When]));
    for (NodeId Id : G.ids()) {
      for (NodeId Used : G[Id].Uses)
        Mark(Used, Live[Id]);
      for (Slot S : G[Id].Slots)
        Mark(S.Target, Live[Id] && Live[S.Selector]);
      for (const Condition &All : G[Id].Conditions)
        Mark(Id, all_of(All, [&](NodeId Premise) { return Live[Premise]; }));
    }
  }
  uint64_t Bytes = 0;
  for (auto [IsLive, Size] : zip(Live, sizesOf(G)))
    Bytes += IsLive ? Size : 0;
  return Bytes;
}

TEST(Retained, IsWhatDiesWhenTheGraphIsSolvedWithoutIt) {
  unsigned Subtrees = 0;
  for (unsigned Seed = 0; Seed < 3000; ++Seed) {
    Graph G = randomGraph(Seed);
    // More rules give more cycles, and more ways to the same node.
    std::mt19937 Random(Seed);
    auto Any = [&] { return static_cast<NodeId>(Random() % G.size()); };
    for (unsigned Count = Seed % 4 * G.size() / 2; Count; --Count)
      G.addCondition(Any(), {Any(), Any()});

    std::vector<uint64_t> Sizes = sizesOf(G);
    RetainedSizes Found = findRetainedSizes(G, Liveness(G), Sizes);
    uint64_t All = liveBytes(G, {}, {});
    for (NodeId Id : G.ids()) {
      ASSERT_EQ(Found.OfNode[Id], All - liveBytes(G, Id, {})) << Seed;
      Subtrees += Found.OfNode[Id] > Sizes[Id];
    }
    for (const auto &[Why, Bytes] : Found.OfReason)
      ASSERT_EQ(Bytes, All - liveBytes(G, {}, Why)) << Seed;
  }
  EXPECT_GT(Subtrees, 5000U);
}

TEST(Retained, SharesTheSetsOfALongChain) {
  // Separate sets would take five billion entries.
  constexpr NodeId Length = 100000;
  Graph G;
  NodeId Common = G.add(NodeKind::Function, "common");
  for (NodeId Link = 1; Link <= Length; ++Link) {
    G.add(NodeKind::Function, Twine(Link));
    G.addUse(Link, Common);
    if (Link > 1)
      G.addUse(Link - 1, Link);
  }
  G.addRoot(1, "entry point");
  RetainedSizes Found = findRetainedSizes(G, Liveness(G), sizesOf(G));
  EXPECT_EQ(Found.OfNode[1], Length + 1);
  EXPECT_EQ(Found.OfNode[2], Length - 1);
}
