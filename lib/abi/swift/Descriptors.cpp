// The offsets and flags are from Swift's include/swift/ABI/Metadata.h,
// MetadataValues.h and GenericContext.h. None depends on the size of a word.

#include "abi/swift/Descriptors.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

namespace {

/// Of a method, a requirement, a resilient witness and the shape of a pack.
constexpr int64_t EntrySize = 8;

namespace context {
constexpr int64_t Parent = 4, Name = 8, AnonymousNumParameters = 8;

constexpr uint32_t KindMask = 0x1F;
constexpr uint32_t IsNoncopyable = 0x20;
constexpr uint32_t IsUnique = 0x40;
constexpr uint32_t IsGeneric = 0x80;
/// Of an anonymous context.
constexpr uint32_t HasMangledName = 1U << 16;
} // namespace context

namespace type {
constexpr int64_t Accessor = 12, Fields = 16;
constexpr int64_t NumValueFields = 20, ValueFieldOffsets = 24;
constexpr int64_t NumEmptyCases = 24, ValueTrailer = 28;
constexpr uint32_t NumPayloadCasesMask = 0xFFFFFF;

constexpr int64_t Superclass = 20, PositiveSizeInWords = 28;
constexpr int64_t NumImmediateMembers = 32, NumClassFields = 36;
constexpr int64_t ClassFieldOffsets = 40, ClassTrailer = 44;

constexpr uint32_t SingletonInitialization = 1U << 16;
constexpr uint32_t ForeignInitialization = 2U << 16;
/// More strings follow its name.
constexpr uint32_t HasImportInfo = 1U << 18;
constexpr uint32_t HasMadeMetadata = 1U << 19;
constexpr uint32_t HasLayoutString = 1U << 20;
constexpr uint32_t IsActor = 1U << 23;
constexpr uint32_t HasResilientSuperclass = 1U << 29;
constexpr uint32_t HasOverrideTable = 1U << 30;
constexpr uint32_t HasVTable = 1U << 31;
/// The version byte, an unassigned bit, default overrides, and members at
/// negative offsets.
constexpr uint32_t UnknownFlags = 0xFF00 | 1U << 21 | 1U << 22 | 1U << 28;
/// Those of them that no version of Swift has given a meaning.
constexpr uint32_t UnassignedFlags = 0xFF00 | 1U << 21;

constexpr int64_t OverrideSize = 12;
constexpr uint32_t MethodIsInstance = 0x10;
} // namespace type

namespace generics {
constexpr int64_t Pattern = 4, NumParameters = 8;
constexpr int64_t NumRequirements = 10, NumKeyArguments = 12;
constexpr int64_t Flags = 14, Parameters = 16;
constexpr uint32_t HasPacks = 1;
constexpr uint32_t HasConditionalInversions = 2;
/// A parameter that is a plain type, and has an argument in the metadata.
constexpr uint32_t IsKeyType = 0x80;

constexpr int64_t RequirementSize = 12, PatternWitnesses = 12;
constexpr int64_t RequirementSubject = 4, RequirementProtocol = 8;
/// A conformance requirement that comes with one witness table.
constexpr uint32_t RequiresTable = 0x80;
/// One that lifts a default requirement, as `~Copyable` does.
constexpr uint32_t AllowsMore = 5;
constexpr uint32_t KindMask = 0x1F, Layout = 0x1F;
} // namespace generics

namespace fields {
constexpr int64_t Count = 12, First = 16, Size = 12, Type = 4;
constexpr uint32_t IsIndirectCase = 1;
} // namespace fields

namespace protocol {
constexpr int64_t NumSignatureRequirements = 12, NumRequirements = 16;
constexpr int64_t TypeNames = 20, Trailer = 24;
constexpr uint32_t IsNotClassBound = 1U << 16;
/// `Error` is the only special protocol.
constexpr uint32_t IsSpecial = 0x3FU << 18;
constexpr uint32_t UnknownFlags = 0xFF00FF00;

constexpr uint32_t KindMask = 0xF;
constexpr uint32_t InheritedKind = 0;
constexpr uint32_t LastFunctionKind = 6;
constexpr uint32_t AssociatedTypeKind = 7;
constexpr uint32_t AssociatedConformanceKind = 8;
constexpr uint32_t IsInstance = 0x10;
} // namespace protocol

namespace conformance {
constexpr int64_t Type = 4, Table = 8, Flags = 12, Trailer = 16;

constexpr uint32_t TypeIsIndirect = 1U << 3;
constexpr uint32_t IsRetroactive = 1U << 6;
constexpr uint32_t NumConditionsMask = 0xFF00;
constexpr uint32_t HasResilientWitnesses = 1U << 16;
constexpr uint32_t IsInstantiated = 1U << 17;
constexpr uint32_t NumPacksMask = 0xFF000000;
/// Objective-C types, and whatever follows the generic witness table flag:
/// conformances of protocols, and those isolated to a global actor.
constexpr uint32_t UnknownFlags = 0x00FC0037;
constexpr uint32_t UnassignedFlags = 0x00F00007;
} // namespace conformance

} // namespace

static uint32_t numberAt(Address At, unsigned Bytes = 4) {
  return readInteger(At, Bytes).value_or(0);
}

/// Moves `Next` past the list. Returns whether that fits.
template <typename List, typename Decoder>
static bool decodeList(Address &Next, uint64_t Count, int64_t Stride, List &Out,
                       Decoder Decode) {
  if (Count > roomAt(Next) / Stride)
    return false;
  for (; Count; --Count, Next = Next + Stride)
    Out.push_back(Decode(Next));
  return true;
}

static bool decodeRequirements(Address &Next, uint64_t Count,
                               SmallVectorImpl<GenericRequirement> &Out) {
  return decodeList(
      Next, Count, generics::RequirementSize, Out, [](Address At) {
        uint32_t Flags = numberAt(At);
        auto Is =
            Flags == generics::RequiresTable ? GenericRequirement::Conformance
            : Flags == generics::AllowsMore  ? GenericRequirement::Relaxation
            : Flags & generics::RequiresTable
                ? GenericRequirement::OtherWithTable
                : GenericRequirement::Other;
        return GenericRequirement{Is, At + generics::RequirementSubject,
                                  At + generics::RequirementProtocol};
      });
}

/// A count, and then entries that each end with a key and a function.
static bool decodeKeyed(Address Header, int64_t Stride,
                        SmallVectorImpl<MethodEntry> &Out) {
  Address Next = Header + 4;
  return decodeList(Next, numberAt(Header), Stride, Out, [&](Address At) {
    return MethodEntry{At + (Stride - 4), At + (Stride - EntrySize)};
  });
}

static int64_t trailerOf(ContextDescriptor::Kind Is) {
  return Is == ContextDescriptor::Class ? type::ClassTrailer
                                        : type::ValueTrailer;
}

Address swift::readIndirectable(Address At) {
  Address Target = readRelativePointer(At);
  return Target.Offset & 1 ? readPointer(Target + -1) : Target;
}

Address swift::firstDescriptorIn(Address Name) {
  constexpr uint32_t Direct = 1, Indirect = 2;
  uint32_t Kind = numberAt(Name, 1);
  Address Target = Kind == Direct || Kind == Indirect
                       ? readRelativePointer(Name + 1)
                       : Address{};
  return Kind == Indirect ? readPointer(Target) : Target;
}

std::optional<ContextDescriptor> swift::decodeContext(Address At) {
  std::optional<uint64_t> Flags = readInteger(At, 4);
  if (!Flags)
    return std::nullopt;
  ContextDescriptor D{
      .Is = static_cast<ContextDescriptor::Kind>(*Flags & context::KindMask),
      .ParentField = At + context::Parent,
      .NameField = At + context::Name};
  D.IsGeneric = *Flags & context::IsGeneric;
  D.IsUnique = *Flags & context::IsUnique;
  D.MayBeNoncopyable = *Flags & context::IsNoncopyable;
  if (D.IsGeneric && D.isType())
    D.NumParameters =
        numberAt(At + trailerOf(D.Is) + generics::NumParameters, 2);
  else if (D.IsGeneric && D.Is == ContextDescriptor::Anonymous)
    D.NumParameters = numberAt(At + context::AnonymousNumParameters, 2);
  return D;
}

static bool decodeGenerics(Address &Next, TypeDescriptor &D) {
  Address Header = Next;
  uint64_t Flags =
      readInteger(Header + generics::Flags, 2).value_or(UINT16_MAX);
  D.PatternField = Header + generics::Pattern;
  D.NumKeyArguments = numberAt(Header + generics::NumKeyArguments, 2);
  D.HasPlainSignature = !Flags;
  D.HasOnlyTypeParameters =
      !(Flags & ~generics::HasConditionalInversions) &&
      all_of(seq(D.NumParameters), [&](unsigned Index) {
        return numberAt(Header + generics::Parameters + Index, 1) ==
               generics::IsKeyType;
      });
  D.IsWhole = !Flags || Flags == generics::HasPacks;
  Next = Header + generics::Parameters +
         static_cast<int64_t>(alignTo(D.NumParameters, 4));
  bool Fits = decodeRequirements(
      Next, numberAt(Header + generics::NumRequirements, 2), D.Requirements);
  if (Flags == generics::HasPacks)
    Next = Next + 4 + numberAt(Next, 2) * EntrySize;
  return Fits;
}

static bool decodeMethods(Address Next, uint32_t Flags, TypeDescriptor &D) {
  Next = Next + (Flags & type::HasResilientSuperclass ? 4 : 0) +
         (D.IsForeign ? 4 : 0) + (D.NeedsInitialization ? 12 : 0);
  if (Flags & type::HasVTable) {
    if (D.MembersEnd)
      D.FirstMethodWord = readInteger(Next, 4);
    uint32_t Count = numberAt(Next + 4);
    D.FirstMethod = Next = Next + EntrySize;
    if (!decodeList(Next, Count, EntrySize, D.Methods, [](Address At) {
          return MethodEntry{
              At + 4, {}, (numberAt(At) & type::MethodIsInstance) != 0};
        }))
      return false;
  }
  return !(Flags & type::HasOverrideTable) ||
         decodeKeyed(Next, type::OverrideSize, D.Overrides);
}

std::optional<TypeDescriptor> swift::decodeType(Address At) {
  uint32_t Flags = numberAt(At);
  TypeDescriptor D{decodeContext(At).value_or(ContextDescriptor{})};
  if (!D.isType() || D.Is > ContextDescriptor::Enum ||
      Flags & type::UnknownFlags)
    return std::nullopt;
  D.NeedsInitialization = Flags & type::SingletonInitialization;
  D.IsForeign = Flags & type::ForeignInitialization;
  D.HasLayoutString = Flags & type::HasLayoutString;
  D.AccessorField = At + type::Accessor;
  D.FieldsField = At + type::Fields;
  Address Next = At + trailerOf(D.Is);
  if (D.IsGeneric && !decodeGenerics(Next, D))
    return std::nullopt;

  if (D.Is == ContextDescriptor::Struct) {
    D.NumFields = numberAt(At + type::NumValueFields);
    D.FieldOffsetsWord = numberAt(At + type::ValueFieldOffsets);
  } else if (D.Is == ContextDescriptor::Enum) {
    D.NumPayloadCases =
        numberAt(At + type::NumValueFields) & type::NumPayloadCasesMask;
    D.NumFields = D.NumPayloadCases + numberAt(At + type::NumEmptyCases);
  } else {
    D.IsActor = Flags & type::IsActor;
    D.SuperclassField = At + type::Superclass;
    D.IsRootClass = readInteger(D.SuperclassField, 4) == 0;
    D.NumFields = numberAt(At + type::NumClassFields);
    D.FieldOffsetsWord = numberAt(At + type::ClassFieldOffsets);
    if (!(Flags & type::HasResilientSuperclass)) {
      D.MembersEnd = readInteger(At + type::PositiveSizeInWords, 4);
      std::optional<int64_t> Own =
          readInteger(At + type::NumImmediateMembers, 4);
      if (!D.MembersEnd || !Own)
        return std::nullopt;
      D.MembersStart = *D.MembersEnd - *Own;
    }
    if (D.IsWhole && !decodeMethods(Next, Flags, D))
      return std::nullopt;
  }
  return D;
}

std::optional<SmallVector<FieldEntry, 0>> swift::decodeFields(Address At,
                                                              unsigned Count) {
  SmallVector<FieldEntry, 0> All;
  Address Next = At + fields::First;
  if (readInteger(At + fields::Count, 4) != Count ||
      !decodeList(Next, Count, fields::Size, All, [](Address Each) {
        return FieldEntry{Each + fields::Type,
                          (numberAt(Each) & fields::IsIndirectCase) != 0};
      }))
    return std::nullopt;
  return All;
}

static ProtocolDescriptor::Entry decodeProtocolEntry(Address At) {
  using Entry = ProtocolDescriptor::Entry;
  uint32_t Flags = readInteger(At, 4).value_or(protocol::KindMask);
  uint32_t Kind = Flags & protocol::KindMask;
  auto Is = Kind == protocol::InheritedKind               ? Entry::Inherited
            : Kind <= protocol::LastFunctionKind          ? Entry::Function
            : Kind == protocol::AssociatedTypeKind        ? Entry::Type
            : Kind == protocol::AssociatedConformanceKind ? Entry::Conformance
                                                          : Entry::Unknown;
  return {Is, {At + 4, {}, (Flags & protocol::IsInstance) != 0}};
}

std::optional<ProtocolDescriptor> swift::decodeProtocol(Address At) {
  uint32_t Flags = numberAt(At);
  ProtocolDescriptor D{.IsClassBound = !(Flags & protocol::IsNotClassBound),
                       .IsError = (Flags & protocol::IsSpecial) != 0,
                       .TypeNamesField = At + protocol::TypeNames};
  SmallVector<GenericRequirement> Signature;
  Address Next = At + protocol::Trailer;
  if ((Flags & context::KindMask) != ContextDescriptor::Protocol ||
      Flags & protocol::UnknownFlags ||
      !decodeRequirements(
          Next, numberAt(At + protocol::NumSignatureRequirements), Signature))
    return std::nullopt;
  D.FirstRequirement = Next;
  if (!decodeList(Next, numberAt(At + protocol::NumRequirements), EntrySize,
                  D.Requirements, decodeProtocolEntry))
    return std::nullopt;

  // The conformances of the signature get their slots in the same order.
  erase_if(Signature, [](const GenericRequirement &R) {
    return R.Is != GenericRequirement::Conformance;
  });
  auto Tables = make_filter_range(D.Requirements, [](const auto &R) {
    return R.Is == R.Inherited || R.Is == R.Conformance;
  });
  D.HasEveryProtocol = range_size(Tables) == Signature.size();
  if (D.HasEveryProtocol)
    for (auto [Entry, Required] : zip(Tables, Signature))
      Entry.Proto = readIndirectable(Required.ProtocolField);
  return D;
}

std::pair<Address, Address> swift::decodeTypeAndProtocol(Address At) {
  Address Type = readRelativePointer(At + conformance::Type);
  bool IsIndirect =
      numberAt(At + conformance::Flags) & conformance::TypeIsIndirect;
  return {IsIndirect ? readPointer(Type) : Type, readIndirectable(At)};
}

std::optional<ConformanceDescriptor> swift::decodeConformance(Address At) {
  uint64_t Flags = readInteger(At + conformance::Flags, 4).value_or(UINT32_MAX);
  uint32_t NumPacks = (Flags & conformance::NumPacksMask) >> 24;
  ConformanceDescriptor D{.HasPacks = NumPacks != 0,
                          .TableField = At + conformance::Table};
  D.IsInstantiated = Flags & conformance::IsInstantiated;
  D.IsRetroactive = Flags & conformance::IsRetroactive;
  D.ConditionsEnd = At + conformance::Trailer + (D.IsRetroactive ? 4 : 0);
  if (Flags & conformance::UnknownFlags ||
      !decodeRequirements(D.ConditionsEnd,
                          (Flags & conformance::NumConditionsMask) >> CHAR_BIT,
                          D.Conditions) ||
      (Flags & conformance::HasResilientWitnesses &&
       !decodeKeyed(D.ConditionsEnd + NumPacks * EntrySize, EntrySize,
                    D.Witnesses.emplace())))
    return std::nullopt;
  return D;
}

SmallVector<Replacement, 0> swift::decodeReplacements(Address Section) {
  // From MetadataLookup.cpp. Each list starts with its flags and its length.
  constexpr int64_t Length = 4, First = 8, ReplacementSize = 16;
  SmallVector<Address> Scopes;
  SmallVector<Replacement, 0> All;
  Address Next = Section + First;
  if (numberAt(Section) || !decodeList(Next, numberAt(Section + Length),
                                       EntrySize, Scopes, readRelativePointer))
    return {};
  for (Address Scope : Scopes)
    if (Next = Scope + First; !numberAt(Scope))
      decodeList(
          Next, numberAt(Scope + Length), ReplacementSize, All, [](Address At) {
            return Replacement{At, At + 4, At + 8,
                               readRelativePointer(readIndirectable(At))};
          });
  return All;
}

std::optional<uint64_t> swift::indexOfEntry(int64_t Distance) {
  return Distance < 0 || Distance % EntrySize
             ? std::nullopt
             : std::optional(Distance / EntrySize);
}

Address swift::valueWitnessesFieldOf(Address Pattern) {
  return Pattern + generics::PatternWitnesses;
}

bool swift::describesClosure(Address At) {
  // It counts captures, sources of metadata, and generic bindings.
  return numberAt(At) > 1 || numberAt(At + EntrySize) > 0;
}

bool swift::hasUnassignedFlags(Address At, bool IsConformance) {
  if (IsConformance)
    return numberAt(At + conformance::Flags) & conformance::UnassignedFlags;
  bool IsProtocol =
      (numberAt(At) & context::KindMask) == ContextDescriptor::Protocol;
  return numberAt(At) &
         (IsProtocol ? protocol::UnknownFlags : type::UnassignedFlags);
}

namespace {

/// Lists the words of a descriptor in order. Each step returns whether the next
/// one's place is known.
class WordLister {
public:
  explicit WordLister(Address Start) : Start(Start), Room(roomAt(Start)) {}

  DescriptorWords run(bool IsConformance) {
    Out.IsWhole = !hasUnassignedFlags(Start, IsConformance) &&
                  (IsConformance ? addConformance() : addContext());
    return std::move(Out);
  }

private:
  using enum DescriptorWords::Kind;

  Address next() const {
    return Start + static_cast<int64_t>(Out.All.size() * 4);
  }

  bool add(std::initializer_list<DescriptorWords::Kind> Entry,
           uint64_t Count = 1) {
    if ((Out.All.size() + Entry.size() * Count) * 4 > Room)
      return false;
    for (; Count; --Count)
      Out.All.append(Entry);
    return true;
  }

  bool addCounted(std::initializer_list<DescriptorWords::Kind> Entry) {
    uint32_t Count = numberAt(next());
    return add({Number}) && add(Entry, Count);
  }

  bool addRequirements(uint32_t Count) {
    for (; Count; --Count) {
      uint32_t Kind = numberAt(next()) & generics::KindMask;
      bool HasNumber = Kind == generics::AllowsMore || Kind == generics::Layout;
      if ((!HasNumber && Kind > generics::AllowsMore) ||
          !add({Number, Pointer, HasNumber ? Number : Pointer}))
        return false;
    }
    return true;
  }

  bool addGenerics() {
    // In a type, two pointers come first.
    Address Header = next() + -generics::NumParameters;
    uint32_t Flags = numberAt(Header + generics::Flags, 2);
    return add({Number},
               2 + divideCeil(numberAt(Header + generics::NumParameters, 2),
                              4)) &&
           addRequirements(numberAt(Header + generics::NumRequirements, 2)) &&
           (!Flags || (Flags == generics::HasPacks &&
                       add({Number}, 1 + 2 * numberAt(next(), 2))));
  }

  bool addType(uint32_t Flags, bool IsClass) {
    bool IsGeneric = Flags & context::IsGeneric;
    bool IsResilient = IsClass && Flags & type::HasResilientSuperclass;
    if (!add(
            {Flags & type::HasImportInfo ? Pointer : Text, Pointer, Pointer}) ||
        (IsClass &&
         !add({Pointer, IsResilient ? Pointer : Number, Number, Number})) ||
        !add({Number, Number}) || Flags & type::UnknownFlags ||
        (IsGeneric && !(add({Pointer, Pointer}) && addGenerics())) ||
        !add({Pointer}, IsResilient +
                            (Flags & type::ForeignInitialization ? 1 : 0) +
                            (Flags & type::SingletonInitialization ? 3 : 0)))
      return false;
    if (IsClass && ((Flags & type::HasVTable &&
                     !(add({Number}) && addCounted({Number, Pointer}))) ||
                    (Flags & type::HasOverrideTable &&
                     !addCounted({Pointer, Pointer, Pointer}))))
      return false;
    if (IsGeneric && Flags & type::HasMadeMetadata) {
      // A class has an accessor for each, and a token follows.
      uint64_t Count = numberAt(next());
      if (!add({Number}) || !add({Pointer}, Count * (IsClass ? 2 : 1) + 1))
        return false;
    }
    return !(Flags & context::IsNoncopyable) &&
           (IsGeneric || !(Flags & type::HasMadeMetadata));
  }

  bool addContext() {
    uint32_t Flags = numberAt(Start);
    uint32_t Kind = Flags & context::KindMask;
    bool IsPlain = !(Flags & context::IsGeneric);
    if (!add({Number, Parent}))
      return false;
    switch (Kind) {
    case ContextDescriptor::Module:
      return add({Text});
    case ContextDescriptor::Extension:
      return add({Pointer}) && (IsPlain || addGenerics());
    case ContextDescriptor::Anonymous:
      return (IsPlain || addGenerics()) &&
             add({Text}, Flags & context::HasMangledName ? 1 : 0);
    case ContextDescriptor::Protocol:
      return add({Text, Number, Number, Text}) &&
             addRequirements(
                 numberAt(Start + protocol::NumSignatureRequirements)) &&
             add({Number, Pointer},
                 numberAt(Start + protocol::NumRequirements));
    case ContextDescriptor::Class:
    case ContextDescriptor::Struct:
    case ContextDescriptor::Enum:
      return addType(Flags, Kind == ContextDescriptor::Class);
    default:
      return false;
    }
  }

  bool addConformance() {
    uint32_t Flags = numberAt(Start + conformance::Flags);
    return add({Pointer, Pointer, Pointer, Number}) &&
           add({Pointer}, Flags & conformance::IsRetroactive ? 1 : 0) &&
           addRequirements((Flags & conformance::NumConditionsMask) >>
                           CHAR_BIT) &&
           add({Number, Number}, (Flags & conformance::NumPacksMask) >> 24) &&
           (!(Flags & conformance::HasResilientWitnesses) ||
            addCounted({Pointer, Pointer})) &&
           (!(Flags & conformance::IsInstantiated) ||
            add({Number, Pointer, Pointer})) &&
           !(Flags & conformance::UnknownFlags);
  }

  Address Start;
  uint64_t Room;
  DescriptorWords Out;
};

} // namespace

DescriptorWords swift::decodeWords(Address At, bool IsConformance) {
  return WordLister(At).run(IsConformance);
}
