// The mangled type names that Swift emits as data, for the runtime to read.

#ifndef XLTO_ABI_SWIFT_MANGLEDNAME_H
#define XLTO_ABI_SWIFT_MANGLEDNAME_H

#include "abi/ConstantData.h"
#include <string>

namespace xlto::swift {

struct MangledName {
  /// Stands in `Text` for each reference to a descriptor.
  static constexpr char Reference = '\1';

  std::string Text;
  llvm::SmallVector<llvm::GlobalValue *, 2> Descriptors;

  /// Gives nothing for a name that only wraps an accessor function.
  static std::optional<MangledName> read(Address At);

  /// The descriptor, if the whole name is one nominal type, with or without
  /// generic arguments.
  llvm::GlobalValue *nominal() const;

  /// Whether the text spells out a declaration of the module, which the
  /// runtime would then have to search for.
  bool spellsDeclarationOf(llvm::StringRef Module) const;
};

/// Reads a relative pointer whose low bit says that it leads to a cell which
/// holds the real address.
Address readIndirectable(Address At);

} // namespace xlto::swift

#endif
