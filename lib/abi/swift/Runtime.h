// What Swift's precompiled libraries can do on a program's behalf.

#ifndef XLTO_ABI_SWIFT_RUNTIME_H
#define XLTO_ABI_SWIFT_RUNTIME_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace xlto::swift {

inline constexpr llvm::StringLiteral Hashable = "$sSHMp";
inline constexpr llvm::StringLiteral BeginAccess = "swift_beginAccess";
inline constexpr llvm::StringLiteral EndAccess = "swift_endAccess";

/// Whether the mangled name is declared in a module that ships with the
/// toolchain, or in C.
bool isInToolchainModule(llvm::StringRef Name);

/// Whether the symbol is spelled as those of the runtime's C and C++ code are.
bool isNamedLikeRuntime(llvm::StringRef Symbol);
/// Whether it is one of those whose effects are known.
bool isListedInRuntime(llvm::StringRef Symbol);

/// Ways in which a caller can reach what no reference shows.
struct Powers {
  bool FindsTypes = false;
  bool FindsSymbols = false;
  bool LoadsCode = false;
  /// Reads any record or reflection data, with no pointer to it.
  bool WalksSections = false;
  /// Allocates a class of the caller's that has no stored properties.
  bool AllocatesBuffers = false;
  /// Lists the fields of values, as `Mirror` does and `print` does not.
  bool Mirrors = false;
  /// Lists the fields of types, with no value at hand.
  bool ReadsFields = false;
  /// Protocols that the libraries would not ask for otherwise.
  llvm::SmallVector<llvm::StringRef, 0> AsksFor;

  bool any() const {
    return FindsTypes || FindsSymbols || LoadsCode || AllocatesBuffers ||
           Mirrors || ReadsFields || !AsksFor.empty();
  }
};

/// What a program can do by using this symbol of a runtime library.
Powers powersOf(llvm::StringRef Symbol);

/// These take the symbols of protocol descriptors.
bool isNeverAskedByRuntime(llvm::StringRef Protocol);
llvm::SmallVector<llvm::StringRef, 1> askedAlongWith(llvm::StringRef Protocol);
/// Whether `print` uses a conformance to it in place of a value's fields.
bool replacesPrinting(llvm::StringRef Protocol);

/// Whether the function makes an object of the class in its first argument.
bool allocatesObject(llvm::StringRef Function);
/// Whether the function takes a mangled name's cache, and returns its type.
bool instantiatesName(llvm::StringRef Function);
/// Whether the function does nothing with a type but return its metadata.
bool returnsItsType(llvm::StringRef Function);
/// Whether the function needs no more of a type than its layout and identity.
bool usesOnlyLayout(llvm::StringRef Function);

} // namespace xlto::swift

#endif
