// Even a dead reference takes Foundation from its archive. It then does three
// things unasked, and each lives only if live code could tell:
//
//  - Its constructors set it up. They need some use of their library.
//  - It replaces a few dynamic functions. Each needs the function.
//  - It has casts bridge values to its classes. That needs Swift code that
//    mentions `AnyObject` or bridges by hand, or some of Foundation's own.
//
//   func unused() { _ = DateFormatter() }
//   print("a" as Any is Int)                 Foundation goes
//   print(type(of: "a" as Any as AnyObject)) it stays, and this is `NSString`
//
// Soundness: only the replaced function reads the variable that a replacement
// sets. A cast to a class, or to a protocol, gives a bridged object only if one
// of Foundation's classes fits, and then something refers to that class.

#include "lift/native/Presence.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;
using swift::Trait;

static bool isIn(const Unit &U, StringRef Library) {
  return U.File.IsRuntime && U.File.Library.starts_with(Library);
}

/// Any library may have a copy of it.
static bool isShared(Place At) {
  return At.section().sh_flags & ELF::SHF_GROUP;
}

static StringRef nameOf(Place At) {
  const Object &O = At.In->O;
  if (O.nameOf(At.section()) == swift::section::TypeNames)
    return O.contentsOf(At.section()).slice(At.Of->Start, At.Of->End);
  // A section of zeros is one atom, with the name of its first variable.
  return At.section().sh_type == ELF::SHT_NOBITS ? "" : At.Of->Name;
}

static bool callsCast(Place Code) {
  const Object &O = Code.In->O;
  return any_of(O.relocationsOf(Code.Of->Section), [&](const Relocation &R) {
    return swift::hasTrait(Trait::Casts, O.nameOf(O.symbols()[symbolOf(R)]));
  });
}

static bool mayBridge(Place Field, Place Target) {
  StringRef Name = nameOf(Target);
  bool Mentions = !isCode(Target.section()) && swift::mayMentionAnyObject(Name);
  bool Bridges = isIn(*Target.In, swift::library::Core) &&
                 swift::hasTrait(Trait::Bridges, Name);
  if (!isIn(*Field.In, swift::library::Core))
    return Mentions || Bridges;
  // The standard library keeps objects in arrays too, and its own bridging runs
  // only for one of these.
  return isCode(Field.section()) &&
         (Bridges || (Mentions && callsCast(Field))) &&
         !swift::hasTrait(Trait::Bridges, Field.Of->Name);
}

Presence::Presence(const Linked &Link, const std::deque<Unit> &Units,
                   Places &Where, LiftedObjects &Out)
    : Where(Where), Out(Out), G(Out.G),
      Bridges(G.add(NodeKind::Fact, "values are bridged to objects")) {
  for (const Unit &U : Units) {
    if (isIn(U, swift::library::Foundation))
      for (const Atom &A : U.Contents.all())
        if (swift::hasTrait(Trait::IsOfFoundation, nameOf({&U, &A})))
          G.addUse(A.Node, Bridges);
    for (auto [Index, S] : enumerate(U.O.sections()))
      if (U.File.IsPatchable && U.O.nameOf(S) == swift::section::Replacements)
        addReplacements(U, Index);
    if (std::optional<NodeId> IsUsed = useOf(U);
        IsUsed && U.File.Exported != Cause::None)
      G.addRoot(*IsUsed, Cause{U.File.Exported});
  }
  std::set<std::pair<NodeId, Cause>> Roots;
  for (const auto &[Name, Why] : Link.Roots)
    if (Place Defined = Where.symbol(Name); Defined && !isShared(Defined))
      if (std::optional<NodeId> IsUsed = useOf(*Defined.In))
        Roots.emplace(*IsUsed, Why);
  for (const auto &[Fact, Why] : Roots)
    G.addRoot(Fact, Why);
  for (const std::string &Why : {Link.LooksUpTypes, Link.CallsAnySlot})
    if (!Why.empty())
      G.addRoot(Bridges, Why);
}

std::optional<NodeId> Presence::useOf(const Unit &U) {
  if (!isIn(U, swift::library::CoreFoundation) &&
      !isIn(U, swift::library::Dispatch))
    return std::nullopt;
  auto [Entry, IsNew] = Used.try_emplace(U.File.Library);
  if (IsNew)
    Entry->second = G.add(NodeKind::Fact, U.File.Library + " is used");
  return Entry->second;
}

void Presence::addReplacements(const Unit &U, unsigned Section) {
  Address List = Where.addressOf({&U, U.Contents.at(Section, 0)});
  for (const swift::Replacement &Each : swift::decodeReplacements(List)) {
    Place Variable = Places::placeOf(Each.Variable);
    if (!Variable)
      continue;
    for (Address Field : {Each.KeyField, Each.FunctionField, Each.LinkField})
      Replaced[{Places::placeOf(Field).Of, Field.Offset}] = Variable.Of->Node;
  }
}

bool Presence::claims(Place Field, const Relocation &R, Place Target) {
  const Unit &U = *Field.In;
  std::optional<NodeId> Needed;
  if (auto Found = Replaced.find({Field.Of, Field.Offset});
      Found != Replaced.end()) {
    // The runtime skips a replacement that has no key.
    Needed = Found->second;
    Out.Optionals.push_back({&R, *Needed});
    Out.Optionals.push_back({&R, Field.Of->Node});
  } else if (Field.section().sh_type == ELF::SHT_INIT_ARRAY && useOf(U)) {
    const Symbol *Idle = find_if(U.O.symbols(), [&](const Symbol &S) {
      return U.O.nameOf(S) == IdleFunction;
    });
    if (Idle == U.O.symbols().end())
      return false;
    Needed = useOf(U);
    Out.Substitutes.push_back(
        {&R, *Needed, static_cast<uint32_t>(Idle - U.O.symbols().begin())});
  }
  if (Needed)
    G.addCondition(Target.Of->Node, {Field.Of->Node, *Needed});
  return Needed.has_value();
}

void Presence::noteReference(Place Field, Place Target) {
  const Unit &From = *Field.In;
  if (!Target)
    return;
  if (From.File.Library != Target.In->File.Library && !isShared(Target)) {
    if (std::optional<NodeId> IsUsed = useOf(*Target.In))
      G.addUse(Field.Of->Node, *IsUsed);
    // A conformance of one of its classes needs no other reference.
    if (!From.File.IsRuntime && isIn(*Target.In, swift::library::Foundation) &&
        Field.Of->is(swift::suffix::ConformanceDescriptor))
      G.addRoot(Bridges, Cause{Cause::UsedByFile, From.File.Name});
  }

  if (From.Dispatches && mayBridge(Field, Target))
    G.addUse(Field.Of->Node, Bridges);
}

std::optional<NodeId> Presence::neededToFind(Place Conformance,
                                             Place Protocol) const {
  return Protocol && isIn(*Conformance.In, swift::library::Foundation) &&
                 Protocol.Of->Name == swift::symbol::Bridgeable
             ? std::optional(Bridges)
             : std::nullopt;
}

std::optional<NodeId> Presence::neededToFind(Place Type,
                                             const Unit &Finder) const {
  return isIn(*Type.In, swift::library::Foundation) &&
                 isIn(Finder, swift::library::Core)
             ? std::optional(Bridges)
             : std::nullopt;
}
