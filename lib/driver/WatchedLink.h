// A link's side of `xlto run`. Outside one, it does nothing.

#ifndef XLTO_DRIVER_WATCHEDLINK_H
#define XLTO_DRIVER_WATCHEDLINK_H

#include "driver/RunLog.h"
#include "link/Flavor.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto {

class WatchedLink {
public:
  /// Links with lld first, if `xlto run` wants the comparison. Only now do the
  /// compiler's temporary files exist.
  WatchedLink(const Flavor &Driver, const LinkOptions &Line,
              llvm::ArrayRef<const char *> Words);

  bool isWatched() const { return !LogPath.empty(); }

  /// A build links again and again, so it keeps the objects of the parts.
  void askForCache(const LinkOptions &Line,
                   llvm::SmallVectorImpl<const char *> &Arguments);

  void enter(llvm::StringRef Phase) const;
  /// Reports bitcode from a newer LLVM, which lld may fail on at any time.
  void checkProducer(llvm::MemoryBufferRef File);
  void finish(llvm::StringRef Output, uint64_t Size, bool HasBitcode,
              llvm::StringRef Outcome) const;

private:
  std::string LogPath;
  std::string Program;
  std::string CacheOption;
  uint64_t SizeWithLld = 0;
  bool HasNewerBitcode = false;
};

} // namespace xlto

#endif
