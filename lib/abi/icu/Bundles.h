// ICU's resource bundles, in the format of its uresdata.h. `Pool` is the
// `pool.res` of a bundle's tree, if it has one.

#ifndef XLTO_ABI_ICU_BUNDLES_H
#define XLTO_ABI_ICU_BUNDLES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace xlto::icu {

/// A bundle that another one inherits from or borrows from.
struct Referent {
  /// Unset for its own.
  std::optional<std::string> Tree;
  std::string Locale;
};
/// Nothing if the format is not known.
std::optional<llvm::SmallVector<Referent, 1>>
referentsOf(llvm::StringRef Bundle, llvm::StringRef Pool);

/// Takes locales out of the lists of a `res_index.res`.
void filterIndex(std::string &Index, llvm::StringRef Pool,
                 llvm::function_ref<bool(llvm::StringRef)> Stays);

/// Leaves in the pool only the strings of these bundles, which change with it.
void trimPool(std::string &Pool, llvm::ArrayRef<std::string *> Bundles);

/// The bundle with an empty string for each of these keys, if it has no pool.
std::string withoutStrings(llvm::StringRef Bundle,
                           llvm::ArrayRef<llvm::StringRef> Keys);

} // namespace xlto::icu

#endif
