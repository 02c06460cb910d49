#include "report/Recorder.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace xlto;

std::vector<Cost> xlto::findCosts(const CausedGraph &G, const Liveness &Live,
                                  const RetainedSizes &Retained) {
  std::vector<Cost> Costs;
  for (auto [Id, Is] : G.OfFact)
    Costs.push_back(
        {G[Id].Name.str(), adviceFor(Is).str(), Retained.OfNode[Id], Id});

  // A reason is shown by the largest thing that it keeps.
  StringMap<size_t> Listed;
  auto Add = [&](const std::string &Why, StringRef Remedy, NodeId Example) {
    auto [Entry, IsNew] = Listed.try_emplace(Why, Costs.size());
    if (IsNew)
      Costs.push_back({Why, Remedy.str(), Retained.OfReason.at(Why), Example});
    NodeId &Largest = Costs[Entry->second].Example;
    if (Retained.OfNode[Example] > Retained.OfNode[Largest])
      Largest = Example;
  };
  for (auto [Index, R] : enumerate(G.roots()))
    if (StringRef Advice = adviceFor(G.OfRoot.lookup(Index)); !Advice.empty())
      Add(R.Why, Advice, R.Target);
  for (NodeId Id : Live.order()) {
    if (Live.reason(Id).By != Reason::Escape)
      continue;
    // The fact behind an escape has been listed already.
    if (const Escape &E = G.escapes()[Live.reason(Id).Detail];
        !E.When || !G.OfFact.contains(*E.When))
      Add(E.Why,
          "Keep such objects and tables within code that is linked as bitcode.",
          Id);
  }

  // Compilers pin a few words of their own, which no user can do without.
  constexpr uint64_t MinCost = 64;
  erase_if(Costs, [](const Cost &C) { return C.Bytes < MinCost; });
  sort(Costs, [](const Cost &A, const Cost &B) {
    return std::tie(B.Bytes, A.Why) < std::tie(A.Bytes, B.Why);
  });
  return Costs;
}
