// A static model of the types and witness tables that Swift's runtime would
// make. Each exists once, so pointers compare as the runtime's metadata does.
// Every question may be answered with null, which means "ask the runtime".

#ifndef XLTO_ABI_SWIFT_MODEL_TYPES_H
#define XLTO_ABI_SWIFT_MODEL_TYPES_H

#include "abi/swift/Program.h"
#include "abi/swift/model/Declarations.h"
#include "abi/swift/model/Descent.h"
#include <set>

namespace xlto::swift {

struct WitnessTable;

/// An accessor takes more types and tables than this in an array.
inline constexpr unsigned MaxAccessorArguments = 3;

/// A type with no generic parameter left in it.
struct ConcreteType {
  enum Kind : uint8_t { Nominal, Tuple, Existential, Builtin, Function };

  Kind Is = Nominal;
  const TypeDecl *Decl = nullptr;
  /// Generic arguments, or a tuple's elements.
  std::vector<const ConcreteType *> Arguments;
  std::vector<const WitnessTable *> Tables;
  /// An existential has at most one protocol here.
  const ProtocolDecl *Proto = nullptr;
  bool IsAnyObject = false;
  /// A tuple's labels, each followed by a space, or a builtin's mangled name.
  std::string Text;
  /// If not, this stands for several types that share a layout.
  bool IsExact = true;
  unsigned Depth = 1;

  bool isClass() const { return Decl && Decl->Is == TypeDecl::Class; }
  auto operator<=>(const ConcreteType &) const = default;
};

struct WitnessTable {
  const ConformanceDecl *Decl = nullptr;
  /// Null if one table serves every instance of a generic type.
  const ConcreteType *Conformer = nullptr;

  auto operator<=>(const WitnessTable &) const = default;
};

class TypeModel {
public:
  /// Types nest no deeper, which ends polymorphic recursion.
  static constexpr unsigned MaxDepth = 12;
  /// The names and conditions that may wait for one another.
  static constexpr unsigned MaxNesting = 32;

  /// In a closed world every conformance of the program's own types and
  /// protocols is in `P`.
  TypeModel(const Reader &Data, const Program &P, bool IsClosedWorld)
      : Data(Data), P(P), Decls(Data), IsClosedWorld(IsClosedWorld) {}

  const Reader &data() const { return Data; }
  const Target &target() const { return Data.target(); }
  const Program &program() const { return P; }
  Declarations &declarations() { return Decls; }

  /// Finds the witness tables as the runtime does for a mangled name.
  const ConcreteType *nominal(const TypeDecl *Decl,
                              llvm::ArrayRef<const ConcreteType *> Arguments);
  const ConcreteType *nominal(const TypeDecl *Decl,
                              llvm::ArrayRef<const ConcreteType *> Arguments,
                              llvm::ArrayRef<const WitnessTable *> Tables);
  const ConcreteType *tuple(llvm::ArrayRef<const ConcreteType *> Elements,
                            llvm::StringRef Labels);
  const ConcreteType *existential(const ProtocolDecl *Proto, bool IsAnyObject);
  const ConcreteType *builtin(llvm::StringRef Name);
  const ConcreteType *function();

  /// The type that a mangled name stands for, with the generic arguments of
  /// `Context` for its parameters.
  const ConcreteType *named(Address Name,
                            const ConcreteType *Context = nullptr);
  /// The one instance of a generic type that has come up so far, if so.
  const ConcreteType *onlyInstanceOf(const TypeDecl &Generic) const;
  /// A class that is its own ancestor has none, so a loop over these ends.
  const ConcreteType *superclassOf(const ConcreteType &Class);

  /// The type whose complete metadata lies at this address, and the reverse.
  const ConcreteType *typeAt(Address Metadata);
  Address metadataOf(const ConcreteType &Type);
  const WitnessTable *tableAt(Address Table);

  const WitnessTable *table(const ConformanceDecl *Decl,
                            const ConcreteType *Conformer);
  /// The table for a type that is known to conform.
  const WitnessTable *conformance(const ConcreteType *Type,
                                  const ProtocolDecl *Proto);
  const WitnessTable *condition(const WitnessTable &Table, unsigned Index);
  const WitnessTable *inherited(const WitnessTable &Table, unsigned Slot);
  const ConcreteType *associatedType(const WitnessTable &Table, unsigned Slot);
  /// A function or async function pointer, which may be the library's.
  llvm::GlobalValue *witness(const WitnessTable &Table, unsigned Slot) const;

private:
  const ConcreteType *intern(ConcreteType Type);
  Address slot(const WitnessTable &Table, unsigned Slot) const;
  const ConformanceDecl *declared(const TypeDecl &Type,
                                  const ProtocolDecl &Proto);

  const Reader &Data;
  const Program &P;
  Declarations Decls;
  bool IsClosedWorld;
  std::set<ConcreteType> Types;
  std::set<WitnessTable> Tables;
  std::map<std::pair<Address, const ConcreteType *>, const ConcreteType *>
      Names;
  Descent Nesting{MaxNesting};
  /// Conformance descriptors by type and protocol. Null if there are several.
  std::map<std::pair<Address, Address>, Address> Conformances;
  bool HasOwnConformances = false;
  bool HasLibraryConformances = false;
};

/// Use `TypeModel::named`, which remembers the answer.
const ConcreteType *readTypeName(TypeModel &Model, Address Name,
                                 const ConcreteType *Context);

} // namespace xlto::swift

#endif
