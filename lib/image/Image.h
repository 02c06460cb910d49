// Reads what a program will have in memory, wherever that comes from: bitcode,
// an object or a shared library. It goes by byte offset, as an ABI does. LLVM's
// types say nothing reliable: merging unifies structs that only look alike.

#ifndef XLTO_IMAGE_IMAGE_H
#define XLTO_IMAGE_IMAGE_H

#include "target/Target.h"

namespace xlto {

class Image;

/// A byte of a global or of an image, or nothing.
struct Address {
  llvm::GlobalValue *Base = nullptr;
  int64_t Offset = 0;
  const Image *In = nullptr;

  explicit operator bool() const { return Base || In; }
  Address operator+(int64_t Bytes) const { return {Base, Offset + Bytes, In}; }
  auto operator<=>(const Address &) const = default;

  /// The global, if this is its first byte.
  llvm::GlobalValue *start() const { return Offset == 0 ? Base : nullptr; }
};

/// Bytes that are not in the bitcode.
class Image {
public:
  virtual ~Image() = default;
  /// As many as follow.
  virtual llvm::StringRef bytesAt(int64_t Offset) const = 0;
  virtual Address pointerAt(int64_t Offset) const = 0;
  virtual Address relativePointerAt(int64_t Offset) const = 0;
};

/// The pointer that this one is a constant distance from, and that distance.
std::pair<llvm::Value *, int64_t> splitOffset(llvm::Value *Pointer,
                                              const llvm::DataLayout &DL);

/// Looks through offsets, casts and aliases. Gives nothing for an offset that
/// no object has, such as a tag in the high bits.
Address resolveAddress(llvm::Value *V, const llvm::DataLayout &DL);

/// The variable, if `G` is one whose initializer the program will see.
llvm::GlobalVariable *definedVariable(llvm::GlobalValue *G);

/// How many bytes can be read from here on.
uint64_t roomAt(Address At);

/// Each reader gives nothing if the bytes hold something else, or are missing.
std::optional<uint64_t> readInteger(Address At, unsigned Bytes);
Address readPointer(Address At);
/// A 32-bit distance from `At`. A tag in its low bits adds to the offset.
Address readRelativePointer(Address At);
std::optional<llvm::StringRef> readString(Address At);

} // namespace xlto

#endif
