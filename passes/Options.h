// What a user can ask of xlto, as `--xlto-NAME=VALUE` or through the driver.

#ifndef XLTO_PASSES_OPTIONS_H
#define XLTO_PASSES_OPTIONS_H

#include "report/Names.h"
#include "llvm/Support/StringSaver.h"
#include <optional>
#include <vector>

namespace xlto {

struct PassSelection {
  bool Devirtualize = true;
  bool Specialize = true;
  bool DeadTables = true;
  bool DeadFunctions = true;
  bool ColdCode = true;

  bool any() const {
    return Devirtualize || Specialize || DeadTables || DeadFunctions ||
           ColdCode;
  }
  static PassSelection none() { return {false, false, false, false, false}; }
};

struct Options {
  PassSelection Passes;
  std::vector<NamePattern> Keep;
  std::vector<NamePattern> Why;
  /// A link goes on after a question that matches nothing.
  bool WhyMustMatch = false;
  /// Whether each answer gives every reason.
  bool WhyAll = false;
  std::string EmitIR;
  std::vector<std::string> Reports;
  std::optional<uint64_t> Bisect;
  /// The percentage by which specialization may grow the program.
  double Growth = 1.5;
  /// How many parts to compile the program in. Unset, xlto chooses.
  std::optional<unsigned> Parts;

  static constexpr unsigned MaxParts = 256;

  static constexpr llvm::StringLiteral Names[] = {"passes",  "keep",   "why",
                                                  "emit-ir", "bisect", "growth",
                                                  "report",  "parts"};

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
