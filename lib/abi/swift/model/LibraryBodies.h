// Has swiftc write the standard library's inlinable functions as bitcode.

#ifndef XLTO_ABI_SWIFT_MODEL_LIBRARYBODIES_H
#define XLTO_ABI_SWIFT_MODEL_LIBRARYBODIES_H

#include "abi/swift/model/CoreImage.h"

namespace xlto::swift {

/// Changes whenever the same toolchain would give other bitcode.
inline constexpr unsigned LibraryBodiesVersion = 3;

/// `SwiftModule` is the binary module of the library that `Image` shows.
llvm::Error emitLibraryBodies(llvm::StringRef Compiler,
                              llvm::StringRef SwiftModule,
                              const CoreImage &Image, llvm::raw_ostream &Out);

} // namespace xlto::swift

#endif
