// A conformance record lives if its type lives and its protocol is asked for,
// or if its descriptor is in use. Any reference to the start of a protocol's
// descriptor asks for it, except a conformance's own, and those by which one
// protocol inherits another. Other records live with their descriptors.
//
//   protocol P {}            "$s..PMp may be asked for" is a fact
//   struct S: P {}           its record needs that fact and $s..SVMn,
//   func f() -> P { S() }    or else the conformance, as here
//   func g(_ x: Any) -> Bool { x is P }    asks for P, once g lives
//
// A mangled name refers to a standard type by a letter, which the runtime finds
// in a table. So the names are the references, and the table is not.
//
// Soundness: the runtime searches the records with a type's metadata and a
// protocol's descriptor in hand, and can get those only from a reference or
// from a name. Names are in the objects, unless the program looks types up, and
// then every record lives.

#include "lift/native/SwiftRules.h"
#include "abi/swift/MangledName.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;
namespace suffix = swift::suffix;

static Place startOf(Address At) {
  return At.Offset ? Place{} : Places::placeOf(At);
}

swift::ContextDescriptor SwiftRules::contextOf(Place Inside) {
  return swift::decodeContext(Where.addressOf({Inside.In, Inside.Of}))
      .value_or(swift::ContextDescriptor{});
}

std::pair<Place, Place> SwiftRules::typeAndProtocolOf(Place Conformance) {
  auto [Type, Proto] = swift::decodeTypeAndProtocol(
      Where.addressOf({Conformance.In, Conformance.Of}));
  return {startOf(Type), startOf(Proto)};
}

SwiftRules::SwiftRules(const Linked &Link, const std::deque<Unit> &Units,
                       Places &Where, LiftedObjects &Out)
    : Where(Where), Tables(Link, Units, Where, Out),
      Libraries(Link, Units, Where, Out), Out(Out), G(Out.G),
      Lookup(G.addFact({Cause::TypeLookup})) {
  if (!Link.LooksUpTypes.empty())
    G.addRoot(Lookup, Link.LooksUpTypes);
  for (const Unit &U : Units)
    for (const Atom &A : U.Contents.all()) {
      if (A.is(suffix::ProtocolDescriptor))
        AskedFor[A.Node] = G.add(NodeKind::Fact, A.Name + " may be asked for");
      if (A.is(suffix::ProtocolDescriptor) || A.is(suffix::TypeDescriptor))
        Descriptors.push_back({&U, &A});
    }
  addSlotCalls(Link, Units, Where, Tables, G);
}

void SwiftRules::addRoot(NodeId Node, const Cause &Why) {
  G.addRoot(Node, Why);
  if (std::optional<NodeId> Asked = askedIfUsed(Node))
    G.addUse(Node, *Asked);
}

bool SwiftRules::claims(Place Field, const Relocation &R, Place Target) {
  const Atom &User = *Field.Of;
  if (Tables.claims(Field, R, Target))
    return true;
  if (!Field.In->File.IsPatchable)
    return false;
  if (Libraries.claims(Field, R, Target))
    return true;
  if (Field.In->File.IsRuntime &&
      swift::hasTrait(swift::Trait::ListsStandardTypes, User.Name) &&
      (Target.Of->is(suffix::TypeDescriptor) ||
       Target.Of->is(suffix::ProtocolDescriptor))) {
    refer(Lookup, Target);
    Out.Optionals.push_back({&R, Target.Of->Node});
    return true;
  }
  // Only debuggers read what a closure captures.
  if (User.Is == Atom::ContextMetadata && Field.Offset) {
    Out.Optionals.push_back({&R, Target.Of->Node});
    Out.Optionals.push_back({&R, User.Node});
    return true;
  }
  return addPrespecialization(Field, R, Target);
}

std::optional<NodeId> SwiftRules::askedIfUsed(NodeId Protocol) const {
  auto Entry = AskedFor.find(Protocol);
  return Entry == AskedFor.end() ? std::nullopt : std::optional(Entry->second);
}

std::optional<NodeId> SwiftRules::askedBy(Place Target) {
  // The inside of a protocol's descriptor names a requirement.
  Place Meant = Where.throughCell(Target);
  return Meant && Meant.Offset < FieldSize ? askedIfUsed(Meant.Of->Node)
                                           : std::nullopt;
}

void SwiftRules::refer(NodeId User, Place Target) {
  if (!Target)
    return;
  G.addUse(User, Target.Of->Node);
  if (std::optional<NodeId> Asked = askedBy(Target))
    G.addUse(User, *Asked);
}

void SwiftRules::referFrom(Place Field, Place Target) {
  const Atom &User = *Field.Of;
  if (!User.isCell()) {
    Place Meant = Where.throughCell(Target);
    Tables.noteReference(Field, Meant);
    Libraries.noteReference(Field, Meant);
  }
  if (!User.isCell() && !User.is(suffix::ProtocolDescriptor) &&
      !User.is(suffix::ConformanceDescriptor))
    return refer(User.Node, Target);
  G.addUse(User.Node, Target.Of->Node);
  // A conformance's conditions are checked only when it is searched for.
  std::optional<NodeId> Condition = askedBy(Target);
  if (!User.is(suffix::ConformanceDescriptor) || Field.Offset == 0 ||
      !Condition)
    return;
  if (std::optional<NodeId> Own = askedBy(typeAndProtocolOf(Field).second))
    G.addCondition(*Condition, {User.Node, *Own});
  else
    G.addUse(User.Node, *Condition);
}

/// A generic type lists the metadata that was made for it ahead of time, so
/// that the runtime does not make it again. One that nothing else uses may as
/// well be made again, and its entry repeats another. Returns whether the
/// relocation is such an entry.
bool SwiftRules::addPrespecialization(Place Field, const Relocation &R,
                                      Place Target) {
  bool IsAccessor = Target.Of->is(suffix::PrespecializedAccessor);
  if (!Field.Of->is(suffix::TypeDescriptor) ||
      !(IsAccessor || Target.Of->is(suffix::FullMetadata)) ||
      !contextOf(Field).IsGeneric)
    return false;
  const Relocation *Shortest = nullptr;
  Place Kept;
  for (const Relocation &Other : Field.In->O.relocationsOf(Field.Of->Section)) {
    if (Other.r_offset < Field.Of->Start || Other.r_offset >= Field.Of->End)
      continue;
    Place Each = Where.targetOf(*Field.In, Other, /*IsInCode=*/false);
    if (!Each)
      continue;
    // A class is registered by its accessor.
    if (IsAccessor && Each.Of->is(suffix::FullMetadata) &&
        Each.Of->Name.drop_back() == Target.Of->Name.drop_back())
      G.addUse(Each.Of->Node, Target.Of->Node);
    if (Each.Of->is(IsAccessor ? suffix::PrespecializedAccessor
                               : suffix::FullMetadata) &&
        (!Kept || Each.Of->Name.size() < Kept.Of->Name.size())) {
      Kept = Each;
      Shortest = &Other;
    }
  }
  if (!Shortest)
    return false;
  Out.Optionals.push_back({&R, Field.Of->Node});
  if (Shortest == &R)
    refer(Field.Of->Node, Target);
  else
    Out.Substitutes.push_back(
        {&R, Target.Of->Node, symbolOf(*Shortest), Shortest->r_addend});
  return true;
}

/// A symbol may abbreviate words, so this goes by the name in the descriptor.
ArrayRef<Place> SwiftRules::descriptorsNamed(StringRef Identifier) {
  for (Place Descriptor : std::exchange(Descriptors, {}))
    ByIdentifier[readString(
                     readRelativePointer(contextOf(Descriptor).NameField))
                     .value_or("")]
        .push_back(Descriptor);
  return ByIdentifier[Identifier];
}

void SwiftRules::addNames(const Unit &U, unsigned Index) {
  StringRef Bytes = U.O.contentsOf(U.O.sections()[Index]);
  for (const Atom &A : U.Contents.of(Index)) {
    // A reference is zero until it is relocated, and so reads as no letter.
    StringRef Text = Bytes.slice(A.Start, A.End);
    for (const std::string &Stem : swift::abbreviationsIn(Text))
      for (StringRef Suffix :
           {suffix::TypeDescriptor, suffix::ProtocolDescriptor})
        refer(A.Node, Where.symbol((Stem + Suffix).str()));
    for (StringRef Spelled : swift::spelledDeclarations(Text))
      for (Place Descriptor : descriptorsNamed(Spelled))
        refer(A.Node, Descriptor);
  }
}

/// The runtime libraries look a few types up by names that are literals in
/// them, either mangled or as `Module.Type`.
void SwiftRules::addLiteralLookups(const Unit &U) {
  Place Finder = Where.symbol(swift::symbol::TypeFinder);
  if (!Finder || none_of(U.O.symbols(), [&](const Symbol &S) {
        return S.isUndefined() && (U.O.nameOf(S) == swift::symbol::TypeByName ||
                                   U.O.nameOf(S) == swift::symbol::TypeFinder);
      }))
    return;
  for (auto [Index, S] : enumerate(U.O.sections())) {
    if (!isLoaded(S) || !(S.sh_flags & ELF::SHF_STRINGS) ||
        U.O.nameOf(S) == swift::section::Strings)
      continue;
    auto Find = [&](Place Descriptor) {
      Condition When{Finder.Of->Node, U.Contents.of(Index).front().Node};
      if (std::optional<NodeId> Also = Libraries.neededToFind(Descriptor, U))
        When.push_back(*Also);
      G.addCondition(Descriptor.Of->Node, When);
      if (std::optional<NodeId> Asked = askedBy(Descriptor))
        G.addCondition(*Asked, When);
    };
    for (StringRef Spelled : swift::spelledDeclarations(U.O.contentsOf(S)))
      for_each(descriptorsNamed(Spelled), Find);
    for (StringRef Literal : split(U.O.contentsOf(S), '\0')) {
      // The module may be added at run time. It is never the standard library,
      // whose types every other one can refer to.
      auto [Module, Name] = Literal.split('.');
      std::string Prefix =
          Module.empty()
              ? ""
              : (swift::ManglingPrefix + Twine(Module.size()) + Module).str();
      if (!Name.empty())
        for (Place Descriptor : descriptorsNamed(Name))
          if (Descriptor.Of->Name.starts_with(Prefix))
            Find(Descriptor);
    }
  }
}

void SwiftRules::addRecord(Place Record, const Relocation &Keeper) {
  NodeId Node = Record.Of->Node;
  Out.Optionals.push_back({&Keeper, Node});
  G.addUse(Lookup, Node);
  Place Subject =
      Places::placeOf(swift::readIndirectable(Where.addressOf(Record)));
  bool IsConformance =
      swift::classifySection(Record.In->O.nameOf(Record.section())) ==
      swift::Section::ConformanceRecords;
  // A flag may stand for more fields, or for another way to find things.
  if (Subject && swift::isDescriptor(Subject.Of->Name) &&
      swift::hasUnassignedFlags(Where.addressOf({Subject.In, Subject.Of}),
                                Subject.Of->is(suffix::ConformanceDescriptor)))
    G.addRoot(Lookup,
              (Subject.Of->Name + " has a flag that xlto does not know").str());
  if (!Subject || Record.Of->End != FieldSize || Subject.Of->Name.empty() ||
      (IsConformance && !Subject.Of->is(suffix::ConformanceDescriptor))) {
    G.addRoot(Node, "a Swift runtime record that xlto does not understand");
    return;
  }
  G.addCondition(Node, {Subject.Of->Node});
  if (!IsConformance)
    return;

  // What is out of sight, or has a copy in each module, may always be in use.
  Condition Needs;
  auto [Type, Proto] = typeAndProtocolOf(Subject);
  if (std::optional<NodeId> Asked = askedBy(Proto))
    Needs.push_back(*Asked);
  if (Type && Type.Of->is(suffix::TypeDescriptor) && contextOf(Type).IsUnique)
    Needs.push_back(Type.Of->Node);
  if (std::optional<NodeId> Also = Libraries.neededToFind(Subject, Proto))
    Needs.push_back(*Also);
  if (Needs.empty())
    G.addRoot(Node, "the Swift runtime can find it");
  else
    G.addCondition(Node, std::move(Needs));
}
