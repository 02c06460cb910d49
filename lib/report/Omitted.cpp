// What a user may ask about, and the solver had no need of: the definitions
// that LTO discards before it merges, and the slots that no call can read.
// Nothing added here can make a node live: the edges start at dead nodes, or
// wait for selectors that nothing calls.

#include "lift/Lift.h"
#include "merge/Mergeable.h"
#include "report/Recorder.h"
#include "solve/Liveness.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Bitcode/BitcodeReader.h"

using namespace llvm;
using namespace xlto;

void Recorder::addDiscarded() {
  // Only a file that has lost a symbol is read again.
  StringMap<const Input *> Loser;
  for (const Input &File : Inputs)
    for (const std::string &Name : File.Defined)
      if (auto Id = Out.G.find(Name);
          !Id || Sources[*Id] == Source::Declaration)
        Loser[Name] = &File;
  DenseSet<const Input *> Losers;
  for (const auto &Each : Loser)
    Losers.insert(Each.second);

  std::vector<std::pair<NodeId, std::string>> Edges;
  for (Input &File : Inputs) {
    if (!Losers.contains(&File))
      continue;
    DeferredVerification Unverified;
    LLVMContext Context;
    auto InFile = expectedToOptional(getBitcodeModuleList(File.Bitcode));
    for (BitcodeModule &Each : InFile.value_or(std::vector<BitcodeModule>())) {
      auto M = expectedToOptional(Each.getLazyModule(
          Context, /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/false));
      if (!M)
        continue;
      for (GlobalValue &G : (*M)->global_values()) {
        std::optional<NodeId> Id = Out.G.find(G.getName());
        bool IsLost = G.hasInternalLinkage()
                          ? G.hasName() && !Id
                          : Loser.lookup(G.getName()) == &File;
        if (!IsLost || G.isDeclaration() || errorToBool(G.materialize()))
          continue;
        if (!Id)
          Id = add(isa<Function>(G) ? NodeKind::Function : NodeKind::Data,
                   G.getName(), estimateSize(G), Source::Definition);
        describe(*Id, G);
        if (G.hasInternalLinkage())
          File.Defined.push_back(G.getName().str());
        // A private name means something else in the merged module.
        forEachUsed(G, [&](const GlobalValue &Used) {
          if (!Used.hasPrivateLinkage())
            Edges.emplace_back(*Id, Used.getName());
        });
      }
    }
  }
  Liveness Live(Out.G);
  for (const auto &[User, Name] : Edges)
    if (auto Used = Out.G.find(Name); Used && !Live.isLive(User))
      Out.G.addUse(User, *Used);
}

void Recorder::addUncalledSlots(Module &M) {
  std::vector<SmallVector<Reason, 1>> Rules = rulesByConclusion(Out.G);
  DenseSet<NodeId> Escaping;
  for (const Escape &E : Out.G.escapes())
    Escaping.insert(E.Table);
  for (GlobalVariable &G : M.globals()) {
    std::optional<NodeId> Table = Out.G.find(G.getName());
    if (!Table || Out.G[*Table].Kind != NodeKind::Table ||
        !G.hasInitializer() || Escaping.contains(*Table))
      continue;
    forEachUsed(G, [&](const GlobalValue &Used) {
      StringRef Name = Used.getName();
      auto Target = Out.G.find(Name);
      if (!Target || !Rules[*Target].empty())
        return;
      std::string Phrase = ("for " + Name).str();
      std::optional<NodeId> Selector = Out.G.findSelector(Phrase);
      if (!Selector)
        Selector = add(NodeKind::Selector, Phrase, 0, Source::Nothing);
      Out.G.addSlot(*Table, {*Selector, *Target});
    });
  }
}
