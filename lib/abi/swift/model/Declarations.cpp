#include "abi/swift/model/Declarations.h"
#include "abi/swift/Layout.h"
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
  uint32_t Flags = word(At);
  uint32_t Kind = Flags & context::KindMask;
  if (Kind < context::ClassKind || Kind > context::EnumKind ||
      !(Flags & context::IsUnique) ||
      Flags & (type::UnknownFlags | type::ForeignInitialization |
               type::HasLayoutString))
    return std::nullopt;

  TypeDecl Type;
  Type.Descriptor = At;
  Type.MayBeNoncopyable = Flags & context::IsNoncopyable;
  Type.NeedsInitialization = Flags & type::SingletonInitialization;
  Address Trailer = At + type::ValueTrailer;
  Type.ArgumentsOffset = metadata::ValueGenericArguments;
  if (Kind == context::StructKind) {
    Type.FieldOffsetsOffset = WordSize * word(At + type::ValueFieldOffsets);
  } else if (Kind == context::EnumKind) {
    Type.Is = TypeDecl::Enum;
    Type.NumPayloadCases =
        word(At + type::NumValueFields) & type::NumPayloadCasesMask;
    Type.NumEmptyCases = word(At + type::NumEmptyCases);
  } else {
    Type.Is = TypeDecl::Class;
    Type.IsActor = Flags & type::IsActor;
    Trailer = At + type::ClassTrailer;
    Type.SuperclassName = Data.relative(At + type::Superclass);
    Type.FieldOffsetsOffset = WordSize * word(At + type::ClassFieldOffsets);
    Type.ArgumentsOffset = WordSize * (word(At + type::PositiveSizeInWords) -
                                       word(At + type::NumImmediateMembers));
    if (Flags & type::HasResilientSuperclass)
      Type.ArgumentsOffset.reset();
  }
  if (Flags & context::IsGeneric && !readGenerics(Trailer, Type))
    return std::nullopt;
  readFields(Type);
  return Type;
}

bool Declarations::readGenerics(Address Header, TypeDecl &Type) {
  auto Half = [&](int64_t Offset) {
    return static_cast<unsigned>(Data.integer(Header + Offset, 2).value_or(0));
  };
  Type.Pattern = Data.relative(Header + generics::Pattern);
  Type.NumParameters = Half(generics::NumParameters);
  if (Half(generics::Flags) & ~generics::HasConditionalInversions)
    return false;
  for (unsigned Index : seq(Type.NumParameters))
    if (Data.integer(Header + generics::Parameters + Index, 1) !=
        generics::IsKeyType)
      return false;
  readDepths(Type);
  Address First = Header + generics::Parameters +
                  static_cast<int64_t>(alignTo(Type.NumParameters, 4));
  unsigned Count = Half(generics::NumRequirements);
  if (!Data.hasRoom(First, Count, generics::RequirementSize))
    return false;
  Type.HasOtherRequirements = any_of(seq(Count), [&](unsigned Index) {
    uint32_t Flags = word(First + Index * generics::RequirementSize);
    return Flags != generics::RequiresTable && Flags != generics::AllowsMore;
  });
  return readRequirements(First, Count, Type.Tables) &&
         Type.NumParameters + Type.Tables.size() ==
             Half(generics::NumKeyArguments);
}

void Declarations::readDepths(TypeDecl &Type) const {
  Type.FirstAtDepth = {0};
  SmallVector<unsigned, 2> Counts{Type.NumParameters};
  unsigned NumParents = 0;
  for (Address Parent = Data.indirectable(Type.Descriptor + context::Parent);
       Parent; Parent = Data.indirectable(Parent + context::Parent)) {
    if (++NumParents > MaxAncestors)
      return;
    uint32_t Kind = word(Parent) & context::KindMask;
    // A private type has an anonymous parent that repeats its own parameters.
    bool IsPrivacy = Kind == context::AnonymousKind &&
                     Data.integer(Parent + context::AnonymousNumParameters,
                                  2) == Counts.back();
    if (!(word(Parent) & context::IsGeneric) || IsPrivacy)
      continue;
    // An extension or a function may stand for several depths.
    if (Kind < context::ClassKind)
      return;
    Address Header = Parent + (Kind == context::ClassKind ? type::ClassTrailer
                                                          : type::ValueTrailer);
    unsigned Count =
        Data.integer(Header + generics::NumParameters, 2).value_or(0);
    if (Count != Counts.back())
      Counts.push_back(Count);
  }
  append_range(Type.FirstAtDepth, reverse(drop_begin(Counts)));
}

bool Declarations::readRequirements(Address First, unsigned Count,
                                    SmallVectorImpl<TableRequirement> &Tables) {
  for (unsigned Index : seq(Count)) {
    Address At = First + Index * generics::RequirementSize;
    if (!(word(At) & generics::RequiresTable))
      continue;
    Tables.push_back(
        {Data.relative(At + generics::RequirementSubject),
         protocol(Data.indirectable(At + generics::RequirementProtocol))});
    if (word(At) != generics::RequiresTable || !Tables.back().Proto)
      return false;
  }
  return true;
}

void Declarations::readFields(TypeDecl &Type) const {
  Address List = Data.relative(Type.Descriptor + type::Fields);
  unsigned Count = Type.Is == TypeDecl::Enum
                       ? Type.NumPayloadCases + Type.NumEmptyCases
                       : word(Type.Descriptor + (Type.Is == TypeDecl::Class
                                                     ? type::NumClassFields
                                                     : type::NumValueFields));
  if (Data.integer(List + fields::Count, 4) != Count ||
      !Data.hasRoom(List + fields::First, Count, fields::Size))
    return;
  Type.Fields.emplace();
  for (unsigned Index : seq(Count)) {
    Address At = List + fields::First + Index * fields::Size;
    Type.Fields->push_back({Data.relative(At + fields::Type),
                            (word(At) & fields::IsIndirectCase) != 0});
  }
}

std::optional<ProtocolDecl> Declarations::readProtocol(Address At) const {
  uint32_t Flags = word(At);
  if ((Flags & context::KindMask) != context::ProtocolKind ||
      Flags & protocol::UnknownFlags)
    return std::nullopt;
  ProtocolDecl Proto;
  Proto.Descriptor = At;
  Proto.IsClassBound = !(Flags & protocol::IsNotClassBound);
  Proto.IsError = Flags & protocol::IsSpecial;

  // The conformances of the signature get their slots in the same order.
  SmallVector<Address> Conformed;
  Address Next = At + protocol::Trailer;
  unsigned InSignature = word(At + protocol::NumSignatureRequirements);
  unsigned NumRequirements = word(At + protocol::NumRequirements);
  if (!Data.hasRoom(Next, InSignature, generics::RequirementSize) ||
      !Data.hasRoom(Next + InSignature * generics::RequirementSize,
                    NumRequirements, protocol::RequirementSize))
    return std::nullopt;
  for (unsigned Left = InSignature; Left;
       --Left, Next = Next + generics::RequirementSize)
    if (word(Next) == generics::RequiresTable)
      Conformed.push_back(
          Data.indirectable(Next + generics::RequirementProtocol));
  ArrayRef<Address> Unplaced = Conformed;
  StringRef Names =
      Data.string(Data.relative(At + protocol::TypeNames)).value_or("");

  using Requirement = ProtocolDecl::Requirement;
  Proto.FirstRequirement = Next;
  for (unsigned Left = NumRequirements; Left;
       --Left, Next = Next + protocol::RequirementSize) {
    uint32_t Kind = word(Next) & protocol::KindMask;
    Requirement &R = Proto.Requirements.emplace_back();
    if (Kind == protocol::AssociatedTypeKind) {
      R.Is = Requirement::Type;
      std::tie(R.Name, Names) = Names.split(' ');
    } else if (Kind == protocol::InheritedKind ||
               Kind == protocol::AssociatedConformanceKind) {
      if (Unplaced.empty())
        return std::nullopt;
      R.Is = Kind == protocol::InheritedKind ? Requirement::Inherited
                                             : Requirement::Conformance;
      R.Proto = Unplaced.consume_front();
    } else if (Kind > protocol::LastFunctionKind) {
      return std::nullopt;
    }
  }
  return Unplaced.empty() ? std::optional(std::move(Proto)) : std::nullopt;
}

std::optional<unsigned> ProtocolDecl::slotOf(Address Requirement) const {
  int64_t Distance = Requirement.Offset - FirstRequirement.Offset;
  unsigned Slot = Distance / protocol::RequirementSize + 1;
  if (Requirement.Base != FirstRequirement.Base || Distance < 0 ||
      Distance % protocol::RequirementSize || !at(Slot))
    return std::nullopt;
  return Slot;
}

std::pair<Address, Address> Declarations::subjectOf(Address At) const {
  Address Type = Data.relative(At + conformance::Type);
  if (word(At + conformance::Flags) & conformance::TypeIsIndirect)
    Type = Data.pointer(Type);
  return {Type, Data.indirectable(At)};
}

std::optional<ConformanceDecl> Declarations::readConformance(Address At) {
  uint32_t Flags = word(At + conformance::Flags);
  auto [Type, Proto] = subjectOf(At);
  ConformanceDecl C;
  C.Descriptor = At;
  C.Conformer = type(Type);
  C.Proto = protocol(Proto);
  if (!C.Conformer || !C.Proto ||
      Flags & (conformance::UnknownFlags | conformance::NumPacksMask))
    return std::nullopt;
  C.Pattern = Data.relative(At + conformance::Table);
  C.IsInstantiated = Flags & conformance::IsInstantiated;
  C.IsRetroactive = Flags & conformance::IsRetroactive;

  Address Next = At + conformance::Trailer + (C.IsRetroactive ? 4 : 0);
  unsigned NumConditions = (Flags & conformance::NumConditionsMask) >> 8;
  C.IsConditional = NumConditions;
  if (!readRequirements(Next, NumConditions, C.Conditions))
    return std::nullopt;
  Next = Next + NumConditions * generics::RequirementSize;
  unsigned NumResilient =
      Flags & conformance::HasResilientWitnesses ? word(Next) : 0;
  if (!Data.hasRoom(Next + 4, NumResilient, conformance::ResilientWitnessSize))
    return std::nullopt;
  for (unsigned Index : seq(NumResilient)) {
    Address Entry = Next + 4 + Index * conformance::ResilientWitnessSize;
    if (auto Slot = C.Proto->slotOf(Data.indirectable(Entry)))
      C.ResilientWitnesses[*Slot] = Data.relative(Entry + 4);
  }
  return C;
}
