// A node for each atom, and a reference for each relocation. Swift's data is
// never moved, so where its bytes are ambiguous the graph takes every reading,
// at the price of keeping more.
//
// A conformance record lives if its type lives and its protocol is asked for,
// or if its descriptor is in use. Any reference to the start of a protocol's
// descriptor asks for it, except a conformance's own, and those by which one
// protocol inherits another. Other records live with their descriptors.
//
// A mangled name refers to a standard type by a letter, which the runtime finds
// in a table. So the names are the references, and the table is not.
//
// Soundness: the runtime searches the records with a type's metadata and a
// protocol's descriptor in hand, and can get those only from a reference or
// from a name. Names are in the objects, unless the program looks types up, and
// then every record lives. The roots include all that lld keeps for no
// reference.

#include "lift/native/LiftNative.h"
#include "abi/swift/Layout.h"
#include "abi/swift/MangledName.h"
#include "abi/swift/Symbols.h"
#include "lift/native/HiddenPointers.h"
#include "native/Rewriter.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;
namespace layout = swift::layout;

static constexpr int64_t FieldSize = 4;
static constexpr StringLiteral TypeByName = "$ss11_typeByNameyypXpSgSSF";

static bool isAlwaysKept(const Section &S, StringRef Name) {
  return S.sh_flags & ELF::SHF_GNU_RETAIN ||
         (S.sh_type != ELF::SHT_PROGBITS && S.sh_type != ELF::SHT_NOBITS) ||
         swift::isNamedByUser(Name) ||
         any_of(
             ArrayRef<StringRef>{".init", ".fini", ".ctors", ".dtors", ".jcr"},
             [&](StringRef Stem) { return Name.starts_with(Stem); });
}

static bool isTableOfStandardTypes(StringRef Name) {
  return Name.contains("descriptorFromStandardMangling") ||
         Name.contains("setupStandardConcurrencyDescriptorsvE");
}

namespace {

struct Unit {
  const LinkedObject &File;
  const Object &O;
  bool IsSwift;
  Atoms Parts;
};

/// A byte of an atom.
struct Place {
  const Unit *In = nullptr;
  const Atom *Part = nullptr;
  int64_t Offset = 0;

  explicit operator bool() const { return Part; }
  const Section &section() const { return In->O.sections()[Part->Section]; }
};

class Lifter {
public:
  Lifter(const Linked &Link, bool NamesEverySymbol)
      : Link(Link), NamesEverySymbol(NamesEverySymbol), G(Out.G),
        Lookup(G.add(NodeKind::Fact, "types are looked up by name")) {}

  LiftedObjects run() {
    for (const LinkedObject &File : Link.Objects) {
      bool IsSwift = File.Elf.definesSwift();
      addNodes(Units.emplace_back(
          Unit{File, File.Elf, IsSwift,
               Atoms(File.Elf, File.IsPatchable ? IsSwift || File.IsRuntime
                                                : IsSwift && File.IsRoot)}));
    }
    for (const Unit &U : Units)
      addRules(U);
    for (const auto &[Name, Why] : Link.Roots)
      if (Place Defined = Symbols.lookup(Name))
        Roots.emplace_back(Defined.Part->Node, Why);
    // The order of a hash table must not decide which reason is given.
    sort(Roots);
    for (auto &[Node, Why] : Roots) {
      G.addRoot(Node, Why);
      if (std::optional<NodeId> Asked = askedIfUsed(Node))
        G.addUse(Node, *Asked);
    }
    if (!Link.LooksUpTypes.empty())
      G.addRoot(Lookup, Link.LooksUpTypes);
    return std::move(Out);
  }

private:
  static std::string nameOf(const Unit &U, const Atom &A, StringRef WhyWhole) {
    StringRef Section = U.O.nameOf(U.O.sections()[A.Section]);
    if (Section == ".text" && !WhyWhole.empty())
      return ("the code of " + U.File.Name + ", which stays whole since " +
              WhyWhole)
          .str();
    if (!A.Name.empty())
      return A.Name.str();
    return (U.File.Name + ":" + Section + "." + Twine(A.Section) + "+" +
            Twine(A.Start))
        .str();
  }

  void addNodes(Unit &U) {
    StringRef WhyWhole;
    for (const Section &S : U.O.sections())
      if (U.O.nameOf(S) == WholeCodeNote)
        WhyWhole = U.O.contentsOf(S);
    for (Atom &A : U.Parts.all()) {
      A.Node = G.add(isCode(U.O.sections()[A.Section]) ? NodeKind::Function
                                                       : NodeKind::Data,
                     nameOf(U, A, WhyWhole), A.End - A.Start);
      if (A.is("Mp"))
        AskedFor[A.Node] = G.add(NodeKind::Fact, A.Name + " may be asked for");
      if (A.is("Mp") || A.is("Mn"))
        Descriptors.push_back(&A);
    }
    for (auto [Index, S] : enumerate(U.O.symbols())) {
      Place At = placeOf(U, Index);
      if (NamesEverySymbol && At && S.getType() != ELF::STT_SECTION &&
          G[At.Part->Node].Name.split('.').first !=
              U.O.nameOf(S).split('.').first)
        G.addCondition(G.add(G[At.Part->Node].Kind, U.O.nameOf(S)),
                       {At.Part->Node});
      if (!At || S.getBinding() == ELF::STB_LOCAL)
        continue;
      // Which of several definitions prevails is lld's business.
      auto [First, IsNew] = Symbols.try_emplace(U.O.nameOf(S), At);
      if (!IsNew)
        G.addUse(First->second.Part->Node, At.Part->Node);
      if (U.File.IsExported && S.getVisibility() != ELF::STV_HIDDEN)
        Roots.emplace_back(At.Part->Node, "exported");
    }
  }

  static Place placeOf(const Unit &U, unsigned SymbolIndex,
                       int64_t Addend = 0) {
    int64_t Offset = U.O.symbols()[SymbolIndex].st_value + Addend;
    const Atom *A = U.Parts.at(U.O.sectionOf(SymbolIndex), Offset);
    return A ? Place{&U, A, Offset - static_cast<int64_t>(A->Start)} : Place{};
  }

  Place targetOf(const Unit &U, const Relocation &R, bool IsInCode) const {
    const Symbol &S = U.O.symbols()[symbolOf(R)];
    // In code, a distance counts from the end of its field.
    int64_t Addend = R.r_addend + (IsInCode && kindOf(R) != ELF::R_X86_64_64 &&
                                           kindOf(R) != ELF::R_X86_64_32 &&
                                           kindOf(R) != ELF::R_X86_64_32S
                                       ? FieldSize
                                       : 0);
    if (S.getType() == ELF::STT_SECTION)
      return placeOf(U, symbolOf(R), Addend);
    Place At = S.getBinding() == ELF::STB_LOCAL ? placeOf(U, symbolOf(R))
                                                : Symbols.lookup(U.O.nameOf(S));
    At.Offset += Addend;
    return At;
  }

  /// The target of the relocation at this byte, if it has one.
  Place pointerAt(Place At) {
    auto [Entry, IsNew] = Fields.try_emplace({At.In, At.Part->Section});
    if (IsNew)
      for (const Relocation &R : At.In->O.relocationsOf(At.Part->Section))
        Entry->second[R.r_offset] = &R;
    const Relocation *R = Entry->second.lookup(At.Part->Start + At.Offset);
    Place Target = R ? targetOf(*At.In, *R, /*IsInCode=*/false) : Place{};
    // Here the addend is a tag on the address of a cell that lld makes.
    if (R && kindOf(*R) == ELF::R_X86_64_GOTPCREL)
      Target.Offset -= R->r_addend;
    return Target;
  }

  /// A cell holds one address, and stands for what it points to.
  static bool isCell(const Atom &A) {
    return A.Name.starts_with("got.") && A.End - A.Start == sizeof(uint64_t);
  }

  Place throughCell(Place At) {
    return At && isCell(*At.Part) ? pointerAt({At.In, At.Part}) : At;
  }

  static uint32_t wordAt(Place At, int64_t Offset) {
    StringRef Bytes = At.In->O.contentsOf(At.section())
                          .substr(At.Part->Start + Offset, FieldSize);
    return Bytes.size() == FieldSize ? support::endian::read32le(Bytes.data())
                                     : 0;
  }

  std::optional<NodeId> askedIfUsed(NodeId Protocol) const {
    auto Entry = AskedFor.find(Protocol);
    return Entry == AskedFor.end() ? std::nullopt
                                   : std::optional(Entry->second);
  }

  std::optional<NodeId> askedBy(Place Target) {
    // The inside of a protocol's descriptor names a requirement.
    Place Meant = throughCell(Target);
    return Meant && Meant.Offset < FieldSize ? askedIfUsed(Meant.Part->Node)
                                             : std::nullopt;
  }

  void refer(NodeId User, Place Target) {
    if (!Target)
      return;
    G.addUse(User, Target.Part->Node);
    if (std::optional<NodeId> Asked = askedBy(Target))
      G.addUse(User, *Asked);
  }

  void referFrom(Place Field, Place Target) {
    const Atom &User = *Field.Part;
    if (!isCell(User) && !User.is("Mp") && !User.is("Mc"))
      return refer(User.Node, Target);
    G.addUse(User.Node, Target.Part->Node);
    // A conformance's conditions are checked only when it is searched for.
    std::optional<NodeId> Condition = askedBy(Target);
    if (!User.is("Mc") || Field.Offset == 0 || !Condition)
      return;
    if (std::optional<NodeId> Own = askedBy(fieldOf(Field, 0)))
      G.addCondition(*Condition, {User.Node, *Own});
    else
      G.addUse(User.Node, *Condition);
  }

  /// What a relative pointer in a descriptor leads to, if that is certain.
  Place fieldOf(Place Descriptor, int64_t Offset) {
    Place At{Descriptor.In, Descriptor.Part, Offset};
    Place Target = pointerAt(At);
    if (auto Distance = static_cast<int32_t>(wordAt(At, Offset));
        Distance && !Target) {
      int64_t To = At.Part->Start + Offset + Distance;
      const Atom *Near = At.In->Parts.at(At.Part->Section, To);
      Target = {At.In, Near, To - static_cast<int64_t>(Near->Start)};
    }
    Target = throughCell(Target);
    return Target.Offset == 0 ? Target : Place{};
  }

  /// A generic type lists the metadata that was made for it ahead of time, so
  /// that the runtime does not make it again. One that nothing else uses may as
  /// well be made again, and its entry repeats another. Returns whether the
  /// relocation is such an entry.
  bool addPrespecialization(Place Field, const Relocation &R, Place Target) {
    bool IsAccessor = Target.Part->is("Mb");
    if (!Field.Part->is("Mn") || !(IsAccessor || Target.Part->is("Mf")) ||
        !(wordAt(Field, 0) & layout::context::IsGeneric) ||
        !Field.In->File.IsPatchable)
      return false;
    const Relocation *Shortest = nullptr;
    Place Kept;
    for (const Relocation &Other :
         Field.In->O.relocationsOf(Field.Part->Section)) {
      if (Other.r_offset < Field.Part->Start ||
          Other.r_offset >= Field.Part->End)
        continue;
      Place Each = targetOf(*Field.In, Other, /*IsInCode=*/false);
      if (!Each)
        continue;
      // A class is registered by its accessor.
      if (IsAccessor && Each.Part->is("Mf") &&
          Each.Part->Name.drop_back() == Target.Part->Name.drop_back())
        G.addUse(Each.Part->Node, Target.Part->Node);
      if (Each.Part->is(IsAccessor ? "Mb" : "Mf") &&
          (!Kept || Each.Part->Name.size() < Kept.Part->Name.size())) {
        Kept = Each;
        Shortest = &Other;
      }
    }
    Out.Optionals.push_back({&R, Field.Part->Node});
    if (Shortest == &R)
      refer(Field.Part->Node, Target);
    else
      Out.Repeats.push_back({&R, Target.Part->Node, Shortest});
    return true;
  }

  void addRules(const Unit &U) {
    DenseSet<const Atom *> Referenced;
    for (auto [Index, S] : enumerate(U.O.sections())) {
      StringRef Name = U.O.nameOf(S);
      if (S.sh_type == ELF::SHT_GROUP)
        addGroup(U, U.O.contentsOf(S));
      if (!isLoaded(S))
        continue;
      if (Name == ".eh_frame") {
        addUnwindEntries(U, Index);
        continue;
      }
      if (Name == RecordKeeper && U.File.IsPatchable) {
        for (const Relocation &R : U.O.relocationsOf(Index))
          if (Place Record = targetOf(U, R, /*IsInCode=*/false))
            addRecord(Record, R);
        continue;
      }
      addRelocations(U, Index, Referenced);
      if (S.sh_flags & ELF::SHF_LINK_ORDER && S.sh_link < U.O.sections().size())
        for (const Atom &Owner : U.Parts.of(S.sh_link))
          for (const Atom &A : U.Parts.of(Index))
            G.addUse(Owner.Node, A.Node);
      if (!U.IsSwift)
        joinPrivateData(U.Parts.of(Index));
      else if (U.Parts.of(Index).size() > 1 && Name != "swift5_typeref")
        forEachHiddenPointer(U.O, U.Parts, Index,
                             [&](const Atom &From, int64_t Field,
                                 const Atom &To, int64_t Offset) {
                               referFrom({&U, &From, Field}, {&U, &To, Offset});
                               Referenced.insert(&To);
                             });
      if (Name == "swift5_typeref")
        addNames(U, Index);
      if (U.File.IsRoot || isAlwaysKept(S, Name))
        for (const Atom &A : U.Parts.of(Index))
          if (!U.File.IsRoot || !isCell(A))
            Roots.emplace_back(A.Node, U.File.IsRoot
                                           ? "part of " + U.File.Name
                                           : "retained by " + U.File.Name);
    }

    // What nothing points at can only be reached from its neighbours.
    for (unsigned Index : seq(U.O.sections().size())) {
      DenseSet<const Atom *> Pointing;
      ArrayRef<Atom> Parts = U.Parts.of(Index);
      if (Parts.size() < 2)
        continue;
      for (const Relocation &R : U.O.relocationsOf(Index))
        Pointing.insert(U.Parts.at(Index, R.r_offset));
      for (const Atom &A : Parts)
        if (A.isUnknown() && Pointing.contains(&A) && !Referenced.contains(&A))
          for (const Atom *Neighbour : {&A - 1, &A + 1})
            if (Neighbour >= Parts.begin() && Neighbour < Parts.end())
              G.addUse(Neighbour->Node, A.Node);
    }
    if (U.File.IsRuntime)
      addLiteralLookups(U);
  }

  /// A reference to private C data may land anywhere in its section. So that
  /// data lives as a whole, and with each other atom that such a reference
  /// hits.
  void joinPrivateData(ArrayRef<Atom> Parts) {
    const Atom *First = find_if(Parts, std::mem_fn(&Atom::isUnknown));
    for (const Atom &A : Parts)
      if (First != Parts.end() && &A != First && A.isUnknown()) {
        G.addUse(First->Node, A.Node);
        G.addUse(A.Node, First->Node);
      }
  }

  void addRelocations(const Unit &U, unsigned Index,
                      DenseSet<const Atom *> &Referenced) {
    const Section &S = U.O.sections()[Index];
    bool IsRecord = swift::holdsRecords(swift::classifySection(U.O.nameOf(S)));
    for (const Relocation &R : U.O.relocationsOf(Index)) {
      const Atom &User = *U.Parts.at(Index, R.r_offset);
      Place Target = targetOf(U, R, isCode(S));
      if (U.File.IsRuntime && U.File.IsPatchable && Target &&
          isTableOfStandardTypes(User.Name) &&
          (Target.Part->is("Mn") || Target.Part->is("Mp"))) {
        refer(Lookup, Target);
        Out.Optionals.push_back({&R, Target.Part->Node});
        continue;
      }
      Place Field{&U, &User, static_cast<int64_t>(R.r_offset - User.Start)};
      if (Target && addPrespecialization(Field, R, Target))
        continue;
      // Only debuggers read what a closure captures.
      if (Target && U.File.IsPatchable && User.Is == Atom::ContextMetadata &&
          Field.Offset) {
        Out.Optionals.push_back({&R, Target.Part->Node});
        Out.Optionals.push_back({&R, User.Node});
        continue;
      }
      if (U.File.IsPatchable && U.Parts.of(Index).size() > 1)
        Out.Optionals.push_back({&R, User.Node});
      if (!Target)
        continue;
      if (IsRecord)
        G.addUse(User.Node, Target.Part->Node);
      else
        referFrom(Field, Target);
      Referenced.insert(Target.Part);
      // Unless the distance is exact, a constant may follow it in the
      // instruction, or the code may mean to index from before its target.
      ArrayRef<Atom> Parts = Target.In->Parts.of(Target.Part->Section);
      if (!U.IsSwift && !Target.Part->isUnknown() &&
          (Target.Part->Is != Atom::JumpTable || Target.Offset) &&
          U.O.symbols()[symbolOf(R)].getType() == ELF::STT_SECTION)
        if (const Atom *Private = find_if(Parts, std::mem_fn(&Atom::isUnknown));
            Private != Parts.end())
          G.addUse(User.Node, Private->Node);
      if (U.IsSwift && isCode(S) && Target.Offset &&
          Target.Part + 1 != Parts.end() &&
          U.O.symbols()[symbolOf(R)].getType() == ELF::STT_SECTION &&
          ((Target.Part->Name.empty() && Target.Part[1].isUnknown()) ||
           Target.Part->Start + Target.Offset + FieldSize >= Target.Part->End))
        refer(User.Node, {Target.In, Target.Part + 1});
    }
  }

  void addSpelledTypes(NodeId User, StringRef Text) {
    for (StringRef Spelled : swift::spelledDeclarations(Text))
      for (const Atom *Descriptor : descriptorsNamed(Spelled))
        refer(User, {nullptr, Descriptor});
  }

  /// Later parts of a symbol may borrow words from earlier ones, so this goes
  /// by the last identifier, and takes every symbol that may hide it.
  ArrayRef<const Atom *> descriptorsNamed(StringRef Identifier) {
    auto [Entry, IsNew] = ByIdentifier.try_emplace(Identifier);
    if (IsNew)
      for (const Atom *A : Descriptors)
        if (A->Name.drop_back(A->is("Mp") ? 2 : 3).ends_with(Identifier))
          Entry->second.push_back(A);
    return Entry->second;
  }

  void addNames(const Unit &U, unsigned Index) {
    StringRef Bytes = U.O.contentsOf(U.O.sections()[Index]);
    for (const Atom &A : U.Parts.of(Index)) {
      // A reference is zero until it is relocated, and so reads as no letter.
      StringRef Text = Bytes.slice(A.Start, A.End);
      for (const std::string &Stem : swift::abbreviationsIn(Text))
        for (StringRef Suffix : {"Mn", "Mp"})
          refer(A.Node, Symbols.lookup((Stem + Suffix).str()));
      addSpelledTypes(A.Node, Text);
    }
  }

  /// Foundation looks a few types up by names that are literals in it.
  void addLiteralLookups(const Unit &U) {
    Place Finder = Symbols.lookup(TypeByName);
    if (!Finder || none_of(U.O.symbols(), [&](const Symbol &S) {
          return S.isUndefined() && U.O.nameOf(S) == TypeByName;
        }))
      return;
    for (const Section &S : U.O.sections())
      if (isLoaded(S) && S.sh_flags & ELF::SHF_STRINGS)
        addSpelledTypes(Finder.Part->Node, U.O.contentsOf(S));
  }

  void addRecord(Place Record, const Relocation &Keeper) {
    NodeId Node = Record.Part->Node;
    Out.Optionals.push_back({&Keeper, Node});
    G.addUse(Lookup, Node);
    Place Subject = throughCell(pointerAt(Record));
    bool IsConformance =
        swift::classifySection(Record.In->O.nameOf(Record.section())) ==
        swift::Section::ConformanceRecords;
    if (!Subject || Record.Part->End != FieldSize ||
        Subject.Part->Name.empty() ||
        (IsConformance && !Subject.Part->is("Mc"))) {
      Roots.emplace_back(
          Node, "a Swift runtime record that xlto does not understand");
      return;
    }
    G.addCondition(Node, {Subject.Part->Node});
    if (!IsConformance)
      return;

    // What is out of sight, or has a copy in each module, may always be in use.
    Condition Needs;
    if (std::optional<NodeId> Asked = askedBy(fieldOf(Subject, 0)))
      Needs.push_back(*Asked);
    if (Place Type = fieldOf(Subject, layout::conformance::Type);
        Type && Type.Part->is("Mn") &&
        wordAt(Type, 0) & layout::context::IsUnique)
      Needs.push_back(Type.Part->Node);
    if (Needs.empty())
      Roots.emplace_back(Node, "the Swift runtime can find it");
    else
      G.addCondition(Node, std::move(Needs));
  }

  /// An entry lives with its function. lld keeps the routines and tables that
  /// handle exceptions, unless a group or a link ties them to their function.
  void addUnwindEntries(const Unit &U, unsigned Index) {
    for (const Relocation &R : U.O.relocationsOf(Index))
      if (Place Target = targetOf(U, R, /*IsInCode=*/false);
          Target && (U.O.symbols()[symbolOf(R)].getBinding() != ELF::STB_LOCAL
                         ? !isCode(Target.section()) || Target.In != &U
                         : !(Target.section().sh_flags &
                             (ELF::SHF_EXECINSTR | ELF::SHF_GROUP |
                              ELF::SHF_LINK_ORDER))))
        Roots.emplace_back(Target.Part->Node, "it handles exceptions");
  }

  /// lld keeps the sections of a group together.
  void addGroup(const Unit &U, StringRef Members) {
    SmallVector<NodeId> Nodes;
    for (size_t At = FieldSize; At + FieldSize <= Members.size();
         At += FieldSize)
      if (uint32_t Index = support::endian::read32le(Members.data() + At);
          Index < U.O.sections().size())
        for (const Atom &A : U.Parts.of(Index))
          Nodes.push_back(A.Node);
    for (auto [Position, Node] : enumerate(Nodes))
      G.addUse(Node, Nodes[(Position + 1) % Nodes.size()]);
  }

  const Linked &Link;
  bool NamesEverySymbol;
  LiftedObjects Out;
  Graph &G;
  NodeId Lookup;
  std::deque<Unit> Units;
  DenseMap<StringRef, Place> Symbols;
  DenseMap<NodeId, NodeId> AskedFor;
  std::vector<const Atom *> Descriptors;
  StringMap<std::vector<const Atom *>> ByIdentifier;
  std::vector<std::pair<NodeId, std::string>> Roots;
  DenseMap<std::pair<const Unit *, unsigned>,
           DenseMap<uint64_t, const Relocation *>>
      Fields;
};

} // namespace

LiftedObjects native::liftNative(const Linked &Link, bool NamesEverySymbol) {
  return Lifter(Link, NamesEverySymbol).run();
}
