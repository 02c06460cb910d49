// Turns one module into several that link to the same program.

#ifndef XLTO_PARTS_SPLIT_H
#define XLTO_PARTS_SPLIT_H

#include "parts/StableNames.h"
#include "llvm/ADT/StringSet.h"

namespace xlto {

struct SplitModule {
  /// The shared part is first. Their context owns them.
  std::vector<llvm::Module *> Parts;
  FormerNames Former;
};

/// Moves every definition out of `M`, into the shared part and at most `Count`
/// others. What is `Pinned` goes to the former. `Unique` has the names that
/// nothing outside the bitcode defines or uses.
SplitModule splitModule(llvm::Module &M, unsigned Count,
                        const GlobalSet &Pinned,
                        const llvm::StringSet<> &Unique);

} // namespace xlto

#endif
