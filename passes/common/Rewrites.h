// Counts rewrites, so that a miscompile can be bisected to one of them.

#ifndef XLTO_PASSES_COMMON_REWRITES_H
#define XLTO_PASSES_COMMON_REWRITES_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Twine.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/PrettyStackTrace.h"
#include <optional>
#include <string>

namespace xlto {

/// While it exists, a crash names the function.
class AtWorkOn : llvm::PrettyStackTraceEntry {
public:
  explicit AtWorkOn(const llvm::Function &F) : F(F) {}

private:
  void print(llvm::raw_ostream &OS) const override {
    OS << "Working on function \"" << F.getName() << "\"\n";
  }

  const llvm::Function &F;
};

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

  /// Notes a function that LLVM might now optimize further.
  void noteChanged(const llvm::Function &F) { Changed.insert(&F); }
  /// Some of these may have been erased since.
  llvm::DenseSet<const llvm::Function *> takeChanged() {
    return std::exchange(Changed, {});
  }

  uint64_t made() const { return Made; }
  /// Recorded only when there is a limit.
  llvm::StringRef last() const { return Last; }

private:
  std::optional<uint64_t> Limit;
  uint64_t Made = 0;
  std::string Last;
  llvm::DenseSet<const llvm::Function *> Changed;
};

} // namespace xlto

#endif
