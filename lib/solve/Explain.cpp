#include "solve/Explain.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include <deque>

using namespace llvm;
using namespace xlto;

/// Prints the one step that marked `Id`, and returns its premises.
static Condition printStep(raw_ostream &OS, const Graph &G, const Reason &Why,
                           NodeId Id,
                           function_ref<std::string(NodeId)> NameOf) {
  switch (Why.By) {
  case Reason::Root:
    OS << "a root: " << G.roots()[Why.Detail].Why;
    return {};
  case Reason::Use:
    if (G[Id].Kind == NodeKind::Selector)
      OS << "called by ";
    else if (G[Id].Kind == NodeKind::Fact)
      OS << "because of ";
    else if (G[Why.From].Kind == NodeKind::Fact)
      OS << "needed because ";
    else
      OS << "referenced by ";
    OS << NameOf(Why.From);
    return {Why.From};
  case Reason::Slot:
    OS << "in slot " << NameOf(Why.Detail) << " of " << NameOf(Why.From);
    return {Why.From, Why.Detail};
  case Reason::Condition: {
    const Condition &All = G[Id].Conditions[Why.Detail];
    OS << "needed with ";
    interleave(All, OS, [&](NodeId P) { OS << NameOf(P); }, " and ");
    return All;
  }
  case Reason::Escape: {
    const Escape &E = G.escapes()[Why.Detail];
    OS << "in a slot of " << NameOf(E.Table) << ", which escapes: " << E.Why;
    if (E.When)
      return {E.Table, *E.When};
    return {E.Table};
  }
  case Reason::Dead:
    break;
  }
  llvm_unreachable("only live nodes are explained");
}

void xlto::explain(raw_ostream &OS, const Graph &G, const Liveness &Live,
                   NodeId Id, function_ref<std::string(NodeId)> NameOf) {
  DenseSet<NodeId> Explained;
  std::deque<NodeId> Chains{Id};
  for (; !Chains.empty(); Chains.pop_front()) {
    NodeId At = Chains.front();
    if (Explained.contains(At))
      continue;
    if (At == Id)
      OS << NameOf(At) << " lives\n";
    else
      OS << "  and " << NameOf(At) << '\n';

    while (Explained.insert(At).second) {
      OS << "    ";
      Condition Premises = printStep(OS, G, Live.reason(At), At, NameOf);
      if (!Premises.empty()) {
        At = Premises.front();
        append_range(Chains, drop_begin(Premises));
        if (Explained.contains(At))
          OS << " (see above)";
      }
      OS << '\n';
    }
  }
}
