// Reads and patches the initializers of globals by byte offset, which is how
// an ABI describes them. LLVM's types say nothing reliable here: merging
// modules unifies structs that only look alike.

#ifndef XLTO_IMAGE_CONSTANTDATA_H
#define XLTO_IMAGE_CONSTANTDATA_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/GlobalVariable.h"
#include <optional>

namespace xlto {

/// No object is this large, and sums of smaller offsets do not overflow.
inline constexpr int64_t MaxObjectSize = int64_t{1} << 46;

/// A byte of a global, or nothing.
struct Address {
  llvm::GlobalValue *Base = nullptr;
  int64_t Offset = 0;

  explicit operator bool() const { return Base; }
  Address operator+(int64_t Bytes) const { return {Base, Offset + Bytes}; }
  auto operator<=>(const Address &) const = default;

  /// The global, if this is its first byte.
  llvm::GlobalValue *start() const { return Offset == 0 ? Base : nullptr; }
};

/// Looks through offsets, casts and aliases. Gives nothing for an offset that
/// no object has, such as a tag in the high bits.
Address resolveAddress(llvm::Value *V, const llvm::DataLayout &DL);

/// The variable, if `G` is one whose initializer the program will see.
llvm::GlobalVariable *definedVariable(llvm::GlobalValue *G);

/// Each reader gives nothing if the bytes hold something else, or lie outside
/// the global.
std::optional<uint64_t> readInteger(Address At, unsigned Bytes);
Address readPointer(Address At);
/// A 32-bit distance from `At`. A tag in its low bits adds to the offset.
Address readRelativePointer(Address At);
std::optional<llvm::StringRef> readString(Address At);

/// Visits the scalars and plain arrays that an initializer is made of.
void forEachField(
    const llvm::GlobalVariable &G,
    llvm::function_ref<void(int64_t Offset, llvm::Constant *Field)> Visit);

/// Points the absolute or relative pointer at each offset to a new target, or
/// to nothing if that is null. A number replaces a number of its type.
void retargetFields(llvm::GlobalVariable &G,
                    const llvm::DenseMap<int64_t, llvm::Constant *> &Targets);

} // namespace xlto

#endif
