// Writes a file whole, or not at all.

#ifndef XLTO_SUPPORT_WRITEFILE_H
#define XLTO_SUPPORT_WRITEFILE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace xlto {

/// `-` is standard output. If the disk is full, the file stays as it was.
llvm::Error writeFile(llvm::StringRef Path,
                      llvm::function_ref<void(llvm::raw_ostream &)> Write);

} // namespace xlto

#endif
