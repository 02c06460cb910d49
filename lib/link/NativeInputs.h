// The native inputs of a link, as lld gets to see them.

#ifndef XLTO_LINK_NATIVEINPUTS_H
#define XLTO_LINK_NATIVEINPUTS_H

#include "abi/icu/Choice.h"
#include "link/Rewriter.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

namespace xlto::native {

class Inputs {
public:
  /// `Implied` makes up for collection that the user did not ask for.
  Inputs(std::optional<Retained> Implied, const icu::Choice &Icu)
      : Implied(Implied), Icu(Icu) {}

  /// What lld should read in place of this file, or null. It lies in memory
  /// that can still be patched, and lasts as long as this object.
  std::unique_ptr<llvm::MemoryBuffer> replace(llvm::MemoryBufferRef File);

  bool isReplaced(llvm::MemoryBufferRef File) const;
  bool hasSwift() const { return HasSwift; }
  bool hasFilteredIcu() const { return HasFilteredIcu; }
  /// Says what is wrong with the choice of ICU's data.
  llvm::Error checkIcu() const {
    return IcuFailure.empty() ? llvm::Error::success()
                              : llvm::createStringError(IcuFailure);
  }

private:
  std::unique_ptr<llvm::MemoryBuffer> rewrite(llvm::MemoryBufferRef File);
  /// The member of an archive that holds ICU's data, and what takes its place.
  std::pair<const char *, std::string> filterIcu(llvm::MemoryBufferRef File);

  std::optional<Retained> Implied;
  const icu::Choice &Icu;
  std::string IcuFailure;
  bool HasSwift = false, HasFilteredIcu = false;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> Replacements;
};

} // namespace xlto::native

#endif
