// The native inputs of a link, as lld gets to see them.

#ifndef XLTO_LINK_NATIVEINPUTS_H
#define XLTO_LINK_NATIVEINPUTS_H

#include "link/Rewriter.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

namespace xlto::native {

class Inputs {
public:
  /// `Implied` makes up for collection that the user did not ask for.
  explicit Inputs(std::optional<Retained> Implied) : Implied(Implied) {}

  /// What lld should read in place of this file, or null. It lies in memory
  /// that can still be patched, and lasts as long as this object.
  std::unique_ptr<llvm::MemoryBuffer> replace(llvm::MemoryBufferRef File);

  bool isReplaced(llvm::MemoryBufferRef File) const;
  bool hasSwift() const { return HasSwift; }

private:
  std::unique_ptr<llvm::MemoryBuffer> rewrite(llvm::MemoryBufferRef File);

  std::optional<Retained> Implied;
  bool HasSwift = false;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> Replacements;
};

} // namespace xlto::native

#endif
