// The symbols of the files in a link that are not bitcode.

#ifndef XLTO_OBJECT_SYMBOLS_H
#define XLTO_OBJECT_SYMBOLS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto::native {

struct GlobalSymbol {
  /// Without its version.
  llvm::StringRef Name;
  bool IsDefined;
  /// The file, with the member if it is an archive.
  llvm::StringRef Origin;
  bool IsWeak = false;
};

/// Visits the global symbols of an object, a shared library, or each native
/// member of an archive. lld reports what cannot be read, so this skips it.
void forEachSymbol(llvm::MemoryBufferRef File,
                   llvm::function_ref<void(const GlobalSymbol &)> Visit);

} // namespace xlto::native

#endif
