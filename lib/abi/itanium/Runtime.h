// The objects that libstdc++ and libc++ make, with vtables of their own.

#ifndef XLTO_ABI_ITANIUM_RUNTIME_H
#define XLTO_ABI_ITANIUM_RUNTIME_H

#include "target/Target.h"
#include "llvm/ADT/StringRef.h"

namespace xlto::itanium {

/// Whether the class with this type name belongs to the C++ runtime.
bool isRuntimeClass(llvm::StringRef TypeName);

enum class Family : uint8_t {
  /// Exceptions, their error categories, and type information.
  Errors,
  /// Streams, their buffers, and the facets that they hold.
  Streams,
  Others
};
inline constexpr Family AllFamilies[] = {Family::Errors, Family::Streams,
                                         Family::Others};

/// Whether a program may get such an object by using this native symbol.
bool mayHandOut(llvm::StringRef Symbol, Family Kind);

/// `Signature` is spelled as in RuntimeSlots.def.
bool mayHaveSlot(Family Kind, int64_t Offset, llvm::StringRef Signature,
                 const Target &T);

} // namespace xlto::itanium

#endif
