// What the runtime libraries of a link say of themselves.

#ifndef XLTO_LINK_RUNTIMES_H
#define XLTO_LINK_RUNTIMES_H

#include "world/World.h"

namespace xlto {

/// Fills in `KnownLibraries` and `BundleLoaders` from a file that is trusted.
void noteRuntime(llvm::MemoryBufferRef File, World &Outside);

/// Checks xlto's tables against one of the Swift toolchain's libraries.
void checkSwiftLibrary(llvm::StringRef Path, World &Outside);

} // namespace xlto

#endif
