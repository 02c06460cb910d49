// Decides, before lld runs, whether it can collect native Swift code.

#ifndef XLTO_LINK_COLLECTION_H
#define XLTO_LINK_COLLECTION_H

#include "link/CommandLine.h"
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

Collection planCollection(const CommandLine &Line);

/// The files that lld may take as plain bytes, and so must get unchanged.
class DataFiles {
public:
  explicit DataFiles(const CommandLine &Line);

  /// Must see each file that lld opens, in order.
  bool mayInclude(llvm::MemoryBufferRef File);

private:
  llvm::StringSet<> Paths;
  bool MayBeAny = false;
};

} // namespace xlto

#endif
