// Byte offsets and flags of Swift's descriptors on 64-bit ELF targets, from
// Swift's include/swift/ABI/Metadata.h, MetadataValues.h and GenericContext.h.

#ifndef XLTO_ABI_SWIFT_LAYOUT_H
#define XLTO_ABI_SWIFT_LAYOUT_H

#include <cstdint>

namespace xlto::swift::layout {

namespace context {
inline constexpr int64_t Parent = 4;
inline constexpr int64_t Name = 8;
inline constexpr int64_t AnonymousNumParameters = 8;

inline constexpr uint32_t KindMask = 0x1F;
inline constexpr uint32_t ModuleKind = 0;
inline constexpr uint32_t AnonymousKind = 2;
inline constexpr uint32_t ProtocolKind = 3;
inline constexpr uint32_t ClassKind = 16;
inline constexpr uint32_t StructKind = 17;
inline constexpr uint32_t EnumKind = 18;
inline constexpr uint32_t IsNoncopyable = 0x20;
inline constexpr uint32_t IsUnique = 0x40;
inline constexpr uint32_t IsGeneric = 0x80;
} // namespace context

namespace type {
inline constexpr int64_t Accessor = 12;
inline constexpr int64_t Fields = 16;
inline constexpr int64_t NumValueFields = 20;
inline constexpr int64_t ValueFieldOffsets = 24;
inline constexpr int64_t NumEmptyCases = 24;
inline constexpr int64_t ValueTrailer = 28;
inline constexpr uint32_t NumPayloadCasesMask = 0xFFFFFF;

inline constexpr int64_t Superclass = 20;
inline constexpr int64_t PositiveSizeInWords = 28;
inline constexpr int64_t NumImmediateMembers = 32;
inline constexpr int64_t NumClassFields = 36;
inline constexpr int64_t ClassFieldOffsets = 40;
inline constexpr int64_t ClassTrailer = 44;

inline constexpr uint32_t SingletonInitialization = 1U << 16;
inline constexpr uint32_t ForeignInitialization = 2U << 16;
inline constexpr uint32_t HasLayoutString = 1U << 20;
inline constexpr uint32_t IsActor = 1U << 23;
inline constexpr uint32_t HasResilientSuperclass = 1U << 29;
inline constexpr uint32_t HasOverrideTable = 1U << 30;
inline constexpr uint32_t HasVTable = 1U << 31;
/// The version byte, an unassigned bit, default overrides, and members at
/// negative offsets.
inline constexpr uint32_t UnknownFlags =
    0xFF00 | 1U << 21 | 1U << 22 | 1U << 28;
/// Those of them that no version of Swift has given a meaning.
inline constexpr uint32_t UnassignedFlags = 0xFF00 | 1U << 21;

inline constexpr int64_t MethodSize = 8;
inline constexpr int64_t OverrideSize = 12;
inline constexpr uint32_t MethodIsInstance = 0x10;
} // namespace type

namespace generics {
inline constexpr int64_t Pattern = 4;
inline constexpr int64_t NumParameters = 8;
inline constexpr int64_t NumRequirements = 10;
inline constexpr int64_t NumKeyArguments = 12;
inline constexpr int64_t Flags = 14;
inline constexpr int64_t Parameters = 16;
inline constexpr uint32_t HasPacks = 1;
inline constexpr uint32_t HasConditionalInversions = 2;
/// A parameter that is a plain type, and has an argument in the metadata.
inline constexpr uint32_t IsKeyType = 0x80;

inline constexpr int64_t RequirementSize = 12;
inline constexpr int64_t RequirementSubject = 4;
inline constexpr int64_t RequirementProtocol = 8;
/// A conformance requirement that comes with one witness table.
inline constexpr uint32_t RequiresTable = 0x80;
/// One that lifts a default requirement, as `~Copyable` does.
inline constexpr uint32_t AllowsMore = 5;
} // namespace generics

namespace metadata {
/// From the start of the global to the address that code passes around.
inline constexpr int64_t ValueAddressPoint = 16;
inline constexpr int64_t ClassAddressPoint = 24;
inline constexpr int64_t ValueDescriptor = 8;
inline constexpr int64_t ClassDescriptor = 40;
inline constexpr int64_t ValueGenericArguments = 16;
inline constexpr int64_t ValueWitnesses = -8;
inline constexpr int64_t Destructor = -16;
inline constexpr int64_t InstanceSize = 24;
inline constexpr int64_t InstanceAlignmentMask = 28;
inline constexpr int64_t TupleElements = 24;
inline constexpr int64_t TupleElementSize = 16;
inline constexpr int64_t TupleElementOffset = 8;
} // namespace metadata

namespace pattern {
inline constexpr int64_t ValueWitnesses = 12;
} // namespace pattern

namespace witnesses {
inline constexpr int64_t SizeOffset = 64;
inline constexpr int64_t StrideOffset = 72;
inline constexpr int64_t FlagsOffset = 80;
inline constexpr int64_t ExtraInhabitantsOffset = 84;

inline constexpr uint32_t AlignmentMask = 0xFF;
inline constexpr uint32_t IsNontrivial = 1U << 16;
inline constexpr uint32_t IsOutOfLine = 1U << 17;
inline constexpr uint32_t IsNotBitwiseTakable = 1U << 20;
inline constexpr uint32_t HasEnumWitnesses = 1U << 21;
inline constexpr uint32_t IsIncomplete = 1U << 22;
inline constexpr uint32_t IsNotBitwiseBorrowable = 1U << 24;
inline constexpr uint32_t IsAddressable = 1U << 25;
} // namespace witnesses

namespace fields {
inline constexpr int64_t Count = 12;
inline constexpr int64_t First = 16;
inline constexpr int64_t Size = 12;
inline constexpr int64_t Type = 4;
inline constexpr uint32_t IsIndirectCase = 1;
} // namespace fields

namespace protocol {
inline constexpr int64_t NumSignatureRequirements = 12;
inline constexpr int64_t NumRequirements = 16;
inline constexpr int64_t TypeNames = 20;
inline constexpr int64_t Trailer = 24;
inline constexpr uint32_t IsNotClassBound = 1U << 16;
/// `Error` is the only special protocol.
inline constexpr uint32_t IsSpecial = 0x3FU << 18;
inline constexpr uint32_t UnknownFlags = 0xFF00FF00;

inline constexpr int64_t RequirementSize = 8;
inline constexpr uint32_t KindMask = 0xF;
inline constexpr uint32_t InheritedKind = 0;
inline constexpr uint32_t LastFunctionKind = 6;
inline constexpr uint32_t AssociatedTypeKind = 7;
inline constexpr uint32_t AssociatedConformanceKind = 8;
inline constexpr uint32_t IsInstance = 0x10;
} // namespace protocol

namespace conformance {
inline constexpr int64_t Type = 4;
inline constexpr int64_t Table = 8;
inline constexpr int64_t Flags = 12;
inline constexpr int64_t Trailer = 16;

inline constexpr uint32_t TypeIsIndirect = 1U << 3;
inline constexpr uint32_t IsRetroactive = 1U << 6;
inline constexpr uint32_t NumConditionsMask = 0xFF00;
inline constexpr uint32_t HasResilientWitnesses = 1U << 16;
inline constexpr uint32_t IsInstantiated = 1U << 17;
inline constexpr uint32_t NumPacksMask = 0xFF000000;
inline constexpr int64_t ResilientWitnessSize = 8;
/// Objective-C types, and whatever follows the generic witness table flag:
/// conformances of protocols, and those isolated to a global actor.
inline constexpr uint32_t UnknownFlags = 0x00FC0037;
inline constexpr uint32_t UnassignedFlags = 0x00F00007;
} // namespace conformance

} // namespace xlto::swift::layout

#endif
