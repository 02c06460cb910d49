// The one decoder of Swift's descriptors, in bitcode, objects and libraries. It
// refuses one that has a flag which it does not know, or a list that does not
// fit. What is named `...Field` is the address of a relative pointer.

#ifndef XLTO_ABI_SWIFT_DESCRIPTORS_H
#define XLTO_ABI_SWIFT_DESCRIPTORS_H

#include "image/Image.h"

namespace xlto::swift {

/// Reads a relative pointer whose low bit says that it leads to a cell, which
/// holds the real address.
Address readIndirectable(Address At);

/// The descriptor that a mangled name starts with, if it does.
Address firstDescriptorIn(Address Name);

/// How every descriptor of a module, a type or a protocol starts.
struct ContextDescriptor {
  enum Kind : uint8_t {
    Module,
    Extension,
    Anonymous,
    Protocol,
    Class = 16,
    Struct,
    Enum
  };
  Kind Is = Module;
  bool IsGeneric = false, IsUnique = false, MayBeNoncopyable = false;
  Address ParentField, NameField;
  /// Of a generic type, or of the anonymous parent of a private one.
  unsigned NumParameters = 0;

  bool isType() const { return Is >= Class; }
};

struct GenericRequirement {
  /// `Relaxation` lifts a default requirement, as `~Copyable` does.
  enum Kind : uint8_t { Conformance, Relaxation, OtherWithTable, Other };
  Kind Is;
  Address SubjectField, ProtocolField;
};

/// A method, an override or a resilient witness.
struct MethodEntry {
  Address FunctionField;
  /// Leads to the entry of the method or requirement that it implements.
  Address KeyField;
  bool IsInstance = false;
};

struct TypeDescriptor : ContextDescriptor {
  bool NeedsInitialization = false, IsForeign = false, HasLayoutString = false;
  bool IsActor = false, IsRootClass = false;
  Address AccessorField, FieldsField, SuperclassField, PatternField;
  /// An enum's fields are its cases, and those with a payload come first.
  unsigned NumFields = 0, NumPayloadCases = 0;
  /// In words of its metadata. Unset if an ancestor may grow.
  std::optional<int64_t> MembersStart, MembersEnd, FirstMethodWord;
  int64_t FieldOffsetsWord = 0;

  unsigned NumKeyArguments = 0;
  llvm::SmallVector<GenericRequirement, 0> Requirements;
  /// Whether each parameter is a plain type, and whether only requirements
  /// follow.
  bool HasOnlyTypeParameters = true, HasPlainSignature = true;

  /// If not, something follows the requirements that hides the methods.
  bool IsWhole = true;
  Address FirstMethod;
  llvm::SmallVector<MethodEntry, 0> Methods, Overrides;
};

struct FieldEntry {
  /// Holds null for a case with no payload.
  Address TypeField;
  bool IsIndirect;
};

struct ProtocolDescriptor {
  struct Entry {
    enum Kind : uint8_t { Inherited, Function, Type, Conformance, Unknown };
    Kind Is;
    MethodEntry Default;
    /// For an inherited or associated conformance, if `HasEveryProtocol`.
    Address Proto;
  };
  bool IsClassBound = false, IsError = false, HasEveryProtocol = false;
  Address TypeNamesField, FirstRequirement;
  /// Requirement `I` is word `I + 1` of a witness table.
  llvm::SmallVector<Entry, 0> Requirements;
};

struct ConformanceDescriptor {
  bool IsInstantiated = false, IsRetroactive = false, HasPacks = false;
  /// The type and the protocol come before the first, and witnesses after the
  /// second.
  Address TableField, ConditionsEnd;
  llvm::SmallVector<GenericRequirement, 0> Conditions;
  /// With a resilient protocol the table is only a prefix, and these follow.
  std::optional<llvm::SmallVector<MethodEntry, 0>> Witnesses;
};

/// These two take any flags, as each version of Swift has added its own further
/// on.
std::optional<ContextDescriptor> decodeContext(Address At);
std::pair<Address, Address> decodeTypeAndProtocol(Address Conformance);

std::optional<TypeDescriptor> decodeType(Address At);
std::optional<ProtocolDescriptor> decodeProtocol(Address At);
std::optional<ConformanceDescriptor> decodeConformance(Address At);
std::optional<llvm::SmallVector<FieldEntry, 0>> decodeFields(Address At,
                                                             unsigned Count);

/// A function that takes the place of a dynamic one when the program starts.
struct Replacement {
  Address KeyField, FunctionField, LinkField;
  /// What the dynamic function reads, to find its body.
  Address Variable;
};
llvm::SmallVector<Replacement, 0> decodeReplacements(Address Section);

/// Which method or requirement lies this far from the first. It may be past the
/// last.
std::optional<uint64_t> indexOfEntry(int64_t Distance);
Address valueWitnessesFieldOf(Address Pattern);

/// Whether a closure's context holds more than a box, which has one capture.
bool describesClosure(Address CaptureDescriptor);

/// Whether it has a flag that no version of Swift has given a meaning.
bool hasUnassignedFlags(Address At, bool IsConformance);

struct DescriptorWords {
  enum Kind : uint8_t { Number, Pointer, Text, Parent };
  /// One for every four bytes. A relative pointer may lead to a string that
  /// ends in a zero, or to another context's descriptor.
  llvm::SmallVector<Kind, 16> All;
  /// If not, more may follow, of which nothing is known.
  bool IsWhole = false;
};
DescriptorWords decodeWords(Address At, bool IsConformance);

} // namespace xlto::swift

#endif
