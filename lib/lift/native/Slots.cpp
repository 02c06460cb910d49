// Each requirement and each method has a selector. Its slots are the words of
// witness tables and metadata, and the entries of descriptors that the runtime
// builds those from. A dead slot loses its relocation, and holds null.
//
//   protocol P { func f(); func g() }
//   extension P { func g() {} }      needs "P slot 2" to be called, and a live
//   struct S: P { func f() {} }      conformance that has no witness for it
//   func use(_ x: P) { x.f() }       SlotCalls.cpp finds "P slot 1" here
//
// Soundness: the runtime only copies slots that hold functions, and takes a
// null one for a missing witness. It calls those of a protocol that its C++
// names. All else that a table holds stays a plain reference, as does a table
// that cannot be read. Code that is not in view may call any slot.

#include "lift/native/Slots.h"
#include "abi/swift/Layout.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;
namespace suffix = swift::suffix;
using Requirement = swift::ProtocolDescriptor::Entry;

Slots::Slots(const Linked &Link, const std::deque<Unit> &Units, Places &Where,
             LiftedObjects &Out)
    : Where(Where), Out(Out), G(Out.G),
      AnySlot(G.addFact({Cause::UnknownCode, "Swift"})),
      AnyDefault(G.add(NodeKind::Fact, "a conformance is not in view")) {
  G.addUse(AnySlot, AnyDefault);
  for (const std::string &Why : {Link.LooksUpTypes, Link.CallsAnySlot})
    if (!Why.empty())
      G.addRoot(AnySlot, Why);
  for (const Unit &U : Units) {
    // What swiftc exports by itself, only a lookup can find.
    if (U.IsSwift && U.File.Exported != Cause::None &&
        U.File.Exported != Cause::ExportedBySwiftc)
      G.addRoot(AnySlot, Cause{U.File.Exported});
    if (U.IsSwift && U.File.IsPatchable && !U.File.IsRoot)
      noteDeclarations(U);
  }
  std::set<Cause> Named;
  for (const auto &[Name, Why] : Link.Roots)
    if (swift::isMangled(Name) && Why.Is != Cause::UsedByRuntime &&
        Where.symbol(Name))
      Named.insert(Why);
  if (!Named.empty())
    G.addRoot(AnySlot, *Named.begin());
  for (const Unit &U : Units)
    if (U.IsSwift)
      addTables(U);
}

void Slots::noteProtocol(Place At, bool IsVisible) {
  auto Proto = swift::decodeProtocol(Where.addressOf(At));
  if (!Proto)
    return;
  Declaration &New = Declarations[At.Of] = {At.In, IsVisible};
  New.First = Proto->FirstRequirement.Offset;
  for (auto [Index, Each] : enumerate(Proto->Requirements))
    New.Members.push_back(
        {{SlotPattern::Witness, (Index + 1) * At.In->O.wordSize()},
         G.add(NodeKind::Selector, At.Of->Name + " slot " + Twine(Index + 1))});
  for (auto [Each, Own] : zip(Proto->Requirements, New.Members)) {
    G.addUse(AnySlot, Own.Selector);
    if (Each.Is != Requirement::Function) {
      G.addUse(At.Of->Node, Own.Selector);
      Own.Pattern.Offset = 0;
    }
    if (!readRelativePointer(Each.Default.FunctionField))
      continue;
    Own.IsLacked =
        G.add(NodeKind::Table, "conformances with no " + G[Own.Selector].Name);
    G.addUse(AnyDefault, *Own.IsLacked);
    Roles[{At.Of, Each.Default.FunctionField.Offset}] = {Role::Default, &Own};
  }
}

void Slots::noteClass(Place At, bool IsVisible) {
  auto Class = swift::decodeType(Where.addressOf(At));
  if (!Class || Class->Is != Class->Class || !Class->IsWhole)
    return;
  Declaration &New = Declarations[At.Of] = {At.In, IsVisible};
  New.First = Class->FirstMethod.Offset;
  New.Superclass = Places::placeOf(
      swift::firstDescriptorIn(readRelativePointer(Class->SuperclassField)));
  for (size_t Index : seq(Class->Methods.size())) {
    SlotPattern Pattern{SlotPattern::Method};
    if (Class->FirstMethodWord)
      Pattern.Offset = (*Class->FirstMethodWord + Index) * At.In->O.wordSize();
    New.Members.push_back(
        {Pattern,
         G.add(NodeKind::Selector, At.Of->Name + " method " + Twine(Index))});
    G.addUse(AnySlot, New.Members.back().Selector);
  }
}

void Slots::noteDeclarations(const Unit &U) {
  DenseSet<const Atom *> Visible;
  for (auto [Index, S] : enumerate(U.O.symbols()))
    if (S.getBinding() != ELF::STB_LOCAL &&
        (S.getVisibility() != ELF::STV_HIDDEN || !U.File.IsRuntime))
      Visible.insert(Places::of(U, Index).Of);
  for (const Atom &A : U.Contents.all())
    if (A.is(suffix::ProtocolDescriptor))
      noteProtocol({&U, &A}, Visible.contains(&A));
    else if (A.is(suffix::TypeDescriptor))
      noteClass({&U, &A}, Visible.contains(&A));
}

Slots::Member *Slots::memberAt(Place Entry) {
  auto *Owner = Declarations.find(Entry.Of);
  if (Owner == Declarations.end())
    return nullptr;
  auto Index = swift::indexOfEntry(Entry.Offset - Owner->second.First);
  return Index && *Index < Owner->second.Members.size()
             ? &Owner->second.Members[*Index]
             : nullptr;
}

void Slots::addEntry(const swift::MethodEntry &Entry, Member *Of) {
  if (!Of)
    return;
  const Atom *Holder = Places::placeOf(Entry.FunctionField).Of;
  Roles[{Holder, Entry.FunctionField.Offset}] = {Role::Slot, Of};
  if (Entry.KeyField)
    Roles[{Holder, Entry.KeyField.Offset}] = {Role::Key, Of};
}

void Slots::addConformance(Place At) {
  Address Start = Where.addressOf(At);
  auto *Proto = Declarations.find(
      Places::placeOf(swift::decodeTypeAndProtocol(Start).second).Of);
  if (Proto == Declarations.end())
    return;
  MutableArrayRef<Member> Members = Proto->second.Members;
  auto Conformance = swift::decodeConformance(Start);
  DenseSet<const Member *> Given;
  if (Conformance && Conformance->Witnesses)
    for (const swift::MethodEntry &Each : *Conformance->Witnesses) {
      Member *Of =
          memberAt(Places::placeOf(swift::readIndirectable(Each.KeyField)));
      addEntry(Each, Of);
      if (readRelativePointer(Each.FunctionField))
        Given.insert(Of);
    }
  Address Table = Conformance && !Conformance->Witnesses
                      ? readRelativePointer(Conformance->TableField)
                      : Address{};
  Place Holder = Places::placeOf(Table);
  for (auto [Index, Each] : enumerate(Members)) {
    Address Word =
        Table + static_cast<int64_t>(Index + 1) * At.In->O.wordSize();
    if (Holder && !Holder.Offset && !Holder.Of->isUnknown() &&
        Holder.Of->Start + Word.Offset < Holder.Of->End && readPointer(Word)) {
      Roles[{Holder.Of, Word.Offset}] = {Role::Slot, &Each};
      Given.insert(&Each);
    }
    if (Each.IsLacked && !Given.contains(&Each) &&
        (!Conformance || Conformance->IsInstantiated))
      G.addUse(At.Of->Node, *Each.IsLacked);
  }
}

void Slots::addMetadata(Place At) {
  namespace metadata = swift::layout::metadata;
  int64_t AddressPoint = At.In->O.bytes(metadata::ClassAddressPoint);
  Place Class =
      Places::placeOf(readPointer(Where.addressOf(At) + AddressPoint +
                                  At.In->O.bytes(metadata::ClassDescriptor)));
  // No chain of superclasses is longer than the list of classes.
  for (size_t Left = Declarations.size(); Left && !Class.Offset; --Left) {
    auto *Owner = Declarations.find(Class.Of);
    if (Owner == Declarations.end())
      return;
    for (Member &Each : Owner->second.Members)
      if (Each.Pattern.Is == SlotPattern::Method && Each.Pattern.Offset)
        Roles[{At.Of, AddressPoint + *Each.Pattern.Offset}] = {Role::Slot,
                                                               &Each};
    Class = Owner->second.Superclass;
  }
}

void Slots::addTables(const Unit &U) {
  // Each conformance has a record, if not a name.
  for (auto [Index, S] : enumerate(U.O.sections())) {
    if (swift::classifySection(U.O.nameOf(S)) !=
            swift::Section::ConformanceRecords ||
        !isLoaded(S))
      continue;
    for (const Relocation &R : U.O.relocationsOf(Index)) {
      Place Subject =
          Where.throughCell(Where.targetOf(U, R, /*IsInCode=*/false));
      if (!Subject)
        G.addUse(U.Contents.at(Index, R.r_offset)->Node, AnyDefault);
      else if (!Subject.Of->is(suffix::ConformanceDescriptor))
        addConformance(Subject);
    }
  }
  for (const Atom &A : U.Contents.all()) {
    if (A.is(suffix::ConformanceDescriptor))
      addConformance({&U, &A});
    if (A.is(suffix::FullMetadata))
      addMetadata({&U, &A});
    auto Class = A.is(suffix::TypeDescriptor)
                     ? swift::decodeType(Where.addressOf({&U, &A}))
                     : std::nullopt;
    if (!Class)
      continue;
    for (auto [Index, Each] : enumerate(Class->Methods))
      if (Declarations.contains(&A))
        addEntry(Each, &Declarations[&A].Members[Index]);
    for (const swift::MethodEntry &Each : Class->Overrides)
      addEntry(Each, memberAt(Places::placeOf(
                         swift::readIndirectable(Each.KeyField))));
  }
}

bool Slots::claims(Place Field, const Relocation &R, Place Target) {
  auto Found = Roles.find({Field.Of, Field.Offset});
  if (Found == Roles.end())
    return false;
  auto [Is, Of] = Found->second;
  const LinkedObject &File = Field.In->File;
  if (Is == Role::Key) {
    G.addUse(Field.Of->Node, Target.Of->Node);
    if (File.IsPatchable)
      Out.Optionals.push_back({&R, Field.Of->Node});
    return true;
  }
  // What is not code is an async function's pointer, a name or a table.
  if (!(File.IsPatchable || File.IsGenerated) || File.IsRoot ||
      !isCode(Target.section()))
    return false;
  if (Is == Role::Default)
    G.addCondition(Target.Of->Node,
                   {Field.Of->Node, *Of->IsLacked, Of->Selector});
  else
    G.addSlot(Field.Of->Node, {Of->Selector, Target.Of->Node});
  for (NodeId Needed : {Field.Of->Node, Of->Selector, Target.Of->Node})
    Out.Optionals.push_back({&R, Needed});
  return true;
}

void Slots::noteRead(NodeId User, Place Word) {
  if (auto Found = Roles.find({Word.Of, Word.Offset}); Found != Roles.end())
    G.addUse(User, Found->second.Of->Selector);
}

void Slots::noteReference(Place Field, Place Target) {
  NodeId User = Field.Of->Node;
  noteRead(User, Target);
  if (Member *Named = memberAt(Target))
    G.addUse(User, Named->Selector);
  auto *Owner = Declarations.find(Target.Of);
  if (!Field.In->Dispatches && Owner != Declarations.end() &&
      Target.Of->is(suffix::ProtocolDescriptor))
    for (Member &Each : Owner->second.Members)
      G.addUse(User, Each.Selector);
}
