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
// then every record lives.

#include "lift/native/SwiftRules.h"
#include "abi/swift/Layout.h"
#include "abi/swift/MangledName.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;
namespace layout = swift::layout;

static constexpr StringLiteral TypeByName = "$ss11_typeByNameyypXpSgSSF";

static constexpr StringLiteral TypeFinder =
    "swift_stdlib_getTypeByMangledNameUntrusted";

static bool isTableOfStandardTypes(StringRef Name) {
  return Name.contains("descriptorFromStandardMangling") ||
         Name.contains("setupStandardConcurrencyDescriptorsvE");
}

static bool hasUnknownFlags(Place Descriptor) {
  const Atom &A = *Descriptor.Part;
  if (A.is("Mc"))
    return Descriptor.wordAt(layout::conformance::Flags) &
           layout::conformance::UnassignedFlags;
  return (A.is("Mn") && Descriptor.wordAt(0) & layout::type::UnassignedFlags) ||
         (A.is("Mp") && Descriptor.wordAt(0) & layout::protocol::UnknownFlags);
}

SwiftRules::SwiftRules(const Linked &Link, Places &Where, LiftedObjects &Out)
    : Where(Where), Out(Out), G(Out.G),
      Lookup(G.add(NodeKind::Fact, "types are looked up by name")) {
  if (!Link.LooksUpTypes.empty())
    G.addRoot(Lookup, Link.LooksUpTypes);
}

void SwiftRules::note(const Unit &U, const Atom &A) {
  if (A.is("Mp"))
    AskedFor[A.Node] = G.add(NodeKind::Fact, A.Name + " may be asked for");
  if (A.is("Mp") || A.is("Mn"))
    Descriptors.push_back({&U, &A});
}

void SwiftRules::addRoot(NodeId Node, const std::string &Why) {
  G.addRoot(Node, Why);
  if (std::optional<NodeId> Asked = askedIfUsed(Node))
    G.addUse(Node, *Asked);
}

bool SwiftRules::claims(Place Field, const Relocation &R, Place Target) {
  const Atom &User = *Field.Part;
  if (Field.In->File.IsRuntime && isTableOfStandardTypes(User.Name) &&
      (Target.Part->is("Mn") || Target.Part->is("Mp"))) {
    refer(Lookup, Target);
    Out.Optionals.push_back({&R, Target.Part->Node});
    return true;
  }
  // Only debuggers read what a closure captures.
  if (User.Is == Atom::ContextMetadata && Field.Offset) {
    Out.Optionals.push_back({&R, Target.Part->Node});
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
  return Meant && Meant.Offset < FieldSize ? askedIfUsed(Meant.Part->Node)
                                           : std::nullopt;
}

void SwiftRules::refer(NodeId User, Place Target) {
  if (!Target)
    return;
  G.addUse(User, Target.Part->Node);
  if (std::optional<NodeId> Asked = askedBy(Target))
    G.addUse(User, *Asked);
}

void SwiftRules::referFrom(Place Field, Place Target) {
  const Atom &User = *Field.Part;
  if (!User.isCell() && !User.is("Mp") && !User.is("Mc"))
    return refer(User.Node, Target);
  G.addUse(User.Node, Target.Part->Node);
  // A conformance's conditions are checked only when it is searched for.
  std::optional<NodeId> Condition = askedBy(Target);
  if (!User.is("Mc") || Field.Offset == 0 || !Condition)
    return;
  if (std::optional<NodeId> Own = askedBy(Where.fieldOf(Field, 0)))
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
  bool IsAccessor = Target.Part->is("Mb");
  if (!Field.Part->is("Mn") || !(IsAccessor || Target.Part->is("Mf")) ||
      !(Field.wordAt(0) & layout::context::IsGeneric))
    return false;
  const Relocation *Shortest = nullptr;
  Place Kept;
  for (const Relocation &Other :
       Field.In->O.relocationsOf(Field.Part->Section)) {
    if (Other.r_offset < Field.Part->Start || Other.r_offset >= Field.Part->End)
      continue;
    Place Each = Where.targetOf(*Field.In, Other, /*IsInCode=*/false);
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
  if (!Shortest)
    return false;
  Out.Optionals.push_back({&R, Field.Part->Node});
  if (Shortest == &R)
    refer(Field.Part->Node, Target);
  else
    Out.Repeats.push_back({&R, Target.Part->Node, Shortest});
  return true;
}

void SwiftRules::addSpelledTypes(NodeId User, StringRef Text) {
  for (StringRef Spelled : swift::spelledDeclarations(Text))
    for (const Atom *Descriptor : descriptorsNamed(Spelled))
      refer(User, {nullptr, Descriptor});
}

/// A symbol may abbreviate words, so this goes by the name in the descriptor.
ArrayRef<const Atom *> SwiftRules::descriptorsNamed(StringRef Identifier) {
  for (Place Descriptor : std::exchange(Descriptors, {})) {
    Place Name = Where.relativeAt(Descriptor, layout::context::Name);
    StringRef Text = Name ? Name.In->O.contentsOf(Name.section())
                                .substr(Name.Part->Start + Name.Offset)
                          : "";
    ByIdentifier[Text.split('\0').first].push_back(Descriptor.Part);
  }
  return ByIdentifier[Identifier];
}

void SwiftRules::addNames(const Unit &U, unsigned Index) {
  StringRef Bytes = U.O.contentsOf(U.O.sections()[Index]);
  for (const Atom &A : U.Parts.of(Index)) {
    // A reference is zero until it is relocated, and so reads as no letter.
    StringRef Text = Bytes.slice(A.Start, A.End);
    for (const std::string &Stem : swift::abbreviationsIn(Text))
      for (StringRef Suffix : {"Mn", "Mp"})
        refer(A.Node, Where.symbol((Stem + Suffix).str()));
    addSpelledTypes(A.Node, Text);
  }
}

/// The runtime libraries look a few types up by names that are literals in
/// them, either mangled or as `Module.Type`.
void SwiftRules::addLiteralLookups(const Unit &U) {
  Place Finder = Where.symbol(TypeFinder);
  if (!Finder || none_of(U.O.symbols(), [&](const Symbol &S) {
        return S.isUndefined() &&
               (U.O.nameOf(S) == TypeByName || U.O.nameOf(S) == TypeFinder);
      }))
    return;
  for (const Section &S : U.O.sections()) {
    if (!isLoaded(S) || !(S.sh_flags & ELF::SHF_STRINGS))
      continue;
    addSpelledTypes(Finder.Part->Node, U.O.contentsOf(S));
    for (StringRef Literal : split(U.O.contentsOf(S), '\0')) {
      // The module may be added at run time. It is never the standard library,
      // whose types every other one can refer to.
      auto [Module, Name] = Literal.split('.');
      std::string Prefix =
          Module.empty() ? "" : ("$s" + Twine(Module.size()) + Module).str();
      if (!Name.empty())
        for (const Atom *Descriptor : descriptorsNamed(Name))
          if (Descriptor->Name.starts_with(Prefix))
            refer(Finder.Part->Node, {nullptr, Descriptor});
    }
  }
}

void SwiftRules::addRecord(Place Record, const Relocation &Keeper) {
  NodeId Node = Record.Part->Node;
  Out.Optionals.push_back({&Keeper, Node});
  G.addUse(Lookup, Node);
  Place Subject = Where.throughCell(Where.pointerAt(Record));
  bool IsConformance =
      swift::classifySection(Record.In->O.nameOf(Record.section())) ==
      swift::Section::ConformanceRecords;
  // A flag may stand for more fields, or for another way to find things.
  if (Subject && hasUnknownFlags(Subject))
    G.addRoot(
        Lookup,
        (Subject.Part->Name + " has a flag that xlto does not know").str());
  if (!Subject || Record.Part->End != FieldSize || Subject.Part->Name.empty() ||
      (IsConformance && !Subject.Part->is("Mc"))) {
    G.addRoot(Node, "a Swift runtime record that xlto does not understand");
    return;
  }
  G.addCondition(Node, {Subject.Part->Node});
  if (!IsConformance)
    return;

  // What is out of sight, or has a copy in each module, may always be in use.
  Condition Needs;
  if (std::optional<NodeId> Asked = askedBy(Where.fieldOf(Subject, 0)))
    Needs.push_back(*Asked);
  if (Place Type = Where.fieldOf(Subject, layout::conformance::Type);
      Type && Type.Part->is("Mn") && Type.wordAt(0) & layout::context::IsUnique)
    Needs.push_back(Type.Part->Node);
  if (Needs.empty())
    G.addRoot(Node, "the Swift runtime can find it");
  else
    G.addCondition(Node, std::move(Needs));
}
