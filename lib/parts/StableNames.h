// Names for local symbols that an edit elsewhere in the program leaves alone.

#ifndef XLTO_PARTS_STABLENAMES_H
#define XLTO_PARTS_STABLENAMES_H

#include "parts/Partition.h"

namespace xlto {

/// What each new symbol was called when the module was whole.
using FormerNames = llvm::StringMap<std::string>;

/// Renames what is private or numbered, unless it is `Fixed`. No other file has
/// a symbol with one of the new names.
FormerNames giveStableNames(llvm::Module &M, const GlobalSet &Fixed);

} // namespace xlto

#endif
