// Rust's standard library comes as native objects that carry their bitcode.

#ifndef XLTO_LINK_RUSTLIBRARIES_H
#define XLTO_LINK_RUSTLIBRARIES_H

#include "link/CommandLine.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBuffer.h"

namespace xlto {

/// If `File` is such an rlib and the link uses LTO, returns an archive of the
/// bitcode for lld to read in its place. Otherwise null.
std::unique_ptr<llvm::MemoryBuffer>
withEmbeddedBitcode(llvm::MemoryBufferRef File, const CommandLine &Line);

} // namespace xlto

#endif
