// Asks a build tool for its own settings.

#ifndef XLTO_TOOLS_ASK_H
#define XLTO_TOOLS_ASK_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace xlto {

/// What the command prints, or nothing if it fails.
std::string ask(llvm::ArrayRef<std::string> Command);

/// Each value that the command gives the option, as `NAME VALUE` or
/// `NAME=VALUE`, before any `--`.
std::vector<std::string> valuesOf(llvm::ArrayRef<std::string> Command,
                                  llvm::ArrayRef<llvm::StringRef> Names);

/// The start of another command for the same Cargo, with the same settings.
std::vector<std::string> sameCargo(llvm::ArrayRef<std::string> Command);

} // namespace xlto

#endif
