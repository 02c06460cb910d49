// The locales and charsets that a user has chosen to keep.

#ifndef XLTO_ABI_ICU_CHOICE_H
#define XLTO_ABI_ICU_CHOICE_H

#include "abi/icu/Package.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace xlto::icu {

/// Unset keeps all.
struct Choice {
  std::optional<std::vector<std::string>> Locales, Charsets;

  explicit operator bool() const { return Locales || Charsets; }
};

/// The `pool.res` of each tree that has one.
llvm::StringMap<llvm::StringRef> poolsOf(llvm::ArrayRef<Item> Items);

/// A package with those of the items that the choice needs, and the header of
/// `Old`. It fails on a name that ICU lacks.
llvm::Expected<std::string> filterPackage(llvm::StringRef Old,
                                          llvm::ArrayRef<Item> Items,
                                          const Choice &Chosen);

} // namespace xlto::icu

#endif
