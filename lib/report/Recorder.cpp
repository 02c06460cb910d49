// The report has one graph. Its core is the one that decided what goes, since
// that still has the dead and the inlined in it, and so speaks of the program
// as it was written. Whatever appears later joins it by name: what LLVM makes,
// native code, and at last each piece of the output.

#include "report/Recorder.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "image/References.h"
#include "report/Scope.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;
using namespace xlto;

static std::optional<StringRef> textOf(const GlobalValue &G) {
  const auto *Variable = dyn_cast<GlobalVariable>(&G);
  if (!Variable || !Variable->hasPrivateLinkage())
    return std::nullopt;
  const Constant *Value = Variable->getInitializer();
  const auto *Data = dyn_cast<ConstantDataSequential>(Value);
  if (!Data || !Data->isCString())
    return std::nullopt;
  return Data->getAsCString();
}

static std::string locationOf(const GlobalValue &G) {
  auto Format = [](const auto *Node) {
    return Node && Node->getLine()
               ? printable(Node->getFilename()) + ":" + utostr(Node->getLine())
               : "";
  };
  if (const auto *F = dyn_cast<Function>(&G))
    return Format(F->getSubprogram());
  SmallVector<DIGlobalVariableExpression *, 1> Entries;
  if (const auto *Variable = dyn_cast<GlobalVariable>(&G))
    Variable->getDebugInfo(Entries);
  return Entries.empty() ? "" : Format(Entries.front()->getVariable());
}

NodeId Recorder::add(NodeKind Kind, StringRef Name, uint64_t Estimate,
                     Source From) {
  // It is demangled later, with all the others.
  Out.Symbols.push_back({.Readable = Name.str()});
  Sources.push_back(From);
  return Out.G.add(Kind, Name, Estimate);
}

void Recorder::describe(NodeId Id, const GlobalValue &G) {
  constexpr size_t MaxQuoted = 60;
  Sources[Id] =
      G.isDeclarationForLinker() ? Source::Declaration : Source::Definition;
  Out.Symbols[Id].Location = locationOf(G);
  if (std::optional<StringRef> Text = textOf(G))
    Out.Symbols[Id].Readable = ("string \"" + Text->take_front(MaxQuoted) +
                                (Text->size() > MaxQuoted ? "...\"" : "\""))
                                   .str();
}

void Recorder::addInput(StringRef Path, MemoryBufferRef Bitcode,
                        ArrayRef<StringRef> Defined) {
  // lld calls a member "dir/lib.a(member.o at 8)".
  if (Path.ends_with(")"))
    Path = Path.rsplit('(').first;
  Inputs.push_back({sys::path::filename(Path).str(), Bitcode,
                    std::vector<std::string>(Defined.begin(), Defined.end())});
}

void Recorder::forEachUsed(GlobalValue &G,
                           function_ref<void(const GlobalValue &)> Visit) {
  SmallPtrSet<const GlobalValue *, 16> Seen{&G};
  auto Refer = [&](Address At) {
    if (Seen.insert(At.Base).second)
      Visit(*At.Base);
  };
  if (auto *F = dyn_cast<Function>(&G))
    forEachAddress(*F, [&](Use &, Address At) { Refer(At); });
  else
    forEachAddress(cast<Constant>(G.getOperand(0)), G.getDataLayout(), Refer);
}

void Recorder::copyRules(const CausedGraph &G, ArrayRef<NodeId> NodeOf) {
  for (NodeId Id : G.ids()) {
    for (NodeId Used : G[Id].Uses)
      Out.G.addUse(NodeOf[Id], NodeOf[Used]);
    for (Slot S : G[Id].Slots)
      Out.G.addSlot(NodeOf[Id], {NodeOf[S.Selector], NodeOf[S.Target]});
    for (Condition All : G[Id].Conditions) {
      for (NodeId &Premise : All)
        Premise = NodeOf[Premise];
      Out.G.addCondition(NodeOf[Id], std::move(All));
    }
  }
  for (auto [Fact, Is] : G.OfFact)
    Out.G.OfFact[NodeOf[Fact]] = Is;
  for (const Escape &E : G.escapes())
    Out.G.addEscape({NodeOf[E.Table],
                     E.When ? std::optional(NodeOf[*E.When]) : std::nullopt,
                     printable(E.Why)});
}

void Recorder::addGraph(const CausedGraph &G, Module *M) {
  std::vector<NodeId> NodeOf;
  for (NodeId Id : G.ids()) {
    NodeOf.push_back(add(G[Id].Kind, G[Id].Name, G[Id].Size, Source::Nothing));
    if (const GlobalValue *Global = M ? M->getNamedValue(G[Id].Name) : nullptr;
        Global && Out.isThing(NodeOf.back()))
      describe(NodeOf.back(), *Global);
  }
  copyRules(G, NodeOf);
  for (auto [Index, R] : enumerate(G.roots()))
    Out.G.addRoot(NodeOf[R.Target], printable(R.Why), G.OfRoot.lookup(Index));

  if (M)
    addUncalledSlots(*M);
  addDiscarded();

  nameNewNodes();
  for (const Input &File : std::exchange(Inputs, {}))
    placeInModule(File);
}

/// What has no module in its name gets that of its file. A Swift object is of
/// the module that most of its symbols name.
void Recorder::placeInModule(const Input &File) {
  std::vector<NodeId> Ids;
  for (const std::string &Name : File.Defined)
    if (std::optional<NodeId> Id = Out.G.find(Name))
      Ids.push_back(*Id);
  std::map<StringRef, unsigned> Votes;
  for (NodeId Id : Ids)
    if (StringRef Module = Out.Symbols[Id].Module;
        !File.Name.ends_with(".a") && swift::isMangled(Out.G[Id].Name) &&
        !is_contained({"", "Swift", "__C"}, Module) &&
        !swift::isToolchainModule(Module))
      ++Votes[Module];
  std::string Module = Votes.empty()
                           ? printable(moduleOfFile(File.Name))
                           : max_element(Votes, less_second())->first.str();
  for (NodeId Id : Ids)
    if (Out.Symbols[Id].Module.empty())
      Out.Symbols[Id].Module = Module;
}

void Recorder::addOptimized(Module &M) {
  NodeId FirstNew = Out.G.size();
  std::vector<std::pair<GlobalValue *, NodeId>> Defined;
  for (GlobalValue &G : M.global_values()) {
    if (G.isDeclarationForLinker() || !G.hasName() ||
        G.getName().starts_with("llvm."))
      continue;
    std::optional<NodeId> Id = Out.G.find(G.getName());
    if (!Id) {
      Id = add(isa<Function>(G) ? NodeKind::Function : NodeKind::Data,
               G.getName(), 0, Source::Definition);
      describe(*Id, G);
    }
    // LLVM takes a leading \1 to mean that the name is not mangled further.
    Sources[*Id] = G.hasPrivateLinkage() || G.getName().starts_with("\1")
                       ? Source::GeneratedPrivate
                       : Source::Generated;
    Defined.emplace_back(&G, *Id);
    if (std::optional<StringRef> Text = textOf(G))
      SymbolOfString.try_emplace(*Text, G.getName());
  }

  for (auto [G, User] : Defined)
    forEachUsed(*G, [&, User = User](const GlobalValue &Each) {
      if (auto Used = Out.G.find(Each.getName());
          Used && std::max(User, *Used) >= FirstNew)
        Out.G.addUse(User, *Used);
    });
}

void Recorder::addNative(const CausedGraph &G, ArrayRef<NodeId> Generated) {
  std::vector<bool> IsGenerated(G.size());
  for (NodeId Id : Generated)
    IsGenerated[Id] = true;

  NodeId FirstNew = Out.G.size();
  std::vector<NodeId> NodeOf;
  for (NodeId Id : G.ids()) {
    const Node &N = G[Id];
    std::optional<NodeId> Known = Out.G.find(N.Name);
    if (Known && Sources[*Known] == Source::Declaration)
      Sources[*Known] = Source::Native;
    else if (!Known || !IsGenerated[Id])
      Known = add(N.Kind, N.Name, N.Size, Source::Native);
    NodeOf.push_back(*Known);
  }
  copyRules(G, NodeOf);

  // The bitcode's own graph has better reasons for what came from it.
  for (auto [Index, R] : enumerate(G.roots()))
    if (!IsGenerated[R.Target] || NodeOf[R.Target] >= FirstNew)
      Out.G.addRoot(NodeOf[R.Target], printable(R.Why), G.OfRoot.lookup(Index));
}

NodeId Recorder::nodeFor(const OutputPiece &Piece) {
  NodeKind Kind = Piece.IsCode ? NodeKind::Function : NodeKind::Data;
  if (!Piece.IsSymbol)
    return add(Kind,
               "[" + Piece.Name + (Piece.Origin.empty() ? "" : " of ") +
                   Piece.Origin + "]",
               0, Source::Native);
  // A native file may have a local symbol with the name of another.
  if (std::optional<NodeId> Id = Out.G.find(Piece.Name);
      Id && Out.isThing(*Id) &&
      (Piece.Origin.empty() || Sources[*Id] == Source::Declaration ||
       Sources[*Id] == Source::Native))
    return *Id;
  return add(Kind, Piece.Name, 0, Source::Native);
}

static Cause::Kind causeOf(const OutputPiece &Piece, bool IsRuntime) {
  if (Piece.Origin.empty())
    return Cause::Added;
  if (!IsRuntime)
    return Cause::NativeCode;
  return Piece.IsSymbol ? Cause::RuntimeCode : Cause::Unnamed;
}

Error Recorder::addOutput(StringRef Path, MeasureOutput Measure,
                          OutputHints Hints, const StringSet<> &Runtimes) {
  auto IsKnown = [&](StringRef Name) { return Out.G.find(Name).has_value(); };
  Hints.IsKnownSymbol = IsKnown;
  Hints.Strings = &SymbolOfString;
  Hints.StringSection = swift::section::Strings;
  Expected<OutputLayout> Layout = Measure(Path, Hints);
  if (!Layout)
    return Layout.takeError();
  Out.Program = printable(Path);
  Out.FileSize = Layout->FileSize;
  Out.LoadedSize = Layout->LoadedSize;
  Out.CompressedSize = Layout->CompressedSize;

  Liveness Before(Out.G);
  NodeId FirstNew = Out.G.size();
  std::vector<NodeId> NodeOf(Layout->Pieces.size());
  for (auto [Piece, Id] : zip_equal(Layout->Pieces, NodeOf)) {
    if (!Piece.IsSymbol && !Piece.Size)
      continue;
    Id = nodeFor(Piece);
    Symbol &S = Out.Symbols[Id];
    S.Outcome = Fate::Kept;
    S.Size += Piece.Size;
    if (Piece.SameAs)
      S.SameAs = NodeOf[*Piece.SameAs];
    if (!Piece.Origin.empty() && S.Module.empty())
      S.Module = printable(moduleOfFile(Piece.Origin));
    else if (Piece.Origin.empty() && !Piece.IsSymbol)
      S.Module = Piece.IsLoaded ? "(sections)" : UnloadedModule.str();

    if (Runtimes.contains(Piece.Origin) &&
        swift::isOnlyInFoundation(Piece.Origin))
      Known.OnlyInFoundation.push_back(Id);

    // What the native graph found dead may still lie between live data.
    if (Id >= FirstNew ||
        (Sources[Id] == Source::Declaration && !Before.isLive(Id)))
      Out.G.addRoot(Id, Cause{causeOf(Piece, Runtimes.contains(Piece.Origin)),
                              printable(Piece.Origin)});
  }
  settleFates(*Layout);
  return Error::success();
}

void Recorder::settleFates(const OutputLayout &Layout) {
  Liveness Live(Out.G);
  std::vector<uint64_t> Sizes;
  for (NodeId Id : Out.G.ids()) {
    Symbol &S = Out.Symbols[Id];
    Source From = Sources[Id];
    Sizes.push_back(S.Size);
    if (S.Outcome == Fate::Kept || From == Source::Nothing || !Out.isThing(Id))
      continue;
    if (From == Source::Declaration)
      S.Outcome = Live.isLive(Id) ? Fate::Imported : Fate::Unknown;
    else if (!Live.isLive(Id))
      S.Outcome = Fate::Removed;
    else if (From == Source::GeneratedPrivate ||
             (From == Source::Generated && !Layout.HasSymbolTable))
      S.Outcome = Fate::Kept;
    else if (From != Source::Native)
      S.Outcome = Fate::Inlined;
  }
  RetainedSizes Retained = findRetainedSizes(Out.G, Live, Sizes);
  for (auto [S, Bytes] : zip_equal(Out.Symbols, Retained.OfNode))
    S.Retained = std::max(S.Size, Bytes);
  nameNewNodes();
  for (Source From : Sources)
    Known.IsBitcode.push_back(is_contained(
        {Source::Definition, Source::Generated, Source::GeneratedPrivate},
        From));
  inheritScopes();
  Out.Costs = findCosts(Out, Known, Live, Retained);
}

void Recorder::attachRemarks() {
  StringSet<> Seen;
  for (const RawRemark &Raw : std::exchange(Remarks, {})) {
    std::optional<NodeId> Caller = Out.G.find(Raw.Caller);
    if (!Caller)
      continue;
    std::string Text;
    for (const auto &[Word, IsSymbol] : Raw.Words) {
      auto Id = IsSymbol ? Out.G.find(Word) : std::nullopt;
      Text += Id ? Out.nameOf(*Id) : Word;
    }
    if (!Raw.Location.empty())
      Text += " (" + Raw.Location + ")";
    if (Seen.insert(Text).second)
      Out.Remarks.push_back(
          {*Caller, Raw.Callee.empty() ? std::nullopt : Out.G.find(Raw.Callee),
           Raw.IsMissed, printable(Text)});
  }
}

const Report &Recorder::report() {
  nameNewNodes();

  attachRemarks();
  return Out;
}
