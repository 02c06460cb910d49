// The offsets and flags of Swift's metadata and objects, from Swift's
// include/swift/ABI/Metadata.h and MetadataValues.h.

#ifndef XLTO_ABI_SWIFT_LAYOUT_H
#define XLTO_ABI_SWIFT_LAYOUT_H

#include "target/Target.h"

namespace xlto::swift::layout {

inline constexpr Extent ObjectHeader{2};
/// The half of the header's counts that is zero if there is one strong
/// reference, no side table, and no deinit in progress.
inline constexpr Extent StrongCount{1, 4};
inline constexpr Extent FirstArrayElement{4};
/// Where an existential holds a small value. Its type and tables follow.
inline constexpr Extent ValueBuffer{3};
/// Where the caller of an accessor holds its frame.
inline constexpr Extent FrameBuffer{4};

/// The flags of `swift_beginAccess`.
namespace access {
inline constexpr uint64_t Modifies = 1;
inline constexpr uint64_t IsTracked = 32;
} // namespace access

namespace metadata {
/// From the start of the global to the address that code passes around.
inline constexpr Extent ValueAddressPoint{2};
inline constexpr Extent ClassAddressPoint{3};
inline constexpr Extent ValueDescriptor{1};
inline constexpr Extent ClassDescriptor{2, 24};
/// Where a class ends its fixed fields and starts its members.
inline constexpr Extent FirstClassMember{4, 24};
inline constexpr Extent CaptureDescriptor{2};
inline constexpr Extent ValueGenericArguments{2};
inline constexpr Extent ValueWitnesses{-1};
inline constexpr Extent Destructor{-2};
inline constexpr Extent InstanceSize{2, 8};
inline constexpr Extent InstanceAlignmentMask{2, 12};
inline constexpr Extent TupleLabels{2};
/// Each element is a type, and then an offset.
inline constexpr Extent TupleElements{3};
inline constexpr Extent TupleElementSize{2};
} // namespace metadata

namespace witnesses {
inline constexpr Extent Destroy{1}, InitializeWithCopy{2};
inline constexpr Extent AssignWithCopy{3}, AssignWithTake{5};
inline constexpr Extent SizeOffset{8};
inline constexpr Extent StrideOffset{9};
inline constexpr Extent FlagsOffset{10};
inline constexpr Extent ExtraInhabitantsOffset{10, 4};
inline constexpr Extent FirstForEnums{10, 8};

/// How many arguments the function at this offset takes, or zero if none is
/// there.
inline unsigned arityAt(int64_t Offset, const Target &T) {
  constexpr unsigned Common[] = {3, 2, 3, 3, 3, 3, 3, 4}, OfEnums[] = {2, 2, 3};
  uint64_t Index = Offset / T.WordSize;
  uint64_t Later = (Offset - T.bytes(FirstForEnums)) / T.WordSize;
  return Index < std::size(Common)    ? Common[Index]
         : Later < std::size(OfEnums) ? OfEnums[Later]
                                      : 0;
}

inline constexpr uint32_t AlignmentMask = 0xFF;
inline constexpr uint32_t IsNontrivial = 1U << 16;
inline constexpr uint32_t IsOutOfLine = 1U << 17;
inline constexpr uint32_t IsNotBitwiseTakable = 1U << 20;
inline constexpr uint32_t HasEnumWitnesses = 1U << 21;
inline constexpr uint32_t IsIncomplete = 1U << 22;
inline constexpr uint32_t IsNotBitwiseBorrowable = 1U << 24;
inline constexpr uint32_t IsAddressable = 1U << 25;
} // namespace witnesses

} // namespace xlto::swift::layout

#endif
