// Decides, before lld runs, whether it can collect native Swift code.

#ifndef XLTO_LINK_COLLECTION_H
#define XLTO_LINK_COLLECTION_H

#include "link/Flavor.h"
#include "link/Rewriter.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto {

struct Collection {
  bool IsPossible = false;
  /// Set if xlto has lld collect more than the user asked for. It says what
  /// must then be retained, in objects that are neither Swift nor a runtime.
  std::optional<native::Retained> Implied;
};

Collection planCollection(const LinkOptions &Line);

/// Without `--gc-sections`, the user's program would have kept these.
void retainNamedSections(llvm::Module &M, native::Retained Which);

/// The files that lld may take as plain bytes, and so must get unchanged.
class DataFiles {
public:
  explicit DataFiles(const LinkOptions &Line);

  /// Must see each file that lld opens, in order.
  bool mayInclude(llvm::MemoryBufferRef File);

private:
  llvm::StringSet<> Paths;
  bool MayBeAny = false;
};

} // namespace xlto

#endif
