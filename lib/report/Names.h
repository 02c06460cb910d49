// Symbols as their authors wrote them.

#ifndef XLTO_REPORT_NAMES_H
#define XLTO_REPORT_NAMES_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/GlobPattern.h"
#include <string>

namespace xlto {

/// LLVM's demangler recurses as deep as a name is long.
inline constexpr size_t MaxMangledLength = 16384;
inline constexpr size_t MaxReadableLength = 65536;

/// Valid UTF-8 with no control characters, so that a terminal only shows it.
std::string printable(llvm::StringRef Text);

class ReadableNames {
public:
  /// Swift names are read by the toolchain's `swift-demangle`: the one beside
  /// this libswiftCore, or else the one on PATH. With neither they stay
  /// mangled.
  void useToolchainOf(llvm::StringRef SwiftCorePath);

  /// Demangles a batch. `of` knows only the names that were added.
  void add(llvm::ArrayRef<llvm::StringRef> Names);
  llvm::StringRef of(llvm::StringRef Name) const;

  /// Swift's simplified form of each name, or none at all if that fails.
  std::vector<std::string>
  simplify(llvm::ArrayRef<llvm::StringRef> SwiftNames) const;

private:
  std::vector<std::string>
  demangleSwift(llvm::ArrayRef<llvm::StringRef> Names,
                llvm::ArrayRef<llvm::StringRef> Options) const;

  std::string ToolchainBin;
  llvm::StringMap<std::string> Readable;
};

/// A glob that the user typed.
class NamePattern {
public:
  static llvm::Expected<NamePattern> create(llvm::StringRef Text);

  /// Tries the mangled name, the readable one, and the readable one without its
  /// signature. A name always matches itself, whatever characters it has.
  bool matches(llvm::StringRef Name, const ReadableNames &Names) const {
    return matches(Name, Names.of(Name));
  }
  bool matches(llvm::StringRef Name, llvm::StringRef Readable) const;
  llvm::StringRef text() const { return *Text; }

private:
  /// The glob points into this, so it must not move.
  std::shared_ptr<std::string> Text;
  llvm::GlobPattern Glob;
};

} // namespace xlto

#endif
