#include "abi/swift/DescriptorReader.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Layout.h"
#include "abi/swift/MangledName.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;
using namespace xlto::swift::layout;

/// A count that cannot be read is zero, which leaves what it counts unread.
static int64_t readCount(Address At, unsigned Bytes = 4) {
  std::optional<uint64_t> Count = readInteger(At, Bytes);
  if (!Count)
    return 0;
  // No list is longer than the descriptor that holds it.
  uint64_t Room =
      At.Base->getDataLayout().getTypeAllocSize(At.Base->getValueType());
  return static_cast<int64_t>(std::min(*Count, Room));
}

void DescriptorReader::read(Module &M) {
  SetVector<GlobalVariable *> Contexts;
  SetVector<GlobalVariable *> Conformances;
  for (GlobalVariable &G : M.globals()) {
    if (G.isDeclaration())
      continue;
    Section Where = sectionOf(G);
    if (holdsRecords(Where)) {
      P.Records.push_back({&G, subjectOfRecord(G)});
      if (GlobalVariable *Subject = definedVariable(P.Records.back().Subject))
        (Where == Section::ConformanceRecords ? Conformances : Contexts)
            .insert(Subject);
    } else if (hasSuffix(G, "Mc")) {
      Conformances.insert(&G);
    } else if (hasSuffix(G, "Mn") || hasSuffix(G, "Mp") ||
               hasSuffix(G, "MXM")) {
      Contexts.insert(&G);
    }
  }

  for (GlobalVariable *Descriptor : Contexts)
    readContext(*Descriptor);
  for (Nominal &Type : P.Nominals)
    if (Type.IsClass && !readSuperclass(Type))
      P.UnreadClasses.push_back(Type.Descriptor);
  for (auto [Class, Header] : OverrideTables)
    readOverrides(*Class, Header);
  for (GlobalVariable &G : M.globals())
    if (hasSuffix(G, "Mf"))
      readMetadata(G);
  for (GlobalVariable *Descriptor : Conformances)
    readConformance(*Descriptor);

  for (Method &Each : P.Methods)
    if (Each.Proto && MissedConformance)
      Each.HasAllSlots = false;
}

void DescriptorReader::readContext(GlobalVariable &Descriptor) {
  Address At{&Descriptor};
  std::optional<uint64_t> Flags = readInteger(At, 4);
  if (!Flags) {
    P.UnreadClasses.push_back(&Descriptor);
    return;
  }
  switch (*Flags & context::KindMask) {
  case context::ModuleKind:
    if (auto Name = readString(readRelativePointer(At + context::Name)))
      P.ModuleNames.push_back(*Name);
    break;
  case context::ProtocolKind:
    if (!(*Flags & protocol::UnknownFlags))
      readProtocol(At, *Flags);
    break;
  case context::ClassKind:
  case context::StructKind:
  case context::EnumKind:
    readNominal(At, *Flags);
    break;
  default:
    P.UnreadClasses.push_back(&Descriptor);
  }
}

void DescriptorReader::readNominal(Address At, uint32_t Flags) {
  bool IsClass = (Flags & context::KindMask) == context::ClassKind;
  if (Flags & type::UnknownFlags) {
    if (IsClass)
      P.UnreadClasses.push_back(At.Base);
    return;
  }
  Nominal &Type = P.Nominals.emplace_back();
  Type.Descriptor = cast<GlobalVariable>(At.Base);
  Type.IsClass = IsClass;
  Type.IsGeneric = Flags & context::IsGeneric;
  Type.IsEnum = (Flags & context::KindMask) == context::EnumKind;
  Type.HasRequirements = Type.IsGeneric && (Flags & context::IsNoncopyable);
  Type.HasFixedLayout =
      !Type.IsGeneric && !(Flags & type::SingletonInitialization);
  Type.Fields = definedVariable(readRelativePointer(At + type::Fields).start());
  Type.IsUnique = Flags & context::IsUnique;
  Type.Accessor = dyn_cast_or_null<Function>(
      readRelativePointer(At + type::Accessor).start());
  P.NominalOf[Type.Descriptor] = &Type;
  if (Type.Accessor)
    P.NominalOf[Type.Accessor] = &Type;

  if (IsClass && !readClass(Type, Flags))
    P.UnreadClasses.push_back(At.Base);
  if (!IsClass && Type.IsGeneric)
    readGenerics(Type, At + type::ValueTrailer,
                 metadata::ValueGenericArguments);
}

/// The protocols of those requirements that come with a witness table.
static SmallVector<GlobalValue *> readRequiredProtocols(Address First,
                                                        int64_t Count) {
  SmallVector<GlobalValue *> Protocols;
  for (int64_t Index : seq(Count)) {
    Address At = First + Index * generics::RequirementSize;
    if (readInteger(At, 4) == generics::RequiresTable)
      Protocols.push_back(
          readIndirectable(At + generics::RequirementProtocol).start());
  }
  return Protocols;
}

SmallVector<GlobalValue *, 0>
DescriptorReader::readParameterRequirements(Address First, int64_t Count) {
  SmallVector<GlobalValue *, 0> Protocols;
  for (int64_t Index : seq(Count)) {
    Address At = First + Index * generics::RequirementSize;
    Address Field = At + generics::RequirementProtocol;
    auto Subject = MangledName::read(
        readRelativePointer(At + generics::RequirementSubject));
    GlobalValue *Proto = readIndirectable(Field).start();
    if (readInteger(At, 4) == generics::RequiresTable && Proto && Subject &&
        Subject->isGenericParameter()) {
      P.ParameterRequirements[{Field.Base, Field.Offset}] = Proto;
      Protocols.push_back(Proto);
    }
  }
  return Protocols;
}

/// Returns where the generic context ends. `Arguments` is the offset of the
/// generic arguments in the type's metadata.
std::optional<Address>
DescriptorReader::readGenerics(Nominal &Type, Address Header,
                               std::optional<int64_t> Arguments) {
  int64_t NumParameters = readCount(Header + generics::NumParameters, 2);
  int64_t NumRequirements = readCount(Header + generics::NumRequirements, 2);
  Type.HasRequirements |= NumRequirements > 0;
  Address Requirements = Header + generics::Parameters +
                         static_cast<int64_t>(alignTo(NumParameters, 4));
  Address End = Requirements + NumRequirements * generics::RequirementSize;

  Type.ParameterProtocols =
      readParameterRequirements(Requirements, NumRequirements);

  std::optional<uint64_t> Flags = readInteger(Header + generics::Flags, 2);
  if (Flags == generics::HasPacks)
    return End + 4 + readCount(End, 2) * 8;
  if (Flags != 0) {
    Type.HasRequirements = true;
    return std::nullopt;
  }

  if (Arguments) {
    // The witness tables are the last of the key arguments.
    int64_t Offset =
        *Arguments +
        WordSize * readCount(Header + generics::NumKeyArguments, 2);
    SmallVector<GlobalValue *> Protocols =
        readRequiredProtocols(Requirements, NumRequirements);
    for (GlobalValue *Proto : reverse(Protocols)) {
      Offset -= WordSize;
      Type.RequirementTables[Offset] = Proto;
    }
  }
  return End;
}

bool DescriptorReader::readClass(Nominal &Class, uint32_t Flags) {
  Address At{Class.Descriptor};
  std::optional<int64_t> MembersStart;
  if (!(Flags & type::HasResilientSuperclass)) {
    auto Words = readInteger(At + type::PositiveSizeInWords, 4);
    auto Members = readInteger(At + type::NumImmediateMembers, 4);
    if (!Words || !Members)
      return false;
    Class.MembersEnd = WordSize * *Words;
    MembersStart = WordSize * (*Words - *Members);
  }

  Address Next = At + type::ClassTrailer;
  if (Class.IsGeneric) {
    std::optional<Address> End = readGenerics(Class, Next, MembersStart);
    if (!End)
      return false;
    Next = *End;
  }
  if (Flags & type::HasResilientSuperclass)
    Next = Next + 4;
  if (Flags & type::ForeignInitialization)
    Next = Next + 4;
  if (Flags & type::SingletonInitialization)
    Next = Next + 12;
  if (Flags & type::HasVTable)
    Next = readVTable(Class, Next);
  if (Flags & type::HasOverrideTable)
    OverrideTables.emplace_back(&Class, Next);
  return true;
}

Address DescriptorReader::readVTable(Nominal &Class, Address Header) {
  std::optional<uint64_t> FirstWord = readInteger(Header, 4);
  Address At = Header + 8;
  Class.FirstMethodDescriptor = At.Offset;
  for (int64_t Index : seq(readCount(Header + 4))) {
    Method &M = addMethod();
    M.Class = &Class;
    M.Index = Index;
    if (Class.MembersEnd && FirstWord)
      M.Offset = WordSize * (*FirstWord + Index);
    M.IsInstance = readInteger(At, 4).value_or(0) & type::MethodIsInstance;
    addSlot(M, {.Field = At + 4, .Class = &Class}, readRelativePointer(At + 4));
    // Callers use the signature of the declaration, which an override need not
    // share.
    M.HasUnknownSignature = M.Slots.empty();
    Class.Methods.push_back(&M);
    At = At + type::MethodSize;
  }
  return At;
}

bool DescriptorReader::readSuperclass(Nominal &Class) {
  Address Field = Address{Class.Descriptor} + type::Superclass;
  Class.IsRootClass = readInteger(Field, 4) == 0;
  if (Class.IsRootClass)
    return true;
  auto Name = MangledName::read(readRelativePointer(Field));
  GlobalValue *Descriptor = Name ? Name->nominal() : nullptr;
  if (!Descriptor)
    return false;
  Nominal *Superclass = P.NominalOf.lookup(Descriptor);
  if (!Superclass || !Superclass->IsClass || Superclass->isSubclassOf(Class))
    return Descriptor->isDeclaration();
  Class.Superclass = Superclass;
  Superclass->Subclasses.push_back(&Class);
  return true;
}

void DescriptorReader::readOverrides(Nominal &Class, Address Header) {
  for (int64_t Index : seq(readCount(Header))) {
    Address At = Header + 4 + Index * type::OverrideSize;
    Address Overridden = readIndirectable(At + 4);
    if (Overridden && Overridden.Base->isDeclaration())
      continue;
    const Nominal *Base = P.nominal(Overridden.Base);
    uint64_t Position =
        Base ? (Overridden.Offset - Base->FirstMethodDescriptor) /
                   type::MethodSize
             : 0;
    if (!Base || Position >= Base->Methods.size()) {
      P.UnreadClasses.push_back(Class.Descriptor);
      continue;
    }
    addSlot(*Base->Methods[Position], {.Field = At + 8, .Class = &Class},
            readRelativePointer(At + 8));
  }
}

void DescriptorReader::readMetadata(GlobalVariable &Metadata) {
  auto Describe = [&](int64_t AddressPoint, int64_t Field, bool IsClass) {
    Address At{&Metadata, AddressPoint};
    Nominal *Type = P.NominalOf.lookup(readPointer(At + Field).start());
    if (!Type || Type->IsClass != IsClass || Type->IsGeneric || !Type->IsUnique)
      return static_cast<Nominal *>(nullptr);
    Type->Metadata = At;
    P.NominalOf[&Metadata] = Type;
    return Type;
  };
  if (Describe(metadata::ValueAddressPoint, metadata::ValueDescriptor, false))
    return;
  Nominal *Class =
      Describe(metadata::ClassAddressPoint, metadata::ClassDescriptor, true);
  if (!Class)
    return;
  Method &Destructor = addMethod();
  Destructor.Class = Class;
  Destructor.IsInstance = Destructor.IsDestructor = true;
  Address Destroy = Class->Metadata + metadata::Destructor;
  addSlot(Destructor, {.Field = Destroy, .Class = Class}, readPointer(Destroy));

  for (const Nominal *Owner = Class; Owner; Owner = Owner->Superclass)
    for (Method *M : Owner->Methods)
      if (M->Offset) {
        Address Field = Class->Metadata + *M->Offset;
        addSlot(*M, {.Field = Field, .Class = Class}, readPointer(Field));
      }
}

void DescriptorReader::readProtocol(Address At, uint32_t ContextFlags) {
  Protocol &Proto = P.Protocols.emplace_back();
  Proto.Descriptor = cast<GlobalVariable>(At.Base);
  Proto.IsClassBound = !(ContextFlags & protocol::IsNotClassBound);
  P.ProtocolOf[Proto.Descriptor] = &Proto;

  int64_t InSignature = readCount(At + protocol::NumSignatureRequirements);
  Address Next = At + protocol::Trailer;
  SmallVector<GlobalValue *> Required =
      readRequiredProtocols(Next, InSignature);
  Next = Next + InSignature * generics::RequirementSize;
  Proto.FirstRequirementDescriptor = Next.Offset;

  SmallVector<unsigned> Conformances;
  for (int64_t Index : seq(readCount(At + protocol::NumRequirements))) {
    Protocol::Requirement &R = Proto.Requirements.emplace_back();
    uint32_t Flags = readInteger(Next, 4).value_or(protocol::KindMask);
    uint32_t Kind = Flags & protocol::KindMask;
    R.IsInherited = Kind == protocol::InheritedKind;
    if (R.IsInherited || Kind == protocol::AssociatedConformanceKind) {
      Conformances.push_back(Index);
    } else if (Kind <= protocol::LastFunctionKind) {
      R.Function = &addMethod();
      R.Function->Proto = &Proto;
      R.Function->Index = Index;
      R.Function->Offset = WordSize * (Index + 1);
      R.Function->IsInstance = Flags & protocol::IsInstance;
      addSlot(*R.Function, {.Field = Next + 4}, readRelativePointer(Next + 4));
    }
    Next = Next + protocol::RequirementSize;
  }
  // Tables list these in the order of the requirement signature.
  if (Conformances.size() == Required.size())
    for (auto [Index, Conformance] : zip(Conformances, Required))
      Proto.Requirements[Index].Conformance = Conformance;
}

void DescriptorReader::readConformance(GlobalVariable &Descriptor) {
  Address At{&Descriptor};
  GlobalValue *ProtocolDescriptor = readIndirectable(At).start();
  Protocol *Proto = P.ProtocolOf.lookup(ProtocolDescriptor);
  std::optional<uint64_t> Flags = readInteger(At + conformance::Flags, 4);
  if (!ProtocolDescriptor || !Flags || (*Flags & conformance::UnknownFlags)) {
    MissedConformance |= Proto || !ProtocolDescriptor;
    return;
  }

  Conformance &C = P.Conformances.emplace_back();
  C.Descriptor = &Descriptor;
  C.Proto = ProtocolDescriptor;
  Address Type = readRelativePointer(At + conformance::Type);
  C.Type =
      (*Flags & conformance::TypeIsIndirect ? readPointer(Type) : Type).start();
  Address Table = readRelativePointer(At + conformance::Table);
  C.Table = definedVariable(Table.start());
  MissedConformance |= Proto && Table && !C.Table;
  P.ConformanceOf[&Descriptor] = &C;
  if (C.Table)
    P.ConformanceOf[C.Table] = &C;

  Address Conditions =
      At + conformance::Trailer + (*Flags & conformance::IsRetroactive ? 4 : 0);
  int64_t NumConditions = (*Flags & conformance::NumConditionsMask) >> 8;
  int64_t NumPacks = *Flags >> 24;
  C.IsConditional = NumConditions > 0;
  C.ConditionsEnd =
      Conditions.Offset + NumConditions * generics::RequirementSize;
  readParameterRequirements(Conditions, NumConditions);
  if (!Proto)
    return;
  // With a resilient protocol the table is only a prefix, and the witnesses
  // are listed in the descriptor.
  if (*Flags & conformance::HasResilientWitnesses)
    readResilientWitnesses(C, *Proto, At + C.ConditionsEnd + NumPacks * 8);
  else if (C.Table)
    readWitnessTable(C, *Proto);
}

void DescriptorReader::readWitnessTable(Conformance &C, Protocol &Proto) {
  for (auto [Index, R] : enumerate(Proto.Requirements))
    if (R.Function) {
      Address Field{C.Table, WordSize * static_cast<int64_t>(Index + 1)};
      addSlot(*R.Function, {.Field = Field, .Conformer = &C},
              readPointer(Field));
    }
}

void DescriptorReader::readResilientWitnesses(Conformance &C, Protocol &Proto,
                                              Address Header) {
  for (int64_t Index : seq(readCount(Header))) {
    Address At = Header + 4 + Index * 8;
    Address Key = readIndirectable(At);
    const Protocol::Requirement *R =
        Key.Base == Proto.Descriptor ? Proto.requirementDescribedAt(Key.Offset)
                                     : nullptr;
    MissedConformance |= !R;
    if (R && R->Function)
      addSlot(*R->Function, {.Field = At + 4, .Conformer = &C},
              readRelativePointer(At + 4));
  }
}

Method &DescriptorReader::addMethod() { return P.Methods.emplace_back(); }

void DescriptorReader::addSlot(Method &M, MethodSlot Slot, Address Target) {
  if (readInteger(Slot.Field, 4) == 0 ||
      (Target && isPlaceholder(*Target.Base)))
    return;
  Slot.Target = Target.start();
  Slot.Body = dyn_cast_or_null<Function>(Slot.Target);
  if (!Slot.Body)
    Slot.Body = asyncFunctionOf(Slot.Target);

  // Calls are matched to slots by their shape, so a function of another shape
  // has to stay an ordinary reference.
  std::optional<Signature> Shape;
  if (Slot.Body)
    Shape.emplace(*Slot.Body);
  if (!Shape || !Shape->self() || Shape->isWitness() != (M.Proto != nullptr)) {
    M.HasAllSlots = false;
    return;
  }
  M.Slots.push_back(Slot);
  P.MethodOfSlot[{Slot.Field.Base, Slot.Field.Offset}] = &M;
}
