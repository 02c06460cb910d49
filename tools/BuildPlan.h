// What `xlto run` adds to a build's command line and environment.

#ifndef XLTO_TOOLS_BUILDPLAN_H
#define XLTO_TOOLS_BUILDPLAN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"
#include <string>
#include <vector>

namespace xlto {

struct BuildPlan {
  /// The folder of stand-ins that goes before the rest of PATH, if any.
  std::string Path;
  std::vector<std::pair<std::string, std::string>> Environment;
  /// Each runs if the one before it succeeded.
  std::vector<std::vector<std::string>> Commands;
  /// What the stand-ins for compilers add.
  std::vector<std::string> Notes;
  /// What to try if no link reaches xlto. Empty if none is expected.
  std::string Hint;
  /// Why xlto has no part in the build, if that is known from the start.
  std::string LeftAlone;

  /// As a script for `sh`.
  void print(llvm::raw_ostream &OS) const;
};

/// `Prefix` is the folder that holds xlto's `bin` and `lib`.
BuildPlan planBuild(llvm::ArrayRef<std::string> Command,
                    llvm::StringRef Prefix);

/// The word as `sh` must be given it.
std::string shellWord(llvm::StringRef Word);

} // namespace xlto

#endif
