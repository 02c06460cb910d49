// A node for each atom, and a reference for each relocation. Data is never
// moved, so where its bytes are ambiguous the graph takes every reading, at the
// price of keeping more. SwiftRules.cpp adds what the runtime finds by itself.
//
// Soundness: lld still follows every relocation that is not cleared, so what
// matters is that the graph keeps all that can run or be read. Its roots
// include all that lld keeps for no reference.

#include "lift/native/LiftNative.h"
#include "abi/swift/Dialect.h"
#include "abi/swift/Symbols.h"
#include "lift/native/IcuRules.h"
#include "lift/native/SwiftRules.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

namespace {

class Lifter {
public:
  Lifter(const Linked &Link, bool NamesEverySymbol)
      : Link(Link), NamesEverySymbol(NamesEverySymbol), G(Out.G) {}

  LiftedObjects run() {
    for (const LinkedObject &File : Link.Objects) {
      bool IsSwift = swift::containsSwift(File.Elf);
      addNodes(Units.emplace_back(Unit{
          File, File.Elf, IsSwift,
          File.IsRuntime ? swift::isMadeBySwiftc(File.Elf)
                         : IsSwift || File.IsGenerated,
          Atoms(File.Elf, File.IsPatchable ? IsSwift || File.IsRuntime
                                           : IsSwift && (File.IsRoot ||
                                                         File.IsGenerated))}));
    }
    Swift.emplace(Link, Units, Where, Out);
    for (const Unit &U : Units)
      if (!icuTableOf(U) || Out.Icu)
        addRules(U);
      else
        addIcuRules(Link, U, Units, Where, Out);
    for (const auto &[Name, Why] : Link.Roots)
      if (Place Defined = Where.symbol(Name))
        Roots.emplace_back(Defined.Of->Node, Why);
    // The order of a hash table must not decide which reason is given.
    sort(Roots);
    for (auto &[Node, Why] : Roots)
      Swift->addRoot(Node, Why);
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

  /// The graph adds a number to a name that is taken.
  bool isNamed(NodeId Id, StringRef Name) const {
    StringRef Rest = G[Id].Name;
    return Rest.consume_front(Name) &&
           (Rest.empty() || (Rest.consume_front(".") && all_of(Rest, isDigit)));
  }

  void addNodes(Unit &U) {
    StringRef WhyWhole;
    for (const Section &S : U.O.sections())
      if (U.O.nameOf(S) == WholeCodeNote)
        WhyWhole = U.O.contentsOf(S);
    for (Atom &A : U.Contents.all()) {
      A.Node = G.add(isCode(U.O.sections()[A.Section]) ? NodeKind::Function
                                                       : NodeKind::Data,
                     nameOf(U, A, WhyWhole), A.End - A.Start);
      if (U.File.IsGenerated)
        Out.Generated.push_back(A.Node);
    }
    for (auto [Index, S] : enumerate(U.O.symbols())) {
      Place At = Places::of(U, Index);
      if (NamesEverySymbol && At && S.getType() != ELF::STT_SECTION &&
          !U.O.machine().isMark(U.O.nameOf(S)) &&
          !isNamed(At.Of->Node, U.O.nameOf(S)))
        G.addCondition(G.add(G[At.Of->Node].Kind, U.O.nameOf(S)),
                       {At.Of->Node});
      if (!At || S.getBinding() == ELF::STB_LOCAL)
        continue;
      // Which of several definitions prevails is lld's business.
      if (Place First = Where.define(U.O.nameOf(S), At); First.Of != At.Of)
        G.addUse(First.Of->Node, At.Of->Node);
      if (U.File.Exported != Cause::None &&
          S.getVisibility() != ELF::STV_HIDDEN)
        Roots.emplace_back(At.Of->Node, Cause{U.File.Exported});
      // LTO has made local what nothing else can see.
      if (U.File.IsGenerated && S.getVisibility() != ELF::STV_HIDDEN)
        Roots.emplace_back(At.Of->Node, Cause{Cause::Generated});
    }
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
          if (Place Record = Where.targetOf(U, R, /*IsInCode=*/false))
            Swift->addRecord(Record, R);
        continue;
      }
      addRelocations(U, Index, Referenced);
      if (S.sh_flags & ELF::SHF_LINK_ORDER && S.sh_link < U.O.sections().size())
        for (const Atom &Owner : U.Contents.of(S.sh_link))
          for (const Atom &A : U.Contents.of(Index))
            G.addUse(Owner.Node, A.Node);
      joinAll(map_to_vector(U.Contents.maybeMerged(Index),
                            [](const Atom &A) { return A.Node; }));
      if (!U.IsSwift)
        joinPrivateData(U.Contents.of(Index));
      else if (U.Contents.of(Index).size() > 1 &&
               Name != swift::section::TypeNames)
        forEachHiddenPointer(U, Index, Where, [&](Place Field, Place Target) {
          Swift->referFrom(Field, Target);
          Referenced.insert(Target.Of);
        });
      if (Name == swift::section::TypeNames)
        Swift->addNames(U, Index);
      bool IsFromSource = U.File.IsRoot || U.File.IsGenerated;
      if (U.File.IsRoot || isAlwaysKept(S, Name) ||
          swift::isNamedByUser(Name) ||
          (U.File.IsGenerated &&
           swift::holdsRecords(swift::classifySection(Name))))
        for (const Atom &A : U.Contents.of(Index))
          if (!IsFromSource || !A.isCell())
            Roots.emplace_back(
                A.Node, IsFromSource ? Cause{Cause::Generated}
                                     : Cause{Cause::RetainedBy, U.File.Name});
    }

    // What nothing points at can only be reached from its neighbours.
    for (unsigned Index : seq(U.O.sections().size())) {
      DenseSet<const Atom *> Pointing;
      ArrayRef<Atom> Row = U.Contents.of(Index);
      if (Row.size() < 2)
        continue;
      for (const Relocation &R : U.O.relocationsOf(Index))
        Pointing.insert(U.Contents.at(Index, R.r_offset));
      for (const Atom &A : Row)
        if (A.isUnknown() && Pointing.contains(&A) && !Referenced.contains(&A))
          for (const Atom *Neighbour : {&A - 1, &A + 1})
            if (Neighbour >= Row.begin() && Neighbour < Row.end())
              G.addUse(Neighbour->Node, A.Node);
    }
    if (U.File.IsRuntime)
      Swift->addLiteralLookups(U);
  }

  /// A reference to private C data may land anywhere in its section. So that
  /// data lives as a whole, and with each other atom that such a reference
  /// hits.
  void joinPrivateData(ArrayRef<Atom> Row) {
    const Atom *First = find_if(Row, std::mem_fn(&Atom::isUnknown));
    for (const Atom &A : Row)
      if (First != Row.end() && &A != First && A.isUnknown()) {
        G.addUse(First->Node, A.Node);
        G.addUse(A.Node, First->Node);
      }
  }

  void addRelocations(const Unit &U, unsigned Index,
                      DenseSet<const Atom *> &Referenced) {
    const Section &S = U.O.sections()[Index];
    bool IsRecord = swift::holdsRecords(swift::classifySection(U.O.nameOf(S)));
    for (const Relocation &R : U.O.relocationsOf(Index)) {
      const Atom &User = *U.Contents.at(Index, R.r_offset);
      Place Target = Where.targetOf(U, R, isCode(S));
      Place Field{&U, &User, static_cast<int64_t>(R.r_offset - User.Start)};
      if (Target && Swift->claims(Field, R, Target))
        continue;
      if (U.File.IsPatchable && U.Contents.of(Index).size() > 1)
        Out.Optionals.push_back({&R, User.Node});
      if (!Target)
        continue;
      if (IsRecord)
        G.addUse(User.Node, Target.Of->Node);
      else
        Swift->referFrom(Field, Target);
      Referenced.insert(Target.Of);
      if (U.O.symbols()[symbolOf(R)].getType() == ELF::STT_SECTION)
        addOtherReadings(Field, R, Target);
    }
  }

  /// A relocation against a section does not say which atom it means.
  void addOtherReadings(Place Field, const Relocation &R, Place Target) {
    const Unit &U = *Field.In;
    const Atom &Hit = *Target.Of;
    ArrayRef<Atom> Row = U.Contents.of(Hit.Section);
    if (!U.IsSwift) {
      const Atom *Private = find_if(Row, std::mem_fn(&Atom::isUnknown));
      if (Private != Row.end() && !Hit.isUnknown() &&
          (Hit.Is != Atom::JumpTable || Target.Offset))
        G.addUse(Field.Of->Node, Private->Node);
    } else if (!isCode(Field.section())) {
      if (auto InTable =
              U.Contents.offsetInTable(Field.Of->Section, R.r_offset))
        Swift->refer(Field.Of->Node,
                     Places::of(U, symbolOf(R), addendOf(R) - *InTable));
    } else if (&Hit + 1 != Row.end()) {
      // A constant may follow the distance in the instruction, or the code may
      // mean to index from before its target.
      const Atom &Next = (&Hit)[1];
      if (Hit.Start + Target.Offset + FieldSize >= Hit.End ||
          (Target.Offset && Hit.Name.empty() && Next.isUnknown()))
        Swift->refer(Field.Of->Node, {&U, &Next});
    }
  }

  /// An entry lives with its function. lld keeps the routines and tables that
  /// handle exceptions, unless a group or a link ties them to their function.
  void addUnwindEntries(const Unit &U, unsigned Index) {
    for (const Relocation &R : U.O.relocationsOf(Index))
      if (Place Target = Where.targetOf(U, R, /*IsInCode=*/false);
          Target && (U.O.symbols()[symbolOf(R)].getBinding() != ELF::STB_LOCAL
                         ? !isCode(Target.section()) || Target.In != &U
                         : !(Target.section().sh_flags &
                             (ELF::SHF_EXECINSTR | ELF::SHF_GROUP |
                              ELF::SHF_LINK_ORDER))))
        Roots.emplace_back(Target.Of->Node, Cause{Cause::HandlesExceptions});
  }

  /// lld keeps the sections of a group together.
  void addGroup(const Unit &U, StringRef Members) {
    SmallVector<NodeId> Nodes;
    for (size_t At = FieldSize; At + FieldSize <= Members.size();
         At += FieldSize)
      if (uint32_t Index = support::endian::read32le(Members.data() + At);
          Index < U.O.sections().size())
        for (const Atom &A : U.Contents.of(Index))
          Nodes.push_back(A.Node);
    joinAll(Nodes);
  }

  void joinAll(ArrayRef<NodeId> Nodes) {
    for (auto [Position, Node] : enumerate(Nodes))
      G.addUse(Node, Nodes[(Position + 1) % Nodes.size()]);
  }

  const Linked &Link;
  bool NamesEverySymbol;
  LiftedObjects Out;
  CausedGraph &G;
  std::deque<Unit> Units;
  Places Where;
  std::optional<SwiftRules> Swift;
  std::vector<std::pair<NodeId, Cause>> Roots;
};

} // namespace

LiftedObjects native::liftNative(const Linked &Link, bool NamesEverySymbol) {
  return Lifter(Link, NamesEverySymbol).run();
}
