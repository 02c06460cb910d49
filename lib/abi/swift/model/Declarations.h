// The descriptors of types, protocols and conformances, in the detail that it
// takes to instantiate them. One that has anything unusual in it is not read.

#ifndef XLTO_ABI_SWIFT_MODEL_DECLARATIONS_H
#define XLTO_ABI_SWIFT_MODEL_DECLARATIONS_H

#include "abi/swift/model/Reader.h"
#include <map>

namespace xlto::swift {

struct ProtocolDecl;

/// That the type with the mangled name `Subject` conforms to a protocol.
struct TableRequirement {
  Address Subject;
  const ProtocolDecl *Proto = nullptr;
};

struct TypeDecl {
  using enum ContextDescriptor::Kind;
  struct Field {
    /// Null for a case with no payload.
    Address TypeName;
    bool IsIndirect = false;
  };

  ContextDescriptor::Kind Is = Struct;
  Address Descriptor;
  /// Its metadata holds a type for each parameter, then a table for each of
  /// these requirements.
  unsigned NumParameters = 0;
  llvm::SmallVector<TableRequirement, 0> Tables;
  /// Whether it also asks for a superclass, a layout or equal types.
  bool HasOtherRequirements = false;
  /// The first parameter of each depth of nesting, as far as that is known.
  llvm::SmallVector<unsigned, 2> FirstAtDepth;
  /// Where the arguments lie in the metadata. Unknown if an ancestor may grow.
  std::optional<int64_t> ArgumentsOffset;
  int64_t FieldOffsetsOffset = 0;
  unsigned NumPayloadCases = 0;
  unsigned NumEmptyCases = 0;
  bool MayBeNoncopyable = false;
  bool IsActor = false;
  /// Whether the metadata of a type that is not generic is set up at run time.
  bool NeedsInitialization = false;
  Address Accessor, PatternWitnessesField, SuperclassName;
  /// Missing if the module was built without reflection.
  std::optional<std::vector<Field>> Fields;
};

struct ProtocolDecl {
  struct Requirement {
    using enum ProtocolDescriptor::Entry::Kind;
    ProtocolDescriptor::Entry::Kind Is;
    /// For an inherited or associated conformance.
    Address Proto;
    /// For an associated type.
    llvm::StringRef Name;
  };

  Address Descriptor;
  bool IsClassBound = false;
  bool IsError = false;
  /// Requirement `I` is word `I + 1` of a witness table.
  std::vector<Requirement> Requirements;
  Address FirstRequirement;

  /// The word of a witness table for the requirement with this descriptor.
  std::optional<unsigned> slotOf(Address RequirementDescriptor) const;
  const Requirement *at(unsigned Slot) const {
    return Slot - 1 < Requirements.size() ? &Requirements[Slot - 1] : nullptr;
  }
};

struct ConformanceDecl {
  Address Descriptor;
  const ProtocolDecl *Proto = nullptr;
  const TypeDecl *Conformer = nullptr;
  /// The table itself, unless the runtime instantiates one for each type.
  Address Pattern;
  bool IsInstantiated = false;
  bool IsRetroactive = false;
  bool IsConditional = false;
  /// An instance keeps these tables before its first word, in reverse.
  llvm::SmallVector<TableRequirement, 0> Conditions;
  /// Witnesses that the runtime puts in their slots.
  llvm::SmallDenseMap<unsigned, Address, 1> ResilientWitnesses{0};
};

class Declarations {
public:
  explicit Declarations(const Reader &Data) : Data(Data) {}

  const TypeDecl *type(Address Descriptor);
  const ProtocolDecl *protocol(Address Descriptor);
  const ConformanceDecl *conformance(Address Descriptor);

  /// The descriptors of a conformance's type and protocol.
  std::pair<Address, Address> subjectOf(Address Conformance) const;

private:
  template <typename Decl> using Cache = std::map<Address, std::optional<Decl>>;

  std::optional<TypeDecl> readType(Address At);
  void readDepths(TypeDecl &Type, Address ParentField) const;
  bool readTables(llvm::ArrayRef<GenericRequirement> Requirements,
                  llvm::SmallVectorImpl<TableRequirement> &Tables);
  std::optional<ProtocolDecl> readProtocol(Address At) const;
  std::optional<ConformanceDecl> readConformance(Address At);

  const Reader &Data;
  Cache<TypeDecl> Types;
  Cache<ProtocolDecl> Protocols;
  Cache<ConformanceDecl> Conformances;
};

} // namespace xlto::swift

#endif
