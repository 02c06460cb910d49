// What lld's own options would take from a link. These are estimates for the
// report, and change nothing.

#ifndef XLTO_OBJECT_SAVINGS_H
#define XLTO_OBJECT_SAVINGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto::native {

/// By `-z pack-relative-relocs`.
uint64_t savedByPacking(llvm::StringRef Output);

/// By exporting nothing, in the tables of dynamic symbols alone.
uint64_t savedByHiding(llvm::StringRef Output);

/// By `--icf=safe`, in the objects that LTO made.
uint64_t savedByFolding(llvm::StringRef Output,
                        llvm::ArrayRef<llvm::StringRef> Generated);

/// By `--gc-sections`. lld's `Map` says which sections of `Files` it took.
uint64_t savedByCollecting(llvm::StringRef Output, llvm::StringRef Map,
                           llvm::ArrayRef<llvm::MemoryBufferRef> Files,
                           llvm::ArrayRef<llvm::StringRef> Generated);

} // namespace xlto::native

#endif
