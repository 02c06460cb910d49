// Counts rewrites, so that a miscompile can be bisected to one of them.

#ifndef XLTO_PASSES_REWRITES_H
#define XLTO_PASSES_REWRITES_H

#include "llvm/ADT/Twine.h"
#include <optional>
#include <string>

namespace xlto {

class Rewrites {
public:
  explicit Rewrites(std::optional<uint64_t> Limit) : Limit(Limit) {}

  /// Every pass asks before each change. Any prefix of the changes leaves a
  /// correct program.
  bool allow(const llvm::Twine &Description) {
    if (Made == Limit)
      return false;
    if (Limit)
      Last = Description.str();
    ++Made;
    return true;
  }

  uint64_t made() const { return Made; }
  /// Recorded only when there is a limit.
  llvm::StringRef last() const { return Last; }

private:
  std::optional<uint64_t> Limit;
  uint64_t Made = 0;
  std::string Last;
};

} // namespace xlto

#endif
