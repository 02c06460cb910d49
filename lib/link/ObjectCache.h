// The objects that ThinLTO keeps in --thinlto-cache-dir.

#ifndef XLTO_LINK_OBJECTCACHE_H
#define XLTO_LINK_OBJECTCACHE_H

#include "llvm/LTO/Config.h"
#include "llvm/Support/Caching.h"

namespace xlto {

/// A stream that calls `Take` with all that was written, when it is committed.
std::unique_ptr<llvm::CachedFileStream>
collectObject(std::function<llvm::Error(llvm::StringRef)> Take);

/// Writes a whole object to a new stream.
llvm::Error addObject(const llvm::AddStreamFn &AddStream, unsigned Task,
                      llvm::StringRef Module, llvm::StringRef Bytes);

/// Every object goes to `AddStream`, whether it was found or made. `Salt` is
/// what shapes an object besides its module and `Settings`.
llvm::FileCache objectCache(llvm::StringRef Folder,
                            const llvm::lto::Config &Settings,
                            llvm::StringRef Salt, llvm::AddStreamFn AddStream);

} // namespace xlto

#endif
