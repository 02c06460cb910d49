// How values of a concrete type lie in memory, by the ABI's rules.

#ifndef XLTO_ABI_SWIFT_MODEL_VALUELAYOUT_H
#define XLTO_ABI_SWIFT_MODEL_VALUELAYOUT_H

#include "abi/swift/Layout.h"
#include "abi/swift/model/Types.h"

namespace xlto::swift {

struct ValueLayout {
  enum Form : uint8_t {
    /// Only the numbers are known.
    Opaque,
    /// Plain bits around at most one counted reference.
    Scalar,
    /// Members side by side.
    Aggregate,
    /// An enum whose members are the payloads of its cases.
    SinglePayload,
    MultiPayload,
  };
  struct Member {
    const ConcreteType *Type;
    const ValueLayout *Layout;
    uint64_t Offset = 0;
  };

  Form Is = Opaque;
  uint64_t Size = 0;
  /// As in the value witness table.
  uint32_t Flags = 0;
  /// The number of bit patterns that are no value, and so can stand for the
  /// empty cases of an enum.
  uint32_t ExtraInhabitants = 0;
  /// Whether the compiler laid it out, and not the runtime.
  bool IsFixed = false;
  /// The value witness table, if the bitcode has one that is complete.
  Address Witnesses;

  std::vector<Member> Members;
  /// The height and the size of the tree of its members.
  unsigned Depth = 1;
  uint64_t NumNodes = 1;
  unsigned NumEmptyCases = 0;
  uint64_t PayloadSize = 0;

  /// The function that retains a scalar's reference, if it has one.
  llvm::StringRef Retain;
  uint64_t ReferenceOffset = 0;
  /// A scalar's extra inhabitants are the numbers from this one up, in its
  /// first word.
  uint64_t FirstExtraInhabitant = 0;

  uint64_t alignment() const {
    return (Flags & layout::witnesses::AlignmentMask) + 1;
  }
  uint64_t stride() const {
    return std::max<uint64_t>(llvm::alignTo(Size, alignment()), 1);
  }
  bool isTrivial() const { return !(Flags & layout::witnesses::IsNontrivial); }
  bool isInline() const { return !(Flags & layout::witnesses::IsOutOfLine); }
  bool isBitwiseTakable() const {
    return !(Flags & layout::witnesses::IsNotBitwiseTakable);
  }
  /// The first member of an aggregate that has the most extra inhabitants.
  const Member &inhabitedMember() const;
};

/// The bytes after its payload that an enum needs to tell these cases apart.
unsigned countTagBytes(uint64_t PayloadSize, unsigned NumEmptyCases,
                       unsigned NumPayloadCases);

class ValueLayouts {
public:
  /// Bounds on the tree of a layout's members, and so on any walk through it.
  static constexpr unsigned MaxDepth = 128;
  static constexpr uint64_t MaxNodes = 65536;

  explicit ValueLayouts(TypeModel &Model) : Model(Model) {}

  const ValueLayout *of(const ConcreteType *Type);
  /// An object with its header. The members are the fields that its class adds.
  const ValueLayout *ofInstance(const ConcreteType &Class);

  /// Many types share the value witness table of a builtin type.
  const ConcreteType *builtinWithWitnesses(Address Table);

private:
  using Result = std::optional<ValueLayout>;

  Result finish(ValueLayout L) const;
  ValueLayout reference(llvm::StringRef Retain, uint64_t Words = 1,
                        uint64_t CountedWord = 0) const;
  Result builtinLayout(llvm::StringRef Name) const;
  ValueLayout existentialLayout(const ConcreteType &Type) const;
  Result compute(const ConcreteType &Type);
  Result fromWitnesses(Address Table);
  Result fromFields(const ConcreteType &Type);
  Result aggregate(llvm::ArrayRef<const ConcreteType *> Types,
                   ValueLayout Start = {});
  Result enumeration(llvm::ArrayRef<const ConcreteType *> Payloads,
                     unsigned NumEmptyCases);
  std::vector<const ConcreteType *> fieldTypes(const ConcreteType &Type);

  TypeModel &Model;
  uint32_t Word = Model.target().WordSize;
  Descent Nesting{MaxDepth};
  std::map<const ConcreteType *, Result> Values;
  std::map<const ConcreteType *, Result> Instances;
};

} // namespace xlto::swift

#endif
