#include "solve/Explain.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include <deque>

using namespace llvm;
using namespace xlto;

void xlto::printPhrase(raw_ostream &OS, const Phrase &Words, NodeNamer NameOf) {
  for (const auto &Word : Words) {
    if (const auto *Id = std::get_if<NodeId>(&Word))
      OS << NameOf(*Id);
    else
      OS << std::get<StringRef>(Word);
  }
}

Phrase xlto::describeRule(const Graph &G, NodeId Id, const Reason &Rule) {
  switch (Rule.By) {
  case Reason::Root:
    return {"a root: ", G.roots()[Rule.Detail].Why};
  case Reason::Use:
    if (G[Id].Kind == NodeKind::Selector)
      return {"called by ", Rule.From};
    if (G[Id].Kind == NodeKind::Fact)
      return {"because of ", Rule.From};
    if (G[Rule.From].Kind == NodeKind::Fact)
      return {"needed because ", Rule.From};
    return {"referenced by ", Rule.From};
  case Reason::Slot:
    return {"in slot ", Rule.Detail, " of ", Rule.From};
  case Reason::Condition: {
    Phrase Words;
    for (NodeId Premise : G[Id].Conditions[Rule.Detail])
      Words.append({Words.empty() ? "needed with " : " and ", Premise});
    return Words;
  }
  case Reason::Escape:
    return {"in a slot of ", Rule.From,
            ", which escapes: ", G.escapes()[Rule.Detail].Why};
  case Reason::Dead:
    break;
  }
  llvm_unreachable("not a rule");
}

static StringRef verdictOnDead(NodeKind Kind) {
  if (Kind == NodeKind::Selector)
    return " is never called";
  return Kind == NodeKind::Fact ? " is not the case" : " is unreachable";
}

std::vector<Phrase> xlto::describeRemoval(const Graph &G, const Liveness &Live,
                                          NodeId Id, ArrayRef<Reason> Rules) {
  auto IsLive = [&](NodeId Premise) { return Live.isLive(Premise); };
  std::vector<Phrase> Near;
  std::vector<Phrase> Far;
  for (const Reason &Rule : Rules) {
    Condition Premises = premisesOf(G, Id, Rule);
    // An escape that does not happen only repeats the slot.
    if (Rule.By == Reason::Escape || is_contained(Premises, Id))
      continue;
    NodeId Missing = *find_if_not(Premises, IsLive);
    Phrase Words = describeRule(G, Id, Rule);
    if (Premises.size() == 1)
      Words.emplace_back(", which");
    else
      Words.append({", but ", Missing});
    Words.emplace_back(verdictOnDead(G[Missing].Kind));
    (any_of(Premises, IsLive) ? Near : Far).push_back(std::move(Words));
  }
  append_range(Near, Far);
  if (Near.empty())
    Near.push_back(
        {G[Id].Kind == NodeKind::Function
             ? "nothing refers to it; any calls were inlined or redirected"
             : "nothing refers to it"});
  return Near;
}

namespace {

/// Prints each node's reason once, and points back to it after that.
class ChainPrinter {
public:
  ChainPrinter(raw_ostream &OS, const Graph &G, NodeNamer NameOf)
      : OS(OS), G(G), NameOf(NameOf) {}

  /// Prints `Rule`, then the shortest chain of each of its premises.
  void printChains(const Liveness &Live, NodeId Id, const Reason &Rule,
                   unsigned Indent) {
    std::deque<NodeId> Others;
    std::optional<NodeId> At = printStep(Id, Rule, Indent, Others);
    do {
      while (At)
        At = printStep(*At, Live.reason(*At), Indent, Others);
    } while ((At = startNext(Others, Indent)));
  }

  /// Returns the premise that goes on with the chain, unless it has been shown.
  std::optional<NodeId> printStep(NodeId Id, const Reason &Rule,
                                  unsigned Indent, std::deque<NodeId> &Others) {
    Explained.insert(Id);
    printPhrase(OS.indent(Indent), describeRule(G, Id, Rule), NameOf);
    Condition Premises = premisesOf(G, Id, Rule);
    bool IsShown = !Premises.empty() && Explained.contains(Premises.front());
    OS << (IsShown ? " (see above)\n" : "\n");
    if (Premises.empty())
      return std::nullopt;
    append_range(Others, drop_begin(Premises));
    return IsShown ? std::nullopt : std::optional(Premises.front());
  }

  /// Opens the chain of the next premise that has not been shown.
  std::optional<NodeId> startNext(std::deque<NodeId> &Others, unsigned Indent) {
    while (!Others.empty() && Explained.contains(Others.front()))
      Others.pop_front();
    if (Others.empty())
      return std::nullopt;
    OS.indent(Indent - 2) << "and " << NameOf(Others.front()) << '\n';
    return Others.front();
  }

private:
  raw_ostream &OS;
  const Graph &G;
  NodeNamer NameOf;
  DenseSet<NodeId> Explained;
};

} // namespace

static constexpr unsigned StepIndent = 4;

void xlto::explain(raw_ostream &OS, const Graph &G, const Liveness &Live,
                   NodeId Id, NodeNamer NameOf) {
  OS << NameOf(Id) << " lives\n";
  ChainPrinter(OS, G, NameOf)
      .printChains(Live, Id, Live.reason(Id), StepIndent);
}

void xlto::explainAll(raw_ostream &OS, const Graph &G, NodeId Id,
                      ArrayRef<SmallVector<Reason, 1>> RulesByConclusion,
                      NodeNamer NameOf) {
  OS << NameOf(Id) << " lives\n";
  ChainPrinter Chains(OS, G, NameOf);
  std::deque<NodeId> Others;
  std::optional<NodeId> At = Id;
  while (At || (At = Chains.startNext(Others, StepIndent))) {
    NodeId Node = *At;
    SmallVector<Reason, 1> Rules = RulesByConclusion[Node];
    if (Rules.size() == 1) {
      At = Chains.printStep(Node, Rules.front(), StepIndent, Others);
      continue;
    }
    // A rule is no reason if its premises live only through this very node.
    Liveness Without(G, Node);
    erase_if(Rules, [&](const Reason &Rule) {
      return !all_of(premisesOf(G, Node, Rule),
                     [&](NodeId Premise) { return Without.isLive(Premise); });
    });
    if (Rules.size() == 1) {
      At = Chains.printStep(Node, Rules.front(), StepIndent, Others);
      continue;
    }
    for (auto [Index, Rule] : enumerate(Rules)) {
      OS.indent(StepIndent)
          << "reason " << Index + 1 << " of " << Rules.size() << ":\n";
      Chains.printChains(Without, Node, Rule, 2 * StepIndent);
    }
    At.reset();
  }
}
