// What a user can ask of xlto, as `--xlto-NAME=VALUE` or through the driver.

#ifndef XLTO_DRIVER_OPTIONS_H
#define XLTO_DRIVER_OPTIONS_H

#include "abi/icu/Choice.h"
#include "passes/Pipeline.h"
#include "report/Names.h"
#include "llvm/Support/StringSaver.h"
#include <optional>
#include <vector>

namespace xlto {

struct Options {
  PassSettings Passes;
  /// Passes that the user names run even on code that is not optimized.
  bool NamesPasses = false;
  bool DropsRustBacktraces = false;
  icu::Choice Icu;
  std::vector<NamePattern> Keep;
  std::vector<NamePattern> Why;
  /// A link goes on after a question that matches nothing.
  bool WhyMustMatch = false;
  /// Whether each answer gives every reason.
  bool WhyAll = false;
  std::string EmitIR;
  std::vector<std::string> Reports;
  /// Whether `xlto run` wants one more, beside the program.
  bool SavesLink = false;
  bool wantsReport() const { return SavesLink || !Reports.empty(); }
  std::optional<uint64_t> Bisect;
  /// How many parts to compile the program in. Unset, xlto chooses.
  std::optional<unsigned> Parts;

  static constexpr unsigned MaxParts = 256;

  static constexpr llvm::StringLiteral Names[] = {
      "passes", "keep",  "why",    "emit-ir", "bisect",      "growth",
      "report", "parts", "verify", "drop",    "icu-locales", "icu-charsets"};

  /// `Name` is one of `Names`.
  llvm::Error set(llvm::StringRef Name, llvm::StringRef Value);

  /// Moves each `--xlto-` option out of a command line.
  llvm::Error take(llvm::SmallVectorImpl<const char *> &Arguments);
  /// Those options, with any file to be written in the current folder.
  std::vector<std::string> Taken;
};

/// The words of XLTO_OPTIONS, which reaches xlto through any build system.
llvm::SmallVector<const char *> optionsInEnvironment(llvm::StringSaver &Saver);

} // namespace xlto

#endif
