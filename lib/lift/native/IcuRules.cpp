// ICU opens an item by a tree and a name. Each tree is a literal in its code,
// so a tree lives only if code that refers to that literal does. Some items
// also need a task that only a few functions lead to (abi/icu/Openers.cpp).
//
//   ures_open("icudt76l-translit", ...)   in Transliterator, which is dead
//   ures_open("icudt76l-unit", ...)       behind each number format, but only
//                                         `unumf_` and its like give it a unit
//
// Soundness: a tree can also come from an alias in a live bundle, which is
// read, or from a caller. Of Foundation's calls, those that are listed pass
// none. Any other reference to ICU from outside it keeps every item.

#include "lift/native/IcuRules.h"
#include "abi/icu/Bundles.h"
#include "abi/icu/Choice.h"
#include "abi/icu/Openers.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

const Atom *native::icuTableOf(const Unit &U) {
  if (U.File.IsRuntime && U.File.IsPatchable && !U.IsSwift)
    for (const Atom &A : U.Contents.all())
      if (icu::isPackageSymbol(A.Name) && !U.O.relocationsOf(A.Section).empty())
        return &A;
  return nullptr;
}

namespace {

class IcuRules {
public:
  IcuRules(const Unit &Data, Places &Where, LiftedObjects &Out)
      : Data(Data), Table(*icuTableOf(Data)), Where(Where), G(Out.G),
        Out(Out.Icu.emplace()) {}

  void run(const Linked &Link, const std::deque<Unit> &Units) {
    for (auto Number : seq(to_underlying(icu::Task::Anything) + 1))
      Tasks.push_back(G.add(NodeKind::Fact, describe(icu::Task(Number))));
    for (NodeId Each : drop_end(Tasks))
      G.addUse(Tasks.back(), Each);
    readItems();
    for (const Unit &U : Units)
      if (&U != &Data)
        addReferences(U);
    std::set<Cause> Outside;
    for (const auto &[Name, Why] : Link.Roots)
      if (isEntry(Name, Where.symbol(Name)))
        Outside.insert(Why);
    if (Data.File.Exported != Cause::None)
      Outside.insert({Data.File.Exported});
    if (!Outside.empty())
      G.addRoot(factOf(icu::Task::Anything), *Outside.begin());
    addItems();
  }

private:
  NodeId factOf(icu::Task What) const { return Tasks[to_underlying(What)]; }
  bool isInIcu(Place At) const {
    return At && At.In->File.Library == Data.File.Library;
  }
  /// Any C++ library may have a copy of one of the standard inline functions.
  bool isEntry(StringRef Name, Place At) const {
    return isInIcu(At) &&
           (!(At.section().sh_flags & ELF::SHF_GROUP) || Name.contains("icu"));
  }

  LiftedObjects::IcuTable::Form formAt(uint32_t Symbol, StringRef Path) const {
    Place At = Places::of(Data, Symbol);
    return {{Path, Data.O.contentsOf(At.section())}, At.Of->Node, Symbol};
  }

  void readItems() {
    Out.Bytes = Data.O.contentsOf(Data.O.sections()[Table.Section]);
    Out.Fields = Data.O.relocationsOf(Table.Section);
    StringMap<LiftedObjects::IcuTable::Form> Lean;
    for (auto [Index, S] : enumerate(Data.O.symbols()))
      if (StringRef Path = Data.O.nameOf(S); Path.consume_back(icu::LeanSuffix))
        Lean[Path] = formAt(Index, Path);
    for (const Relocation &R : Out.Fields) {
      StringRef Path = Places::of(Data, symbolOf(R)).Of->Name;
      Out.Entries.push_back({formAt(symbolOf(R), Path)});
      if (Lean.contains(Path))
        Out.Entries.back().push_back(Lean[Path]);
      std::string Text = icu::literalThatOpens({Path});
      if (Text.empty() || Literals.contains(Text))
        continue;
      Literals[Text] = G.add(NodeKind::Fact, "ICU opens " + Text);
      G.addUse(factOf(icu::Task::Anything), Literals[Text]);
    }
  }

  void addReferences(const Unit &U) {
    bool IsIcu = U.File.Library == Data.File.Library;
    for (auto [Index, S] : enumerate(U.O.symbols()))
      if (Place At = IsIcu ? Places::of(U, Index) : Place{})
        for (icu::Task What : icu::tasksOfFunction(U.O.nameOf(S)))
          G.addUse(At.Of->Node, factOf(What));
    for (auto [Index, S] : enumerate(U.O.sections())) {
      if (!isLoaded(S) || U.O.nameOf(S) == ".eh_frame")
        continue;
      for (const Relocation &R : U.O.relocationsOf(Index)) {
        const Symbol &Base = U.O.symbols()[symbolOf(R)];
        if (!IsIcu && !Base.isUndefined())
          continue;
        Place Target = Where.targetOf(U, R, isCode(S));
        if (!isInIcu(Target))
          continue;
        const Atom &User = *U.Contents.at(Index, R.r_offset);
        if (IsIcu)
          addLiteral(User, Target);
        else if (isEntry(U.O.nameOf(Base), Target))
          addEntry(U, User, U.O.nameOf(Base));
      }
    }
  }

  void addLiteral(const Atom &User, Place Target) {
    constexpr size_t MaxSize = 32;
    if (isCode(Target.section()))
      return;
    StringRef Text = Target.In->O.contentsOf(Target.section())
                         .substr(Target.Of->Start + Target.Offset, MaxSize);
    if (auto Found = Literals.find(Text.split('\0').first);
        Found != Literals.end())
      G.addUse(User.Node, Found->second);
  }

  void addEntry(const Unit &U, const Atom &User, StringRef Name) {
    if (std::optional<icu::Task> What = U.File.IsRuntime
                                            ? icu::taskOfEntry(Name, User.Name)
                                            : icu::Task::Anything)
      G.addUse(User.Node, factOf(*What));
  }

  Condition needsOf(const icu::Item &Each) const {
    Condition All{Table.Node};
    if (auto Found = Literals.find(icu::literalThatOpens(Each));
        Found != Literals.end())
      All.push_back(Found->second);
    if (std::optional<icu::Task> What = icu::taskThatOpens(Each))
      All.push_back(factOf(*What));
    return All;
  }

  void addAliases(const icu::Item &Each, NodeId Node, StringRef Pool) {
    auto Referents = icu::referentsOf(Each.Bytes, Pool);
    if (!Referents)
      return G.addUse(Node, factOf(icu::Task::Anything));
    for (const icu::Referent &Other : *Referents)
      if (Other.Tree && !Other.Tree->empty() && *Other.Tree != Each.tree())
        for (NodeId Needed : needsOf(
                 {(Each.package() + "/" + *Other.Tree + "/root.res").str()}))
          G.addUse(Node, Needed);
  }

  void addItems() {
    auto Items = map_to_vector(
        Out.Entries, [](const auto &Forms) { return Forms.front().Contents; });
    StringMap<StringRef> Pools = icu::poolsOf(Items);
    for (auto [Each, Forms] : zip(Items, Out.Entries)) {
      G.addCondition(Forms.back().Node, needsOf(Each));
      if (Forms.size() > 1)
        G.addCondition(Forms.front().Node,
                       {Forms.back().Node, factOf(icu::Task::Anything)});
      if (Each.isBundle())
        addAliases(Each, Forms.back().Node, Pools.lookup(Each.tree()));
    }
  }

  const Unit &Data;
  const Atom &Table;
  Places &Where;
  CausedGraph &G;
  LiftedObjects::IcuTable &Out;
  SmallVector<NodeId> Tasks;
  /// The fact that each is passed.
  StringMap<NodeId> Literals;
};

} // namespace

void native::addIcuRules(const Linked &Link, const Unit &Data,
                         const std::deque<Unit> &Units, Places &Where,
                         LiftedObjects &Out) {
  IcuRules(Data, Where, Out).run(Link, Units);
}
