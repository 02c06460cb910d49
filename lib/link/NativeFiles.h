// The symbols of the files in a link that are not bitcode.

#ifndef XLTO_LINK_NATIVEFILES_H
#define XLTO_LINK_NATIVEFILES_H

#include "link/World.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto {

struct NativeSymbol {
  llvm::StringRef Name;
  bool IsDefined;
  /// The file, with the member if it is an archive.
  llvm::StringRef Origin;
};

/// Visits the global symbols of an object, a shared library, or each native
/// member of an archive. lld reports what cannot be read, so this skips it.
void forEachNativeSymbol(llvm::MemoryBufferRef File,
                         llvm::function_ref<void(const NativeSymbol &)> Visit);

/// Whether the file belongs to the runtime of C, C++ or Rust.
bool isSystemRuntimeFile(llvm::StringRef FileName);

/// How far the code of a native file can be trusted with the program's objects.
World::Provider kindOfProvider(llvm::MemoryBufferRef File);

} // namespace xlto

#endif
