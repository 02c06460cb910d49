// For `xlto link`: what a compiler driver would add for the input's languages.

#ifndef XLTO_TOOLS_RUNTIMELIBRARIES_H
#define XLTO_TOOLS_RUNTIMELIBRARIES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace xlto {

struct RuntimeLibraries {
  /// Options of the clang driver.
  std::vector<std::string> Driver;
  /// Linker arguments that go before and after the inputs.
  std::vector<std::string> Before;
  std::vector<std::string> After;
};

/// Swift's and Rust's libraries are those of the compilers on PATH.
llvm::Expected<RuntimeLibraries>
findRuntimeLibraries(llvm::ArrayRef<std::string> Inputs);

} // namespace xlto

#endif
