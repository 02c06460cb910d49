#include "report/Costs.h"
#include "abi/rust/Backtraces.h"
#include "abi/swift/Runtime.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

namespace {

class CostFinder {
public:
  CostFinder(const Report &R, const CostFacts &Known, const Liveness &Live,
             const RetainedSizes &Retained)
      : R(R), G(R.G), Known(Known), Live(Live), Retained(Retained),
        Rules(rulesByConclusion(G)) {}

  std::vector<Cost> run() {
    for (auto [Id, Is] : G.OfFact)
      if (Retained.OfNode[Id] >= least())
        if (auto From = placesThatCause(Id); !From.empty())
          add(Is, G[Id].Name, Retained.OfNode[Id], Id, From);
    addRoots();
    addEscapes();
    addOptions();
    addBacktraces();
    addFoundation();
    erase_if(Costs, [&](const Cost &C) { return C.Bytes < least(); });
    sort(Costs, [](const Cost &A, const Cost &B) {
      return std::tie(B.Bytes, A.Why) < std::tie(A.Bytes, B.Why);
    });
    return std::move(Costs);
  }

private:
  using Places = SetVector<std::string, std::vector<std::string>, StringSet<>>;

  uint64_t least() const { return std::max<uint64_t>(64, R.LoadedSize / 1000); }

  /// Whether the user, or the author of a dependency, wrote it.
  bool isOwn(NodeId Id) const {
    StringRef Module = R.Symbols[Id].Module;
    return Id < Known.IsBitcode.size() && Known.IsBitcode[Id] &&
           !isToolchains(Module) && !G[Id].Name.starts_with("llvm.");
  }
  static bool isToolchains(StringRef Module) {
    return swift::isToolchainModule(Module) ||
           is_contained({"Swift", "std", "core", "alloc", "__rustc"}, Module);
  }

  std::string placeOf(NodeId Id) const {
    const Symbol &S = R.Symbols[Id];
    std::string Name = R.nameOf(Id);
    StringRef Where = S.Location.empty() ? StringRef(S.Module)
                                         : sys::path::filename(S.Location);
    // A saved link must not quote a string.
    if (StringRef(Name).starts_with("string \""))
      Name = "a string";
    return Where.empty() || StringRef(Name).contains(Where.str() + ".")
               ? Name
               : Name + " [" + Where.str() + "]";
  }

  void add(Cause::Kind Is, StringRef Why, uint64_t Bytes, NodeId Example,
           const Places &From = {}) {
    constexpr size_t MaxPlaces = 3;
    Cost &C = Costs.emplace_back(
        Cost{Why.str(), adviceFor(Is).str(), Bytes, Example, savesAtMost(Is),
             From.getArrayRef().take_front(MaxPlaces + 1)});
    if (From.size() > MaxPlaces + 1)
      C.From.back() = std::to_string(From.size() - MaxPlaces) + " more places";
  }

  /// Walks back through the toolchain's code, to the program's own.
  Places placesThatCause(NodeId Fact) const {
    Places Found;
    SetVector<NodeId> Reached;
    Reached.insert(Fact);
    for (size_t At = 0; At < Reached.size(); ++At) {
      NodeId Id = Reached[At];
      for (const Reason &Rule : Rules[Id]) {
        if (Rule.By == Reason::Root && !R.isThing(Id))
          Found.insert("the link: " + G.roots()[Rule.Detail].Why);
        Condition Premises = premisesOf(G, Id, Rule);
        if (Premises.empty() ||
            !all_of(Premises, [&](NodeId Each) { return Live.isLive(Each); }))
          continue;
        if (NodeId User = Premises.front(); !isOwn(User))
          Reached.insert(User);
        else
          Found.insert(placeOf(User) +
                       (R.isThing(Id) ? ", which uses " + R.nameOf(Id) : ""));
      }
    }
    return Found;
  }

  void addRoots() {
    MapVector<StringRef, std::pair<Cause::Kind, std::vector<NodeId>>> ByReason;
    for (auto [Index, Each] : enumerate(G.roots())) {
      Cause::Kind Is = G.OfRoot.lookup(Index);
      if (adviceFor(Is).empty() || isToolchains(R.Symbols[Each.Target].Module))
        continue;
      auto &[Kind, Targets] = ByReason[Each.Why];
      Kind = Is;
      // The list of constructors is LLVM's.
      if (Is == Cause::Constructor)
        append_range(Targets, G[Each.Target].Uses);
      else
        Targets.push_back(Each.Target);
    }
    for (auto &[Why, Group] : ByReason) {
      auto &[Is, Targets] = Group;
      if (Targets.empty())
        continue;
      sort(Targets, [&](NodeId A, NodeId B) {
        return std::pair(Retained.OfNode[B], A) <
               std::pair(Retained.OfNode[A], B);
      });
      Places From;
      for (NodeId Id : Targets)
        if (Is != Cause::NativeCode && Is != Cause::Exported &&
            Is != Cause::ExportedByLibrary)
          From.insert(placeOf(Id));
      add(Is, Why, Retained.OfReason.at(Why) + savingOf(Is), Targets.front(),
          From);
    }
  }

  void addEscapes() {
    StringSet<> Listed;
    for (NodeId Id : Live.order()) {
      if (Live.reason(Id).By != Reason::Escape)
        continue;
      // The fact behind an escape has been listed already.
      if (const Escape &E = G.escapes()[Live.reason(Id).Detail];
          (!E.When || !G.OfFact.contains(*E.When)) &&
          Listed.insert(E.Why).second)
        Costs.push_back({E.Why,
                         "Keep such objects and tables within code that is "
                         "linked as bitcode.",
                         Retained.OfReason.at(E.Why), Id, /*IsAtMost=*/true});
    }
  }

  uint64_t savingOf(Cause::Kind Is) const {
    auto Found = Known.Savings.find(Is);
    return Found == Known.Savings.end() ? 0 : Found->second;
  }

  /// No symbol causes these, so the last one stands in: the file's headers.
  void addOptions() {
    for (Cause::Kind Is :
         {Cause::NotPacked, Cause::NotFolded, Cause::NotCollected,
          Cause::AllLocales, Cause::AllCharsets})
      add(Is, describe({Is}), savingOf(Is), G.size() - 1);
  }

  void addBacktraces() {
    auto Find = [&](bool (*Fits)(StringRef)) {
      return find_if(Live.order(), [&](NodeId Id) {
        return Id < Known.IsBitcode.size() && Known.IsBitcode[Id] &&
               Fits(R.Symbols[Id].Readable);
      });
    };
    const NodeId *Printer = Find(rust::printsBacktrace);
    if (Printer == Live.order().end())
      return;
    uint64_t Bytes = Retained.OfNode[*Printer];
    if (const NodeId *Namer = Find(rust::namesAddresses);
        Namer != Live.order().end() && Liveness(G, *Printer).isLive(*Namer))
      Bytes += Retained.OfNode[*Namer];
    add(Cause::Backtraces, describe({Cause::Backtraces}), Bytes, *Printer);
  }

  void addFoundation() {
    if (Known.OnlyInFoundation.empty())
      return;
    uint64_t Bytes = 0;
    for (NodeId Id : Known.OnlyInFoundation)
      Bytes += R.Symbols[Id].Size;
    // Even a dead reference takes a member from an archive.
    DenseSet<NodeId> IsIn(Known.OnlyInFoundation.begin(),
                          Known.OnlyInFoundation.end());
    Places From;
    for (bool IsLive : {true, false})
      for (NodeId Id : G.ids())
        if (isOwn(Id) && Live.isLive(Id) == IsLive)
          if (const NodeId *Used = find_if(G[Id].Uses,
                                           [&](NodeId Each) {
                                             return IsIn.contains(Each) ||
                                                    swift::isOnlyInFoundation(
                                                        R.Symbols[Each].Module);
                                           });
              Used != G[Id].Uses.end())
            From.insert(placeOf(Id) + ", which uses " + R.nameOf(*Used));
    add(Cause::Internationalization, describe({Cause::Internationalization}),
        Bytes,
        *max_element(Known.OnlyInFoundation,
                     [&](NodeId A, NodeId B) {
                       return R.Symbols[A].Size < R.Symbols[B].Size;
                     }),
        From);
  }

  const Report &R;
  const CausedGraph &G;
  const CostFacts &Known;
  const Liveness &Live;
  const RetainedSizes &Retained;
  std::vector<SmallVector<Reason, 1>> Rules;
  std::vector<Cost> Costs;
};

} // namespace

std::vector<Cost> xlto::findCosts(const Report &R, const CostFacts &Known,
                                  const Liveness &Live,
                                  const RetainedSizes &Retained) {
  return CostFinder(R, Known, Live, Retained).run();
}
