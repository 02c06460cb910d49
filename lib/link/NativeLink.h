// Gathers what is left of a link once its bitcode has become an object.

#ifndef XLTO_LINK_NATIVELINK_H
#define XLTO_LINK_NATIVELINK_H

#include "lift/native/Linked.h"
#include "native/Inputs.h"

namespace xlto {

/// How lld must be run for native Swift code to be collected.
struct Collection {
  bool IsPossible = false;
  /// Whether xlto asks for `--gc-sections` of its own accord.
  bool IsImplied = false;
};

Collection planCollection(llvm::ArrayRef<const char *> Arguments);

/// `Generated` is what LTO made, and `BitcodeSymbols` what its inputs left
/// undefined. Nothing if some input that may matter cannot be read.
std::optional<native::Linked>
gatherNativeLink(llvm::ArrayRef<const char *> Arguments,
                 llvm::ArrayRef<llvm::MemoryBufferRef> Files,
                 const native::Inputs &Rewritten,
                 llvm::ArrayRef<llvm::StringRef> Generated,
                 llvm::ArrayRef<std::string> BitcodeSymbols);

} // namespace xlto

#endif
