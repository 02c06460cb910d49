// The least fixed point of a graph's rules, by breadth-first search.
//
// Every rule is a Horn clause: "if all of these nodes live, so does that one".
// A use has one premise and is followed directly. Slots, conditions and
// escapes have several, so each gets a counter of the premises still missing,
// and fires when the counter reaches zero. Each premise is counted once, so the
// time is linear in the size of the graph.
//
// Soundness: the result is closed under every rule, so it holds everything that
// any derivation from the roots can reach. Whether the rules describe the
// program is the front end's burden.

#include "solve/Liveness.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace xlto;

namespace {

class Solver {
public:
  Solver(const Graph &G, std::optional<NodeId> Without,
         std::vector<Reason> &Reasons, std::vector<NodeId> &Queue)
      : G(G), Without(Without), Reasons(Reasons), Waiting(G.size()),
        Queue(Queue) {}

  void run() {
    collectClauses();
    for (auto [Index, R] : enumerate(G.roots()))
      mark(R.Target, {Reason::Root, 0, static_cast<uint32_t>(Index)});
    // Marking appends to the queue, so iterators would not stay valid.
    size_t Next = 0;
    while (Next < Queue.size())
      visit(Queue[Next++]);
    assert(all_of(Clauses,
                  [&](const Clause &C) {
                    return C.Missing || C.Conclusion == Without ||
                           Reasons[C.Conclusion].By != Reason::Dead;
                  }) &&
           "the result is closed under every rule");
  }

private:
  struct Clause {
    NodeId Conclusion;
    uint32_t Missing;
    Reason Why;
  };

  void collectClauses() {
    for (NodeId Id : G.ids()) {
      for (Slot S : G[Id].Slots)
        addClause({Id, S.Selector}, S.Target, {Reason::Slot, Id, S.Selector});
      for (auto [Index, All] : enumerate(G[Id].Conditions))
        addClause(All, Id,
                  {Reason::Condition, 0, static_cast<uint32_t>(Index)});
    }
    for (auto [Index, E] : enumerate(G.escapes()))
      for (Slot S : G[E.Table].Slots)
        addClause({E.Table, E.When.value_or(E.Table)}, S.Target,
                  {Reason::Escape, E.Table, static_cast<uint32_t>(Index)});
  }

  void addClause(ArrayRef<NodeId> Premises, NodeId Conclusion, Reason Why) {
    for (NodeId Premise : Premises)
      Waiting[Premise].push_back(Clauses.size());
    Clauses.push_back(
        {Conclusion, static_cast<uint32_t>(Premises.size()), Why});
  }

  void mark(NodeId Id, Reason Why) {
    if (Reasons[Id].By != Reason::Dead || Id == Without)
      return;
    Reasons[Id] = Why;
    Queue.push_back(Id);
  }

  void visit(NodeId Id) {
    for (NodeId Used : G[Id].Uses)
      mark(Used, {Reason::Use, Id, 0});
    for (uint32_t Index : Waiting[Id])
      if (Clause &C = Clauses[Index]; --C.Missing == 0)
        mark(C.Conclusion, C.Why);
  }

  const Graph &G;
  std::optional<NodeId> Without;
  std::vector<Reason> &Reasons;
  std::vector<Clause> Clauses;
  std::vector<SmallVector<uint32_t, 2>> Waiting;
  std::vector<NodeId> &Queue;
};

} // namespace

Liveness::Liveness(const Graph &G, std::optional<NodeId> Without)
    : Reasons(G.size()) {
  Solver(G, Without, Reasons, Order).run();
}
