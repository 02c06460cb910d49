// Asks a tool of the user's toolchain a question.

#ifndef XLTO_SUPPORT_SUBPROCESS_H
#define XLTO_SUPPORT_SUBPROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace xlto {

/// Runs `Program`, a path or a name on PATH, and returns its standard output.
llvm::Expected<std::string> outputOf(llvm::StringRef Program,
                                     llvm::ArrayRef<llvm::StringRef> Arguments,
                                     llvm::StringRef Input = "");

} // namespace xlto

#endif
