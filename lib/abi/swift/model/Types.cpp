// The runtime identifies a nominal type by its descriptor, its arguments and
// their conformances, and a tuple by its elements and labels. So does this
// model. A conformance is found only if the link shows exactly one candidate,
// and no other could hide in native code.

#include "abi/swift/model/Types.h"
#include "abi/swift/Symbols.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

const ConcreteType *TypeModel::intern(ConcreteType Type) {
  if (is_contained(Type.Arguments, nullptr) ||
      is_contained(Type.Tables, nullptr))
    return nullptr;
  for (const ConcreteType *Argument : Type.Arguments) {
    Type.IsExact &= Argument->IsExact;
    Type.Depth = std::max(Type.Depth, Argument->Depth + 1);
  }
  return Type.Depth > MaxDepth ? nullptr
                               : &*Types.insert(std::move(Type)).first;
}

const ConcreteType *TypeModel::nominal(const TypeDecl *Decl,
                                       ArrayRef<const ConcreteType *> Arguments,
                                       ArrayRef<const WitnessTable *> Found) {
  if (!Decl || Arguments.size() != Decl->NumParameters)
    return nullptr;
  // Metadata can be asked for only through a symbol.
  return intern({.Decl = Decl,
                 .Arguments = Arguments,
                 .Tables = Found,
                 .IsExact = Found.size() == Decl->Tables.size() &&
                            !Data.nameOf(Decl->Descriptor).empty()});
}

const ConcreteType *
TypeModel::nominal(const TypeDecl *Decl,
                   ArrayRef<const ConcreteType *> Arguments) {
  const ConcreteType *Bare = nominal(Decl, Arguments, {});
  if (!Bare)
    return nullptr;
  SmallVector<const WitnessTable *> Found;
  for (const TableRequirement &R : Decl->Tables)
    Found.push_back(conformance(named(R.Subject, Bare), R.Proto));
  return nominal(Decl, Arguments, Found);
}

const ConcreteType *TypeModel::tuple(ArrayRef<const ConcreteType *> Elements,
                                     StringRef Labels) {
  if (Elements.size() == 1)
    return nullptr;
  return intern({.Is = ConcreteType::Tuple,
                 .Arguments = Elements,
                 .Text = Labels.trim().empty() ? "" : Labels.str()});
}

const ConcreteType *TypeModel::existential(const ProtocolDecl *Proto,
                                           bool IsAnyObject) {
  return intern({.Is = ConcreteType::Existential,
                 .Proto = Proto,
                 .IsAnyObject = IsAnyObject,
                 .IsExact = !Proto || !Data.nameOf(Proto->Descriptor).empty()});
}

const ConcreteType *TypeModel::builtin(StringRef Name) {
  return intern(
      {.Is = ConcreteType::Builtin, .Text = Name.str(), .IsExact = false});
}

const ConcreteType *TypeModel::function() {
  return intern({.Is = ConcreteType::Function, .IsExact = false});
}

const ConcreteType *TypeModel::named(Address Name,
                                     const ConcreteType *Context) {
  if (!Name || Nesting.isExhausted())
    return nullptr;
  auto [Entry, IsNew] = Names.try_emplace({Name, Context});
  if (IsNew) {
    auto Level = Nesting.step();
    Entry->second = readTypeName(*this, Name, Context);
  }
  return Entry->second;
}

const ConcreteType *TypeModel::onlyInstanceOf(const TypeDecl &Generic) const {
  const ConcreteType *Only = nullptr;
  for (auto Each = Types.lower_bound({.Decl = &Generic});
       Each != Types.end() && Each->Decl == &Generic; ++Each)
    if (Each->IsExact && std::exchange(Only, &*Each))
      return nullptr;
  return Only;
}

const ConcreteType *TypeModel::superclassOf(const ConcreteType &Class) {
  auto Above = [&](const ConcreteType *Type) {
    const ConcreteType *Named =
        Type->isClass() ? named(Type->Decl->SuperclassName, Type) : nullptr;
    return Named && Named->isClass() ? Named : nullptr;
  };
  const ConcreteType *Superclass = Above(&Class);
  const ConcreteType *Ancestor = Superclass;
  for (unsigned Step = 0; Ancestor && Step < MaxAncestors; ++Step)
    Ancestor = Above(Ancestor);
  return Ancestor ? nullptr : Superclass;
}

Address TypeModel::metadataOf(const ConcreteType &Type) {
  if (!Type.Decl || Type.Decl->NumParameters || Type.Decl->NeedsInitialization)
    return {};
  Address Descriptor = Type.Decl->Descriptor;
  if (Data.isInProgram(Descriptor)) {
    const swift::Nominal *Own = P.nominal(Descriptor.Base);
    return Own ? Own->Metadata : Address{};
  }
  StringRef Name = Data.nameOf(Descriptor);
  return Name.consume_back("Mn") ? Data.symbol(Name + "N") : Address{};
}

const ConcreteType *TypeModel::typeAt(Address Metadata) {
  if (!Metadata.Base ||
      !(hasSuffix(*Metadata.Base, "N") || hasSuffix(*Metadata.Base, "Mf")))
    return nullptr;
  // These three symbols start at their value witnesses.
  StringRef Name = Metadata.Base->getName();
  if (Metadata.Offset == target().WordSize && Name == "$sytN")
    return tuple({}, "");
  if (Metadata.Offset == target().WordSize &&
      (Name == "$sypN" || Name == "$syXlN"))
    return existential(nullptr, /*IsAnyObject=*/Name == "$syXlN");

  Metadata = Data.define(Metadata);
  for (Extent Offset :
       {layout::metadata::ValueDescriptor, layout::metadata::ClassDescriptor}) {
    const ConcreteType *Type = nominal(
        Decls.type(Data.pointer(Metadata + target().bytes(Offset))), {});
    if (Type && metadataOf(*Type) == Metadata)
      return Type;
  }
  return nullptr;
}

const WitnessTable *TypeModel::tableAt(Address Table) {
  if (!Table.start() || !hasSuffix(*Table.Base, "WP"))
    return nullptr;
  Table = Data.define(Table);
  const ConformanceDecl *Decl = Decls.conformance(Data.pointer(Table));
  return Decl && !Decl->IsInstantiated && Decl->Pattern == Table
             ? table(Decl, nullptr)
             : nullptr;
}

const WitnessTable *TypeModel::table(const ConformanceDecl *Decl,
                                     const ConcreteType *Conformer) {
  if (!Decl)
    return nullptr;
  bool IsShared = Decl->Conformer->NumParameters && !Decl->IsInstantiated;
  if (!Decl->Conformer->NumParameters)
    Conformer = nominal(Decl->Conformer, {}, {});
  while (Conformer && Conformer->Decl != Decl->Conformer)
    Conformer = superclassOf(*Conformer);
  if (!IsShared && !(Conformer && Conformer->IsExact))
    return nullptr;
  // The runtime can be asked for a table only with those of its conditions.
  WitnessTable Table{Decl, IsShared ? nullptr : Conformer};
  if (!Tables.contains(Table)) {
    if (Nesting.isExhausted())
      return nullptr;
    auto Level = Nesting.step();
    for (size_t Index : seq(Decl->Conditions.size()))
      if (!condition(Table, Index))
        return nullptr;
  }
  return &*Tables.insert(Table).first;
}

const ConformanceDecl *TypeModel::declared(const TypeDecl &Type,
                                           const ProtocolDecl &Proto) {
  auto Add = [&](GlobalVariable *Descriptor) {
    auto [Entry, IsNew] = Conformances.try_emplace(
        Decls.subjectOf({Descriptor}), Address{Descriptor});
    if (!IsNew)
      Entry->second = {};
  };
  if (!std::exchange(HasOwnConformances, true))
    for (const Record &R : P.records())
      if (GlobalVariable *Subject = definedVariable(R.Subject);
          Subject && sectionOf(*R.Entry) == Section::ConformanceRecords)
        Add(Subject);

  bool IsOwn =
      Data.isInProgram(Type.Descriptor) || Data.isInProgram(Proto.Descriptor);
  Module *Bodies = IsOwn ? nullptr : Data.library().bodies();
  if (Bodies && !std::exchange(HasLibraryConformances, true))
    for (GlobalVariable &G : Bodies->globals())
      if (hasSuffix(G, "Mc") && G.hasInitializer())
        Add(&G);

  auto Entry = Conformances.find({Type.Descriptor, Proto.Descriptor});
  const ConformanceDecl *Decl =
      Entry == Conformances.end() ? nullptr : Decls.conformance(Entry->second);
  return Decl && (!Decl->IsRetroactive || (IsOwn && IsClosedWorld)) ? Decl
                                                                    : nullptr;
}

const WitnessTable *TypeModel::conformance(const ConcreteType *Type,
                                           const ProtocolDecl *Proto) {
  if (!Proto)
    return nullptr;
  // A class may inherit a conformance, but only one of them may declare it.
  const WitnessTable *Found = nullptr;
  for (; Type && Type->Decl; Type = superclassOf(*Type))
    if (const ConformanceDecl *Decl = declared(*Type->Decl, *Proto)) {
      if (Found)
        return nullptr;
      Found = table(Decl, Type);
      if (!Found)
        return nullptr;
    }
  return Found;
}

Address TypeModel::slot(const WitnessTable &Table, unsigned Slot) const {
  if (Address Resilient = Table.Decl->ResilientWitnesses.lookup(Slot))
    return Resilient;
  return Data.pointer(Table.Decl->Pattern + Slot * target().WordSize);
}

const WitnessTable *TypeModel::condition(const WitnessTable &Table,
                                         unsigned Index) {
  if (Index >= Table.Decl->Conditions.size())
    return nullptr;
  const TableRequirement &R = Table.Decl->Conditions[Index];
  return conformance(named(R.Subject, Table.Conformer), R.Proto);
}

const WitnessTable *TypeModel::inherited(const WitnessTable &Table,
                                         unsigned Slot) {
  const ProtocolDecl::Requirement *R = Table.Decl->Proto->at(Slot);
  if (!R || R->Is != ProtocolDecl::Requirement::Inherited)
    return nullptr;
  if (const WitnessTable *Static = tableAt(slot(Table, Slot)))
    return Static;
  return conformance(Table.Conformer, Decls.protocol(R->Proto));
}

const ConcreteType *TypeModel::associatedType(const WitnessTable &Table,
                                              unsigned Slot) {
  const ProtocolDecl::Requirement *R = Table.Decl->Proto->at(Slot);
  if (!R || R->Is != ProtocolDecl::Requirement::Type)
    return nullptr;
  // The low bit marks a name that is still to be resolved.
  Address Name = slot(Table, Slot);
  return Name.Offset & 1 ? named(Name + -1, Table.Conformer) : nullptr;
}

GlobalValue *TypeModel::witness(const WitnessTable &Table,
                                unsigned Slot) const {
  const ProtocolDecl::Requirement *R = Table.Decl->Proto->at(Slot);
  return R && R->Is == ProtocolDecl::Requirement::Function
             ? slot(Table, Slot).start()
             : nullptr;
}
