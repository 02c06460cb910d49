// Files that are slow to make and depend on the toolchain alone.

#ifndef XLTO_SUPPORT_CACHE_H
#define XLTO_SUPPORT_CACHE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace xlto {

/// A short name for these bytes, for use in a cache key.
std::string digestOf(llvm::StringRef Bytes);

/// The same for a file that is too large to read. It changes if that is
/// replaced.
std::string identityOf(llvm::StringRef Path);

/// The user's cache folder, or else a temporary one, if no other user can write
/// to it.
std::optional<std::string> cacheFolder();
/// The same for a folder in that.
std::optional<std::string> cacheFolder(llvm::StringRef Name);

/// Null if the entry is missing or damaged.
std::unique_ptr<llvm::MemoryBuffer> readCacheEntry(llvm::StringRef Path);
/// Does nothing if the entry cannot be written.
void writeCacheEntry(llvm::StringRef Path, llvm::StringRef Content);

/// Returns what `Make` wrote for this key, in this link or an earlier one. An
/// entry that is missing or damaged is made again.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
cached(llvm::StringRef Key,
       llvm::function_ref<llvm::Error(llvm::raw_ostream &)> Make);

/// The same, with nothing kept. Both return memory that may be written to.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
uncached(llvm::function_ref<llvm::Error(llvm::raw_ostream &)> Make);

/// If this has failed within the hour, returns the same error at once.
llvm::Error unlessFailedLately(llvm::StringRef Key,
                               llvm::function_ref<llvm::Error()> Try);

} // namespace xlto

#endif
