// Fills a Program from the descriptors in a module.

#include "abi/swift/Convention.h"
#include "abi/swift/Descriptors.h"
#include "abi/swift/MangledName.h"
#include "abi/swift/Program.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;
using namespace xlto::swift::layout;

class swift::ProgramBuilder {
public:
  explicit ProgramBuilder(Program &P) : P(P), T(P.T) {}
  void read(Module &M);

private:
  void readContext(GlobalVariable &Descriptor);
  void readNominal(GlobalVariable &Descriptor, TypeDescriptor D);
  SmallVector<GlobalValue *, 0>
  readParameterRequirements(ArrayRef<GenericRequirement> Requirements);
  bool readSuperclass(Nominal &Class, Address Field);
  void readOverride(Nominal &Class, const MethodEntry &Override);
  void readMetadata(GlobalVariable &Metadata);
  void readProtocol(GlobalVariable &Descriptor, const ProtocolDescriptor &D);
  void readConformance(GlobalVariable &Descriptor);
  Method &addMethod() { return P.Methods.emplace_back(); }
  void addSlot(Method &M, MethodSlot Slot, Address (*Read)(Address));

  Program &P;
  const Target &T;
  std::vector<std::pair<Nominal *, TypeDescriptor>> Classes;
  /// Set by a conformance that may hold slots which were not seen.
  bool MissedConformance = false;
};

Program::Program(Module &M) : T(Target::of(M)) {
  ProgramBuilder(*this).read(M);
}

void ProgramBuilder::read(Module &M) {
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
  for (auto &[Class, D] : Classes)
    if (!Class->IsRootClass && !readSuperclass(*Class, D.SuperclassField))
      P.UnreadClasses.push_back(Class->Descriptor);
  for (auto &[Class, D] : Classes)
    for (const MethodEntry &Override : D.Overrides)
      readOverride(*Class, Override);
  for (GlobalVariable &G : M.globals())
    if (hasSuffix(G, "Mf"))
      readMetadata(G);
  for (GlobalVariable *Descriptor : Conformances)
    readConformance(*Descriptor);

  for (Method &Each : P.Methods)
    if (Each.Proto && MissedConformance)
      Each.HasAllSlots = false;
}

void ProgramBuilder::readContext(GlobalVariable &Descriptor) {
  std::optional<ContextDescriptor> D = decodeContext({&Descriptor});
  if (D && D->Is == D->Module) {
    if (auto Name = readString(readRelativePointer(D->NameField)))
      P.ModuleNames.push_back(*Name);
  } else if (D && D->Is == D->Protocol) {
    if (auto Proto = decodeProtocol({&Descriptor}))
      readProtocol(Descriptor, *Proto);
  } else if (auto Type = decodeType({&Descriptor})) {
    readNominal(Descriptor, std::move(*Type));
  } else if (!D || (D->Is != D->Struct && D->Is != D->Enum)) {
    P.UnreadClasses.push_back(&Descriptor);
  }
}

void ProgramBuilder::readNominal(GlobalVariable &Descriptor, TypeDescriptor D) {
  Nominal &Type = P.Nominals.emplace_back(Nominal{
      .Descriptor = &Descriptor,
      .IsClass = D.Is == D.Class,
      .IsEnum = D.Is == D.Enum,
      .IsGeneric = D.IsGeneric,
      .HasRequirements = D.IsGeneric && (D.MayBeNoncopyable ||
                                         !D.Requirements.empty() || !D.IsWhole),
      .ParameterProtocols = readParameterRequirements(D.Requirements),
      .HasFixedLayout = !D.IsGeneric && !D.NeedsInitialization,
      .IsUnique = D.IsUnique,
      .Accessor = dyn_cast_or_null<Function>(
          readRelativePointer(D.AccessorField).start()),
      .Fields = definedVariable(readRelativePointer(D.FieldsField).start()),
      .ParentField = D.ParentField,
      .FieldsField = D.FieldsField,
      .IsRootClass = D.IsRootClass,
      .FirstMethodDescriptor = D.FirstMethod.Offset,
      .SlotSize = T.WordSize});
  P.NominalOf[&Descriptor] = &Type;
  if (Type.Accessor)
    P.NominalOf[Type.Accessor] = &Type;

  // The witness tables are the last of the key arguments.
  if (D.HasPlainSignature && (!Type.IsClass || D.MembersStart)) {
    int64_t Word =
        D.MembersStart.value_or(metadata::ValueGenericArguments.Words) +
        D.NumKeyArguments;
    for (const GenericRequirement &R : reverse(D.Requirements))
      if (R.Is == R.Conformance)
        Type.RequirementTables[--Word * T.WordSize] =
            readIndirectable(R.ProtocolField).start();
  }
  if (!Type.IsClass)
    return;

  if (D.MembersEnd)
    Type.MembersEnd = *D.MembersEnd * T.WordSize;
  if (!D.IsWhole)
    P.UnreadClasses.push_back(&Descriptor);
  for (const MethodEntry &Entry : D.Methods) {
    Method &M = addMethod();
    M = {.Class = &Type,
         .Index = static_cast<unsigned>(Type.Methods.size()),
         .IsInstance = Entry.IsInstance};
    if (D.FirstMethodWord)
      M.Offset = T.WordSize * (*D.FirstMethodWord + M.Index);
    addSlot(M, {.Field = Entry.FunctionField, .Class = &Type},
            readRelativePointer);
    // Callers use the signature of the declaration, which an override need not
    // share.
    M.HasUnknownSignature = M.Slots.empty();
    Type.Methods.push_back(&M);
  }
  Classes.emplace_back(&Type, std::move(D));
}

SmallVector<GlobalValue *, 0> ProgramBuilder::readParameterRequirements(
    ArrayRef<GenericRequirement> Requirements) {
  SmallVector<GlobalValue *, 0> Protocols;
  for (auto [Is, SubjectField, Field] : Requirements) {
    auto Subject = MangledName::read(readRelativePointer(SubjectField));
    GlobalValue *Proto = readIndirectable(Field).start();
    if (Is == GenericRequirement::Conformance && Proto && Subject &&
        Subject->isGenericParameter()) {
      P.ParameterRequirements[{Field.Base, Field.Offset}] = Proto;
      Protocols.push_back(Proto);
    }
  }
  return Protocols;
}

bool ProgramBuilder::readSuperclass(Nominal &Class, Address Field) {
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

void ProgramBuilder::readOverride(Nominal &Class, const MethodEntry &Override) {
  Address Overridden = readIndirectable(Override.KeyField);
  if (Overridden && Overridden.Base->isDeclaration())
    return;
  const Nominal *Base = P.nominal(Overridden.Base);
  auto Index =
      Base ? indexOfEntry(Overridden.Offset - Base->FirstMethodDescriptor)
           : std::nullopt;
  if (Index && *Index < Base->Methods.size())
    addSlot(*Base->Methods[*Index],
            {.Field = Override.FunctionField, .Class = &Class},
            readRelativePointer);
  else
    P.UnreadClasses.push_back(Class.Descriptor);
}

void ProgramBuilder::readMetadata(GlobalVariable &Metadata) {
  auto Describe = [&](Extent AddressPoint, Extent Field, bool IsClass) {
    Address At{&Metadata, T.bytes(AddressPoint)};
    Nominal *Type =
        P.NominalOf.lookup(readPointer(At + T.bytes(Field)).start());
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
  Address Destroy = Class->Metadata + T.bytes(metadata::Destructor);
  addSlot(Destructor, {.Field = Destroy, .Class = Class}, readPointer);

  for (const Nominal *Owner = Class; Owner; Owner = Owner->Superclass)
    for (Method *M : Owner->Methods)
      if (M->Offset)
        addSlot(*M, {.Field = Class->Metadata + *M->Offset, .Class = Class},
                readPointer);
}

void ProgramBuilder::readProtocol(GlobalVariable &Descriptor,
                                  const ProtocolDescriptor &D) {
  Protocol &Proto = P.Protocols.emplace_back(
      Protocol{.Descriptor = &Descriptor,
               .FirstRequirementDescriptor = D.FirstRequirement.Offset,
               .SlotSize = T.WordSize,
               .ExistentialSize =
                   T.bytes({2 + (D.IsClassBound ? 0 : ValueBuffer.Words)})});
  P.ProtocolOf[&Descriptor] = &Proto;
  for (const ProtocolDescriptor::Entry &Entry : D.Requirements) {
    unsigned Index = Proto.Requirements.size();
    Method *M = Entry.Is == Entry.Function ? &addMethod() : nullptr;
    Proto.Requirements.push_back(
        {M, Entry.Proto.start(), Entry.Is == Entry.Inherited});
    if (!M)
      continue;
    *M = {.Proto = &Proto,
          .Index = Index,
          .Offset = T.WordSize * (Index + 1),
          .IsInstance = Entry.Default.IsInstance};
    addSlot(*M, {.Field = Entry.Default.FunctionField}, readRelativePointer);
  }
}

void ProgramBuilder::readConformance(GlobalVariable &Descriptor) {
  auto [Type, Conformed] = decodeTypeAndProtocol({&Descriptor});
  Protocol *Proto = P.ProtocolOf.lookup(Conformed.start());
  std::optional<ConformanceDescriptor> D = decodeConformance({&Descriptor});
  if (!Conformed.start() || !D) {
    MissedConformance |= Proto || !Conformed.start();
    return;
  }

  Address Table = readRelativePointer(D->TableField);
  Conformance &C = P.Conformances.emplace_back(
      Conformance{&Descriptor, Type.start(), Conformed.start(),
                  definedVariable(Table.start()), !D->Conditions.empty(),
                  D->TableField.Offset, D->ConditionsEnd.Offset});
  MissedConformance |= Proto && Table && !C.Table;
  P.ConformanceOf[&Descriptor] = &C;
  if (C.Table)
    P.ConformanceOf[C.Table] = &C;
  readParameterRequirements(D->Conditions);

  if (Proto && D->Witnesses) {
    for (const MethodEntry &Witness : *D->Witnesses) {
      Address Key = readIndirectable(Witness.KeyField);
      const Protocol::Requirement *R =
          Key.Base == Proto->Descriptor
              ? Proto->requirementDescribedAt(Key.Offset)
              : nullptr;
      MissedConformance |= !R;
      if (R && R->Function)
        addSlot(*R->Function, {.Field = Witness.FunctionField, .Conformer = &C},
                readRelativePointer);
    }
  } else if (Proto && C.Table) {
    for (const Protocol::Requirement &R : Proto->Requirements)
      if (R.Function)
        addSlot(*R.Function,
                {.Field = {C.Table, *R.Function->Offset}, .Conformer = &C},
                readPointer);
  }
}

void ProgramBuilder::addSlot(Method &M, MethodSlot Slot,
                             Address (*Read)(Address)) {
  Address Target = Read(Slot.Field);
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
