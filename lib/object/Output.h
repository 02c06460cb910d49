// Gives each byte of a linked file to one owner.

#ifndef XLTO_OBJECT_OUTPUT_H
#define XLTO_OBJECT_OUTPUT_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <vector>

namespace xlto {

struct OutputPiece {
  /// A symbol, or else the section in which these bytes have none.
  std::string Name;
  /// The native archive or object. Empty for bitcode, and for lld's own bytes.
  std::string Origin;
  bool IsSymbol = false;
  bool IsCode = false;
  bool IsLoaded = true;
  uint64_t Size = 0;
  /// The earlier piece that owns this symbol's bytes.
  std::optional<size_t> SameAs;
};

struct OutputLayout {
  /// Their sizes add up to the file's.
  std::vector<OutputPiece> Pieces;
  uint64_t FileSize = 0;
  uint64_t LoadedSize = 0;
  bool HasSymbolTable = false;
  /// Of the file in gzip's format, where programs are downloaded to be run.
  uint64_t CompressedSize = 0;
};

/// What helps to name bytes that have no symbol.
struct OutputHints {
  /// lld's map of the link, if there is one.
  llvm::StringRef Map;
  llvm::function_ref<bool(llvm::StringRef)> IsKnownSymbol;
  /// The symbol of each string constant, by its text.
  const llvm::StringMap<std::string> *Strings = nullptr;
  /// The section that holds strings, besides those that lld merges by their
  /// name.
  llvm::StringRef StringSection;
  /// The name to report for each symbol that was renamed.
  const llvm::StringMap<std::string> *Former = nullptr;
};

/// From `dir/lib.a(member.o)` in lld's map to `OutputPiece::Origin`.
llvm::StringRef originOfMapped(llvm::StringRef Path);

/// A file that is not ELF, as with `--oformat binary`, is one piece.
llvm::Expected<OutputLayout> measureOutput(llvm::StringRef Path,
                                           const OutputHints &Hints = {});
llvm::Expected<OutputLayout> measureWasm(llvm::StringRef Path,
                                         const OutputHints &Hints = {});
using MeasureOutput = decltype(&measureOutput);

} // namespace xlto

#endif
