// The types, protocols, conformances and tables that a module's Swift
// descriptors declare. Whatever is not understood is left out, and so stays
// ordinary data that keeps all it points to.

#ifndef XLTO_ABI_SWIFT_PROGRAM_H
#define XLTO_ABI_SWIFT_PROGRAM_H

#include "abi/swift/Layout.h"
#include "image/ConstantData.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include <deque>

namespace xlto::swift {

/// A longer chain of superclasses or of enclosing declarations is not followed.
inline constexpr unsigned MaxAncestors = 256;

/// The element that starts `Offset` bytes into an array.
template <typename Range>
auto elementAt(const Range &Elements, int64_t Offset, int64_t Stride) {
  bool Fits = Offset >= 0 && Offset % Stride == 0 &&
              Offset / Stride < static_cast<int64_t>(Elements.size());
  return Fits ? &Elements[Offset / Stride] : nullptr;
}

struct Conformance;
struct Nominal;
struct Protocol;

/// One place that holds an implementation of a method.
struct MethodSlot {
  Address Field;
  /// The function, or its async function pointer.
  llvm::GlobalValue *Target = nullptr;
  llvm::Function *Body = nullptr;
  /// Who provides it. Both are null for a protocol's default.
  const Nominal *Class = nullptr;
  const Conformance *Conformer = nullptr;
};

/// A class's method with its overrides, or a protocol's requirement with its
/// witnesses.
struct Method {
  const Nominal *Class = nullptr;
  const Protocol *Proto = nullptr;
  unsigned Index = 0;
  /// Its place in the table, unless only the runtime can tell.
  std::optional<int64_t> Offset;
  bool IsInstance = false;
  /// Only the runtime calls it, when it releases an object.
  bool IsDestructor = false;
  /// Whether `Slots` has every implementation that the bitcode provides.
  bool HasAllSlots = true;
  /// Whether a call may have a signature that none of the slots has.
  bool HasUnknownSignature = false;
  llvm::SmallVector<MethodSlot, 2> Slots;
};

/// A struct, enum or class.
struct Nominal {
  llvm::GlobalVariable *Descriptor = nullptr;
  bool IsClass = false;
  bool IsEnum = false;
  bool IsGeneric = false;
  /// Whether its generic arguments matter beyond their layout: they must meet
  /// requirements, or may reach the `deinit` of a noncopyable type.
  bool HasRequirements = false;
  /// The protocols that its generic parameters themselves must conform to.
  llvm::SmallVector<llvm::GlobalValue *, 0> ParameterProtocols;
  /// Whether the sizes and offsets in its metadata are final.
  bool HasFixedLayout = false;
  /// A type from C has a copy of its descriptor in each binary that uses it.
  bool IsUnique = true;
  llvm::Function *Accessor = nullptr;
  llvm::GlobalVariable *Fields = nullptr;
  Address ParentField, FieldsField;
  /// The address point of its metadata, if that is laid out at compile time.
  Address Metadata;
  /// The protocol of the witness table at each offset of its metadata.
  llvm::SmallDenseMap<int64_t, llvm::GlobalValue *, 2> RequirementTables{0};

  bool IsRootClass = false;
  /// Null also if the superclass is outside the module.
  const Nominal *Superclass = nullptr;
  llvm::SmallVector<const Nominal *, 0> Subclasses;
  /// Where the members that this class adds end in its metadata, if known.
  std::optional<int64_t> MembersEnd;
  /// The methods that this class introduces.
  llvm::SmallVector<Method *, 0> Methods;
  int64_t FirstMethodDescriptor = 0;
  int64_t SlotSize = 0;

  bool hasOnlyKnownAncestors() const;
  bool isSubclassOf(const Nominal &Ancestor) const;
  /// The method, its own or inherited, at this offset of its metadata.
  Method *methodAt(int64_t Offset) const;
};

struct Protocol {
  struct Requirement {
    Method *Function = nullptr;
    /// The protocol of an inherited or associated conformance.
    llvm::GlobalValue *Conformance = nullptr;
    bool IsInherited = false;
  };

  llvm::GlobalVariable *Descriptor = nullptr;
  llvm::SmallVector<Requirement, 0> Requirements;
  int64_t FirstRequirementDescriptor = 0;
  int64_t SlotSize = 0;

  /// An existential is a reference, or a buffer of three words and a type, and
  /// then the table.
  int64_t ExistentialSize = 0;

  /// The requirement at this offset of a witness table.
  const Requirement *requirementAt(int64_t Offset) const;
  const Requirement *requirementDescribedAt(int64_t DescriptorOffset) const;
};

struct Conformance {
  llvm::GlobalVariable *Descriptor = nullptr;
  /// Descriptors, which may lie outside the module. Null if not understood.
  llvm::GlobalValue *Type = nullptr;
  llvm::GlobalValue *Proto = nullptr;
  /// The witness table, or the pattern that the runtime copies.
  llvm::GlobalVariable *Table = nullptr;
  bool IsConditional = false;
  /// Where its type and protocol end in the descriptor, and its conditions.
  int64_t SubjectEnd = 0, ConditionsEnd = 0;
};

/// An entry of one of the lists that the runtime searches.
struct Record {
  llvm::GlobalVariable *Entry;
  /// The descriptor that it lists, or null if it is not understood.
  llvm::GlobalValue *Subject;
};

llvm::GlobalValue *subjectOfRecord(llvm::GlobalVariable &Entry);

class Program {
public:
  /// A program with no Swift in it.
  Program() = default;
  explicit Program(llvm::Module &M);
  Program(const Program &) = delete;

  const Target &target() const { return T; }
  const std::deque<Nominal> &nominals() const { return Nominals; }
  const std::deque<Conformance> &conformances() const { return Conformances; }
  const std::deque<Method> &methods() const { return Methods; }
  /// Descriptors of classes whose ancestors or overrides could not be read.
  llvm::ArrayRef<llvm::GlobalValue *> unreadClasses() const {
    return UnreadClasses;
  }
  llvm::ArrayRef<Record> records() const { return Records; }
  llvm::ArrayRef<llvm::StringRef> moduleNames() const { return ModuleNames; }

  /// Each takes the descriptor, or one of the other globals that stand for the
  /// thing: a type's accessor or metadata, a conformance's table.
  const Nominal *nominal(const llvm::GlobalValue *G) const {
    return NominalOf.lookup(G);
  }
  const Protocol *protocol(const llvm::GlobalValue *G) const {
    return ProtocolOf.lookup(G);
  }
  const Conformance *conformance(const llvm::GlobalValue *G) const {
    return ConformanceOf.lookup(G);
  }

  /// The method whose implementation is stored at this address.
  const Method *methodIn(Address Field) const {
    return MethodOfSlot.lookup({Field.Base, Field.Offset});
  }

  /// The protocol, if the field is in a generic requirement and says that a
  /// parameter conforms to it. A requirement on an associated type gives null.
  const llvm::GlobalValue *parameterRequirementIn(Address Field) const {
    return ParameterRequirements.lookup({Field.Base, Field.Offset});
  }

private:
  friend class ProgramBuilder;

  Target T;
  std::deque<Nominal> Nominals;
  std::deque<Protocol> Protocols;
  std::deque<Conformance> Conformances;
  std::deque<Method> Methods;
  std::vector<Record> Records;
  std::vector<llvm::GlobalValue *> UnreadClasses;
  llvm::SmallVector<llvm::StringRef> ModuleNames;
  llvm::DenseMap<const llvm::GlobalValue *, Nominal *> NominalOf;
  llvm::DenseMap<const llvm::GlobalValue *, Protocol *> ProtocolOf;
  llvm::DenseMap<const llvm::GlobalValue *, Conformance *> ConformanceOf;
  llvm::DenseMap<std::pair<const llvm::GlobalValue *, int64_t>, Method *>
      MethodOfSlot;
  llvm::DenseMap<std::pair<const llvm::GlobalValue *, int64_t>,
                 llvm::GlobalValue *>
      ParameterRequirements;
};

/// The source name of a type or protocol, with the types that it is nested in
/// and its module.
std::string qualifiedName(llvm::GlobalValue &Descriptor);

} // namespace xlto::swift

#endif
