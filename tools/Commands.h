// What the subcommands of `xlto` do.

#ifndef XLTO_TOOLS_COMMANDS_H
#define XLTO_TOOLS_COMMANDS_H

#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace xlto {

struct Request {
  std::vector<std::string> Inputs;
  std::string Output;
  /// Names and values, as in --xlto-NAME=VALUE.
  std::vector<std::pair<std::string, std::string>> Options;
  /// Globs of the symbols that the outside can see, and files that list more.
  std::vector<std::string> Visible;
  std::vector<std::string> VisibleLists;
  bool WritesText = false;
  std::vector<std::string> LinkerArguments;
  /// What `why` asks about.
  std::string Subject;
  bool GivesAllReasons = false;
  /// For `report`: whether it compares two, and how much they may differ.
  bool IsDiff = false;
  std::string Limit;
};

/// Returns the linker's exit status, as it reports its own errors.
llvm::Expected<int> runLink(const Request &R, llvm::StringRef Self);
llvm::Error runOpt(const Request &R);
llvm::Error runIr(const Request &R);
llvm::Error runSolve(const Request &R);
llvm::Error runWhy(const Request &R);
/// Returns 2 if the program has grown past the limit.
llvm::Expected<int> runReport(const Request &R);

struct RunRequest {
  std::vector<std::string> Command;
  bool OnlyPrints = false;
  bool Compares = false;
};

/// Returns the build's exit status. `Self` is the path of this program.
llvm::Expected<int> runBuild(const RunRequest &R, llvm::StringRef Self);

} // namespace xlto

#endif
