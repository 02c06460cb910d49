// What a native file may do, for every language.

#ifndef XLTO_WORLD_TRUST_H
#define XLTO_WORLD_TRUST_H

#include "llvm/Support/MemoryBufferRef.h"

namespace xlto::native {

enum class Trust : uint8_t {
  /// It has no code and holds no address, so it does nothing.
  Inert,
  /// It is a runtime of C, C++ or a compiler, and does what xlto's models say.
  System,
  /// The same for a library of Swift's toolchain.
  Swift,
  /// It may do anything.
  None,
};

/// Of an object, an archive or a shared library.
Trust trustOf(llvm::MemoryBufferRef File);

bool isSwiftCore(llvm::MemoryBufferRef File);

/// Whether an object names one of Swift's sections in its code or data, and so
/// could find it in the program's own headers.
bool spellsSwiftSection(llvm::MemoryBufferRef File);

} // namespace xlto::native

#endif
