// What the runtime libraries of a link say of themselves.

#ifndef XLTO_LINK_RUNTIMES_H
#define XLTO_LINK_RUNTIMES_H

#include "world/World.h"

namespace xlto {

/// Fills in `KnownLibraries` and `BundleLoaders` from a file that is trusted.
void noteRuntime(llvm::MemoryBufferRef File, World &Outside);

} // namespace xlto

#endif
