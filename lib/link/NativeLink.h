// Gathers what is left of a link once its bitcode has become an object.

#ifndef XLTO_LINK_NATIVELINK_H
#define XLTO_LINK_NATIVELINK_H

#include "world/Linked.h"
#include "link/CommandLine.h"
#include "link/NativeInputs.h"

namespace xlto {

/// `Generated` is what LTO made, and `BitcodeSymbols` what its inputs left
/// undefined. Nothing if some input that may matter cannot be read.
std::optional<native::Linked> gatherNativeLink(
    const CommandLine &Line, llvm::ArrayRef<llvm::MemoryBufferRef> Files,
    const native::Inputs &Rewritten, llvm::ArrayRef<llvm::StringRef> Generated,
    llvm::ArrayRef<std::string> BitcodeSymbols);

} // namespace xlto

#endif
