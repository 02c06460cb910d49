// The mangled type names that Swift emits as data, for the runtime to read.

#ifndef XLTO_ABI_SWIFT_MANGLEDNAME_H
#define XLTO_ABI_SWIFT_MANGLEDNAME_H

#include "image/ConstantData.h"
#include <string>

namespace xlto::swift {

class Program;

/// What the generic types in a name may require of their arguments.
struct Requirements {
  /// Whether the arguments matter beyond their layout.
  bool Any = false;
  /// Whether they may have to conform to more than `Protocols`, and more than
  /// the program's own descriptors say.
  bool Unknown = false;
  llvm::SmallVector<llvm::StringRef, 1> Protocols;
};

struct MangledName {
  /// Stands in `Text` for each reference to a descriptor.
  static constexpr char Reference = '\1';
  /// Stands for any other reference: to a function, or an existential's shape.
  static constexpr char OtherReference = '\2';

  std::string Text;
  llvm::SmallVector<llvm::GlobalValue *, 2> Descriptors;

  static std::optional<MangledName> read(Address At);

  /// The descriptor, if the whole name is one nominal type, with or without
  /// generic arguments.
  llvm::GlobalValue *nominal() const;

  bool isArrayStorage() const;
  /// The argument of a generic type that has one parameter, or an empty name.
  MangledName onlyArgument() const;

  bool isGenericParameter() const;
  Requirements requirements(const Program &P) const;

  /// The descriptor symbol for each pair of letters that might abbreviate one
  /// of the standard library's protocols.
  llvm::SmallVector<std::string> standardProtocols() const;

  /// Whether the text spells out a declaration of the module, which the
  /// runtime would then have to search for.
  bool spellsDeclarationOf(llvm::StringRef Module) const;
};

/// For each pair of letters that might abbreviate one of the standard library's
/// types or protocols, its symbol without the final `Mn` or `Mp`.
llvm::SmallVector<std::string> abbreviationsIn(llvm::StringRef Text);

/// Each identifier that might be the name of a type or protocol.
llvm::SmallVector<llvm::StringRef> spelledDeclarations(llvm::StringRef Text);

/// The name that `G` is, or that it caches the metadata of.
std::optional<MangledName> nameStoodForBy(llvm::GlobalValue &G);

} // namespace xlto::swift

#endif
