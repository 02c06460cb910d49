#include "RandomGraph.h"
#include "solve/Explain.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;

/// Applies every rule until nothing changes.
static std::vector<bool> naiveFixedPoint(const Graph &G) {
  std::vector<bool> Live(G.size());
  for (const Root &R : G.roots())
    Live[R.Target] = true;
  for (std::vector<bool> Before; Before != Live;) {
    Before = Live;
    auto Imply = [&](bool Premise, NodeId Id) {
      Live[Id] = Live[Id] || Premise;
    };
    for (NodeId Id : G.ids()) {
      for (NodeId Used : G[Id].Uses)
        Imply(Live[Id], Used);
      for (Slot S : G[Id].Slots)
        Imply(Live[Id] && Live[S.Selector], S.Target);
      for (const Condition &All : G[Id].Conditions)
        Imply(all_of(All, [&](NodeId P) -> bool { return Live[P]; }), Id);
    }
    for (const Escape &E : G.escapes())
      for (Slot S : G[E.Table].Slots)
        Imply(Live[E.Table] && (!E.When || Live[*E.When]), S.Target);
  }
  return Live;
}

static std::string explanation(const Graph &G, const Liveness &Live,
                               NodeId Id) {
  std::string Text;
  raw_string_ostream OS(Text);
  explain(OS, G, Live, Id, [](NodeId Each) { return std::to_string(Each); });
  return Text;
}

TEST(Solver, AgreesWithNaiveFixedPoint) {
  size_t NumLive = 0;
  size_t NumDead = 0;
  for (unsigned Seed = 0; Seed < 2000; ++Seed) {
    Graph G = randomGraph(Seed);
    Liveness Live(G);
    std::vector<bool> Expected = naiveFixedPoint(G);
    for (NodeId Id : G.ids()) {
      ASSERT_EQ(Live.isLive(Id), Expected[Id]) << "seed " << Seed;
      ++(Expected[Id] ? NumLive : NumDead);
    }
  }
  EXPECT_GT(NumLive, 5000U);
  EXPECT_GT(NumDead, 5000U);
}

TEST(Solver, EveryExplanationReachesARoot) {
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    Graph G = randomGraph(Seed);
    Liveness Live(G);
    for (NodeId Id : G.ids())
      if (Live.isLive(Id)) {
        StringRef Root = "    a root: ";
        ASSERT_TRUE(StringRef(explanation(G, Live, Id)).contains(Root))
            << "seed " << Seed;
      }
  }
}

TEST(Solver, ExplainsByTheShortestChain) {
  Graph G;
  for (StringRef Name : {"main", "detour", "goal"})
    G.add(NodeKind::Function, Name);
  G.addUse(0, 1);
  G.addUse(1, 2);
  G.addUse(0, 2);
  G.addRoot(0, "entry point");
  EXPECT_EQ(explanation(G, Liveness(G), 2),
            "2 lives\n    referenced by 0\n    a root: entry point\n");
}

TEST(Solver, LongChainsNeedNoStack) {
  constexpr NodeId Length = 200000;
  Graph G;
  for (NodeId Id = 0; Id < Length; ++Id) {
    G.add(NodeKind::Data, Twine(Id));
    if (Id)
      G.addCondition(Id, {0, Id - 1});
  }
  G.addRoot(0, "start");
  Liveness Live(G);
  ASSERT_TRUE(Live.isLive(Length - 1));
  EXPECT_GT(StringRef(explanation(G, Live, Length - 1)).count('\n'), Length);
}
