#include "abi/swift/model/Declarations.h"
#include "abi/swift/Program.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;
using namespace xlto::swift::layout;

template <typename Decl, typename ReadFn>
static const Decl *readOnce(std::map<Address, std::optional<Decl>> &Known,
                            Address At, ReadFn Read) {
  auto [Entry, IsNew] = Known.try_emplace(At);
  if (IsNew && At)
    Entry->second = Read();
  return Entry->second ? &*Entry->second : nullptr;
}

const TypeDecl *Declarations::type(Address At) {
  return readOnce(Types, At, [&] { return readType(At); });
}

const ProtocolDecl *Declarations::protocol(Address At) {
  return readOnce(Protocols, At, [&] { return readProtocol(At); });
}

const ConformanceDecl *Declarations::conformance(Address At) {
  return readOnce(Conformances, At, [&] { return readConformance(At); });
}

std::optional<TypeDecl> Declarations::readType(Address At) {
  std::optional<TypeDescriptor> D = decodeType(At);
  if (!D || !D->IsUnique || D->IsForeign || D->HasLayoutString ||
      !D->HasOnlyTypeParameters)
    return std::nullopt;

  const Target &T = Data.target();
  TypeDecl Type{.Is = D->Is,
                .Descriptor = At,
                .NumParameters = D->NumParameters,
                .FieldOffsetsOffset = T.bytes({D->FieldOffsetsWord}),
                .NumPayloadCases = D->NumPayloadCases,
                .NumEmptyCases =
                    D->Is == D->Enum ? D->NumFields - D->NumPayloadCases : 0,
                .MayBeNoncopyable = D->MayBeNoncopyable,
                .IsActor = D->IsActor,
                .NeedsInitialization = D->NeedsInitialization,
                .Accessor = Data.relative(D->AccessorField),
                .PatternWitnessesField =
                    valueWitnessesFieldOf(Data.relative(D->PatternField)),
                .SuperclassName = Data.relative(D->SuperclassField)};
  if (D->Is != D->Class || D->MembersStart)
    Type.ArgumentsOffset = T.bytes(
        {D->MembersStart.value_or(metadata::ValueGenericArguments.Words)});
  if (D->IsGeneric)
    readDepths(Type, D->ParentField);
  Type.HasOtherRequirements =
      any_of(D->Requirements,
             [](const GenericRequirement &R) { return R.Is == R.Other; });
  if (!readTables(D->Requirements, Type.Tables) ||
      Type.NumParameters + Type.Tables.size() != D->NumKeyArguments)
    return std::nullopt;

  if (auto Entries =
          decodeFields(Data.relative(D->FieldsField), D->NumFields)) {
    Type.Fields.emplace();
    for (auto [TypeField, IsIndirect] : *Entries)
      Type.Fields->push_back({Data.relative(TypeField), IsIndirect});
  }
  return Type;
}

void Declarations::readDepths(TypeDecl &Type, Address ParentField) const {
  Type.FirstAtDepth = {0};
  SmallVector<unsigned, 2> Counts{Type.NumParameters};
  unsigned NumParents = 0;
  while (auto Parent = decodeContext(Data.indirectable(ParentField))) {
    ParentField = Parent->ParentField;
    if (++NumParents > MaxAncestors)
      return;
    // A private type has an anonymous parent that repeats its own parameters.
    if (!Parent->IsGeneric || Parent->NumParameters == Counts.back())
      continue;
    // An extension or a function may stand for several depths.
    if (!Parent->isType())
      return;
    Counts.push_back(Parent->NumParameters);
  }
  append_range(Type.FirstAtDepth, reverse(drop_begin(Counts)));
}

bool Declarations::readTables(ArrayRef<GenericRequirement> Requirements,
                              SmallVectorImpl<TableRequirement> &Tables) {
  return all_of(Requirements, [&](const GenericRequirement &R) {
    if (R.Is != R.Conformance)
      return R.Is != R.OtherWithTable;
    Tables.push_back({Data.relative(R.SubjectField),
                      protocol(Data.indirectable(R.ProtocolField))});
    return Tables.back().Proto != nullptr;
  });
}

std::optional<ProtocolDecl> Declarations::readProtocol(Address At) const {
  std::optional<ProtocolDescriptor> D = decodeProtocol(At);
  if (!D || !D->HasEveryProtocol)
    return std::nullopt;
  ProtocolDecl Proto{At, D->IsClassBound, D->IsError, {}, D->FirstRequirement};
  StringRef Names = readString(Data.relative(D->TypeNamesField)).value_or("");
  for (const ProtocolDescriptor::Entry &Entry : D->Requirements) {
    if (Entry.Is == Entry.Unknown)
      return std::nullopt;
    Proto.Requirements.push_back({Entry.Is, Data.define(Entry.Proto)});
    if (Entry.Is == Entry.Type)
      std::tie(Proto.Requirements.back().Name, Names) = Names.split(' ');
  }
  return Proto;
}

std::optional<unsigned> ProtocolDecl::slotOf(Address Requirement) const {
  auto Index = indexOfEntry(Requirement.Offset - FirstRequirement.Offset);
  if (Requirement.Base != FirstRequirement.Base ||
      Requirement.In != FirstRequirement.In || !Index ||
      *Index >= Requirements.size())
    return std::nullopt;
  return *Index + 1;
}

std::pair<Address, Address> Declarations::subjectOf(Address At) const {
  auto [Type, Proto] = decodeTypeAndProtocol(At);
  return {Data.define(Type), Data.define(Proto)};
}

std::optional<ConformanceDecl> Declarations::readConformance(Address At) {
  std::optional<ConformanceDescriptor> D = decodeConformance(At);
  if (!D || D->HasPacks)
    return std::nullopt;
  auto [Type, Proto] = subjectOf(At);
  ConformanceDecl C{At,
                    protocol(Proto),
                    type(Type),
                    Data.relative(D->TableField),
                    D->IsInstantiated,
                    D->IsRetroactive,
                    !D->Conditions.empty()};
  if (!C.Conformer || !C.Proto || !readTables(D->Conditions, C.Conditions))
    return std::nullopt;
  if (D->Witnesses)
    for (const MethodEntry &Witness : *D->Witnesses)
      if (auto Slot = C.Proto->slotOf(Data.indirectable(Witness.KeyField)))
        C.ResilientWitnesses[*Slot] = Data.relative(Witness.FunctionField);
  return C;
}
