// Dominators in a graph whose rules may have several premises.
//
// `d` dominates `n` if `n` dies without `d`. A method in a slot needs both its
// table and a call, so each of the two dominates it although neither dominates
// the other. Dominators thus form no tree, and the usual algorithms do not
// apply. The equation that they solve still does, with one more operator:
//
//   Dom(n) = {n} + the intersection, over the rules that fire for n,
//                  of the union, over a rule's premises p, of Dom(p)
//
// Its greatest solution is exact: for a fixed `d`, "d is not in Dom(n)" obeys
// the rules of liveness in the graph without `d`, and is their least solution.
// So sets start as "everything" and shrink until none changes. Roots and
// escapes get their reason as one more premise, which prices each reason too.
//
// A set is a list in descending order of discovery, and equal tails are shared.
// Where there is a tree, the lists are its paths: one pair for each node, and
// an intersection is a walk to the common ancestor. Elsewhere a node costs at
// most a pair for each of its dominators.

#include "solve/Retained.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace xlto;

namespace {

/// Reasons come first, then the live nodes in the order of their discovery.
using Rank = uint32_t;

/// Equal sets have equal ids.
class SharedSets {
public:
  using Id = uint32_t;
  static constexpr Id Empty = 0;

  /// `Element` must be above all of `Set`.
  Id with(Rank Element, Id Set) {
    auto [Entry, IsNew] = Known.try_emplace({Element, Set}, Pairs.size());
    if (IsNew)
      Pairs.push_back({Element, Set});
    return Entry->second;
  }

  Id unite(Id A, Id B) { return merge(A, B, /*IsUnion=*/true); }
  Id intersect(Id A, Id B) { return merge(A, B, /*IsUnion=*/false); }

  /// For each element, the total weight of the sets that hold it.
  std::vector<uint64_t> weigh(ArrayRef<Id> Sets,
                              ArrayRef<uint64_t> Weights) const {
    std::vector<uint64_t> Through(Pairs.size());
    for (auto [Set, Weight] : zip_equal(Sets, Weights))
      Through[Set] += Weight;
    std::vector<uint64_t> Totals(Sets.size());
    // A pair is younger than its tail.
    for (Id At = Pairs.size() - 1; At != Empty; --At) {
      Totals[Pairs[At].Head] += Through[At];
      Through[Pairs[At].Tail] += Through[At];
    }
    return Totals;
  }

private:
  struct Pair {
    Rank Head;
    Id Tail;
  };

  Id merge(Id A, Id B, bool IsUnion) {
    SmallVector<Rank, 32> Front;
    while (A != B && A != Empty && B != Empty) {
      Pair X = Pairs[A];
      Pair Y = Pairs[B];
      if (IsUnion || X.Head == Y.Head)
        Front.push_back(std::max(X.Head, Y.Head));
      if (X.Head >= Y.Head)
        A = X.Tail;
      if (Y.Head >= X.Head)
        B = Y.Tail;
    }
    // The two are equal, or one is empty.
    Id Result = IsUnion ? std::max(A, B) : std::min(A, B);
    for (Rank Element : reverse(Front))
      Result = with(Element, Result);
    return Result;
  }

  std::vector<Pair> Pairs{Pair{}};
  DenseMap<std::pair<Rank, Id>, Id> Known;
};

class Dominators {
public:
  Dominators(const Graph &G, const Liveness &Live)
      : G(G), Live(Live), RankOf(G.size()) {
    for (const Root &R : G.roots())
      RankOfReason.try_emplace(R.Why, RankOfReason.size());
    for (const Escape &E : G.escapes())
      RankOfReason.try_emplace(E.Why, RankOfReason.size());
    Rank Count = RankOfReason.size();
    for (NodeId Id : Live.order())
      RankOf[Id] = Count++;
    Rules.resize(Count);
    Dependents.resize(Count);
    Dom.resize(Count, SharedSets::Empty);
    collectRules();
    solve();
  }

  RetainedSizes weigh(ArrayRef<uint64_t> Sizes) const {
    std::vector<uint64_t> Weights(Dom.size());
    for (NodeId Id : Live.order())
      Weights[RankOf[Id]] = Sizes[Id];
    std::vector<uint64_t> Totals = Sets.weigh(Dom, Weights);
    RetainedSizes Result{std::vector<uint64_t>(G.size())};
    for (NodeId Id : Live.order())
      Result.OfNode[Id] = Totals[RankOf[Id]];
    for (const auto &[Why, At] : RankOfReason)
      Result.OfReason[Why] = Totals[At];
    return Result;
  }

private:
  /// In descending order.
  using Premises = SmallVector<Rank, 2>;

  void collectRules() {
    std::vector<SmallVector<Reason, 1>> All = rulesByConclusion(G);
    for (NodeId Id : Live.order()) {
      for (const Reason &Rule : All[Id])
        addRule(Id, Rule);
      // Going from the latest premise to the earliest, an intersection climbs a
      // long chain once, and not once for each rule.
      sort(Rules[RankOf[Id]], std::greater<>());
    }
  }

  void addRule(NodeId Id, const Reason &Rule) {
    Premises Needed;
    for (NodeId Premise : premisesOf(G, Id, Rule)) {
      if (!Live.isLive(Premise))
        return;
      Needed.push_back(RankOf[Premise]);
    }
    if (Rule.By == Reason::Root)
      Needed.push_back(RankOfReason.at(G.roots()[Rule.Detail].Why));
    else if (Rule.By == Reason::Escape)
      Needed.push_back(RankOfReason.at(G.escapes()[Rule.Detail].Why));
    sort(Needed, std::greater<>());
    for (Rank Premise : Needed)
      Dependents[Premise].push_back(RankOf[Id]);
    Rules[RankOf[Id]].push_back(std::move(Needed));
  }

  void solve() {
    BitVector Stale(Dom.size(), true);
    while (Stale.any())
      for (int At = Stale.find_first(); At >= 0; At = Stale.find_next(At)) {
        Stale.reset(At);
        SharedSets::Id Set = Sets.with(At, commonDominators(At));
        if (std::exchange(Dom[At], Set) != Set)
          for (Rank Dependent : Dependents[At])
            Stale.set(Dependent);
      }
  }

  /// The rule that first marked the node has only earlier premises, so the
  /// result lies below `At`.
  SharedSets::Id commonDominators(Rank At) {
    std::optional<SharedSets::Id> Common;
    for (const Premises &Needed : Rules[At]) {
      // A set that is not yet made stands for everything.
      if (Dom[Needed.front()] == SharedSets::Empty)
        continue;
      SharedSets::Id Union = SharedSets::Empty;
      for (Rank Premise : Needed)
        Union = Sets.unite(Union, Dom[Premise]);
      Common = Common ? Sets.intersect(*Common, Union) : Union;
    }
    return Common.value_or(SharedSets::Empty);
  }

  const Graph &G;
  const Liveness &Live;
  std::vector<Rank> RankOf;
  StringMap<Rank> RankOfReason;
  std::vector<std::vector<Premises>> Rules;
  std::vector<SmallVector<Rank, 2>> Dependents;
  SharedSets Sets;
  std::vector<SharedSets::Id> Dom;
};

} // namespace

RetainedSizes xlto::findRetainedSizes(const Graph &G, const Liveness &Live,
                                      ArrayRef<uint64_t> Sizes) {
  return Dominators(G, Live).weigh(Sizes);
}
