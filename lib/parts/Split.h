// Turns one module into several that link to the same program.

#ifndef XLTO_PARTS_SPLIT_H
#define XLTO_PARTS_SPLIT_H

#include "parts/Partition.h"
#include "llvm/ADT/StringSet.h"

namespace xlto {

/// What each new symbol was called when the module was whole.
using FormerNames = llvm::StringMap<std::string>;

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

/// Renames what is private or numbered, unless it is `Fixed`. No other file has
/// a symbol with one of the new names.
FormerNames giveStableNames(llvm::Module &M, const GlobalSet &Fixed);

} // namespace xlto

#endif
