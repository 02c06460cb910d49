// `xlto run`: the user's own build, linked by xlto.

#ifndef XLTO_TOOLS_RUN_H
#define XLTO_TOOLS_RUN_H

#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace xlto {

struct RunRequest {
  std::vector<std::string> Command;
  bool OnlyPrints = false;
  bool Compares = true;
};

/// Returns the build's exit status. `Self` is the path of this program.
llvm::Expected<int> runBuild(const RunRequest &R, llvm::StringRef Self);

} // namespace xlto

#endif
