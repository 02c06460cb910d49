// Native objects that carry their bitcode: fat ones, and those of Rust.

#ifndef XLTO_LINK_EMBEDDEDBITCODE_H
#define XLTO_LINK_EMBEDDEDBITCODE_H

#include "link/Flavor.h"

namespace xlto {

inline constexpr llvm::StringLiteral FatSection = ".llvm.lto";

/// The object or the archive, with the bitcode in that section for each object
/// that has some, unless `Takes` refuses the member. Null if none has.
std::unique_ptr<llvm::MemoryBuffer> withBitcodeFrom(
    llvm::StringRef Section, llvm::MemoryBufferRef File,
    llvm::function_ref<bool(llvm::StringRef Member)> Takes = nullptr);

/// The same, if `File` is a library of Rust's and the link uses LTO.
std::unique_ptr<llvm::MemoryBuffer> withRustBitcode(llvm::MemoryBufferRef File,
                                                    const LinkOptions &Line,
                                                    bool TakesStaticLibraries);

/// Whether the command line has a Rust `staticlib` with bitcode. It then needs
/// `KeepPersonality`, as its builtins join the link once LTO is over.
bool hasRustStaticLibrary(const LinkOptions &Line);
inline constexpr const char *KeepPersonality =
    "--undefined=rust_eh_personality";

/// `ld -r` and objcopy change a fat object's code and not its bitcode. This
/// hides such bitcode, and any that is too new to read. Null if there is none.
std::unique_ptr<llvm::MemoryBuffer>
withoutStaleBitcode(llvm::MemoryBufferRef File);

} // namespace xlto

#endif
