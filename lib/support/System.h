// Subprocesses and files.

#ifndef XLTO_SUPPORT_SYSTEM_H
#define XLTO_SUPPORT_SYSTEM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <string>

namespace xlto {

/// Runs `Program`, a path or a name on PATH, and returns its standard output.
llvm::Expected<std::string> outputOf(llvm::StringRef Program,
                                     llvm::ArrayRef<llvm::StringRef> Arguments,
                                     llvm::StringRef Input = "");

/// `-` is standard output. If the disk is full, the file stays as it was.
llvm::Error writeFile(llvm::StringRef Path,
                      llvm::function_ref<void(llvm::raw_ostream &)> Write);

} // namespace xlto

#endif
