// What Swift's precompiled libraries can do on a program's behalf.

#ifndef XLTO_ABI_SWIFT_RUNTIME_H
#define XLTO_ABI_SWIFT_RUNTIME_H

#include "abi/swift/Symbols.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace xlto::swift {

/// Whether the mangled name is declared in a module that ships with the
/// toolchain, or in C.
bool isInToolchainModule(llvm::StringRef Name);
bool isToolchainModule(llvm::StringRef Module);
/// Whether FoundationEssentials does without this module, or this archive.
bool isOnlyInFoundation(llvm::StringRef Name);

/// Whether the symbol is spelled as those of the runtime's C and C++ code are.
bool isNamedLikeRuntime(llvm::StringRef Symbol);
/// Whether it is one of those whose effects are known.
bool isListedInRuntime(llvm::StringRef Symbol);

/// Whether a program can do this by using the symbol. It takes the traits that
/// reach what no reference shows, and knows which of them imply others.
bool mayDo(Trait Effect, llvm::StringRef Symbol);
/// Whether it may do any of those, or asks for a protocol.
bool hasHiddenEffects(llvm::StringRef Symbol);

/// The protocols that the libraries would not ask for, but for this symbol.
llvm::SmallVector<llvm::StringRef, 0> protocolsAskedBy(llvm::StringRef Symbol);

/// These take the symbols of protocol descriptors.
bool isNeverAskedByRuntime(llvm::StringRef Protocol);
llvm::SmallVector<llvm::StringRef, 1> askedAlongWith(llvm::StringRef Protocol);
/// Whether `print` uses a conformance to it in place of a value's fields.
bool replacesPrinting(llvm::StringRef Protocol);

} // namespace xlto::swift

#endif
