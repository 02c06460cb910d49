// ICU's data, which is one table of named items, as its ucmndata.h describes.

#ifndef XLTO_ABI_ICU_PACKAGE_H
#define XLTO_ABI_ICU_PACKAGE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>
#include <vector>

namespace xlto::icu {

struct Item {
  /// As in `icudt76l/coll/de.res`.
  llvm::StringRef Path;
  llvm::StringRef Bytes;

  llvm::StringRef package() const { return Path.split('/').first; }
  /// As in `coll/de.res`.
  llvm::StringRef name() const { return Path.split('/').second; }
  /// Empty at the top.
  llvm::StringRef tree() const {
    return name().contains('/') ? name().split('/').first : "";
  }
  llvm::StringRef stem() const {
    return Path.rsplit('/').second.rsplit('.').first;
  }
  bool isBundle() const { return Path.ends_with(".res"); }
  bool isConverter() const { return Path.ends_with(".cnv"); }
  bool isIndex() const { return stem() == "res_index"; }
  bool isPool() const { return stem() == "pool"; }
  bool isLocale() const;
};

/// The table starts with a count. Each entry is the distance from there to a
/// path, and then that to the item.
inline constexpr uint64_t CountSize = 4, EntrySize = 8, ItemField = 4;
inline constexpr uint64_t ItemAlignment = 16;

bool isPackageSymbol(llvm::StringRef Name);

struct Table {
  uint64_t Start;
  llvm::SmallVector<llvm::StringRef, 0> Paths;
  /// From the start of the package.
  llvm::SmallVector<uint64_t, 0> Offsets;
};
/// Nothing if the bytes start with something else. The items may be missing.
std::optional<Table> readTable(llvm::StringRef Package);

/// Nothing unless they follow the table in order.
std::optional<std::vector<Item>> readItems(llvm::StringRef Package);
/// A package with the header of the old one.
std::string writePackage(llvm::StringRef Old, llvm::ArrayRef<Item> Items);

} // namespace xlto::icu

#endif
