// Takes readable names apart. The results only group and suggest, so a name of
// an unusual shape costs nothing but its place in a picture.

#ifndef XLTO_REPORT_SCOPE_H
#define XLTO_REPORT_SCOPE_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace xlto {

/// Whether this is Rust's older mangling: C++'s, with a hash at the end.
bool isLegacyRust(llvm::StringRef Mangled);

/// Without generic arguments, parameters and result: `std::vector::push_back`.
std::string plainName(llvm::StringRef Readable);

/// A C++ name as people write it: `std::string` and `std::vector<int>`.
std::string withoutDefaults(llvm::StringRef Readable);

/// Swift's simplified name has no module. This gives back that of its subject.
std::string withModule(llvm::StringRef Simplified, llvm::StringRef Readable,
                       llvm::StringRef Module);

/// What the name does not tell is empty. C++ names have no module.
struct Scope {
  std::string Module;
  std::string Type;
};

Scope scopeOf(llvm::StringRef Mangled, llvm::StringRef Readable);

/// The module for what a file holds: its name, without the pieces that change
/// from build to build.
std::string moduleOfFile(llvm::StringRef Name);

} // namespace xlto

#endif
