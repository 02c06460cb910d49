// How the links of a build speak to `xlto run`. Build tools hold back what a
// linker prints, so each link appends lines to a file that the environment
// names. No flag depends on the run, and so none makes the build start over.

#ifndef XLTO_DRIVER_RUNLOG_H
#define XLTO_DRIVER_RUNLOG_H

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace xlto {

inline constexpr const char *RunLogVariable = "XLTO_RUN_LOG";
/// Set if each program is also to be linked with lld.
inline constexpr const char *RunComparesVariable = "XLTO_RUN_COMPARES";

struct RunEvent {
  enum Kind : uint8_t { Phase, Problem, Linked, LinkedWithoutBitcode };
  Kind Is = Phase;
  /// An absolute path.
  std::string Program;
  /// The phase, the problem, or what came of the link.
  std::string Text;
  /// Code and data. lld's is zero if it was not measured.
  uint64_t Size = 0;
  uint64_t SizeWithLld = 0;

  void appendTo(llvm::StringRef LogPath) const;
  static std::optional<RunEvent> parse(llvm::StringRef Line);
};

} // namespace xlto

#endif
