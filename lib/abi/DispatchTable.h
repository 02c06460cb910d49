// A constant table that a compiler made for dynamic dispatch. Its language lets
// a program reach a slot only by calling it.

#ifndef XLTO_ABI_DISPATCHTABLE_H
#define XLTO_ABI_DISPATCHTABLE_H

#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"

namespace xlto {

struct DispatchTable {
  enum Language : uint8_t { Cxx, Rust };

  /// A place that objects point to, from which slots are counted.
  struct AddressPoint {
    int64_t Offset;
    /// The classes whose calls can come through here, by their type names.
    /// Empty if they are not known.
    llvm::SmallVector<llvm::StringRef> Classes;
  };
  struct Slot {
    int64_t Offset;
    llvm::Constant *Field;
    /// A function, or the type information of a C++ class.
    llvm::GlobalObject *Target;
    /// The address points that it is counted from, as indexes into `Points`.
    llvm::SmallVector<unsigned, 1> From;
  };

  llvm::GlobalVariable *Data = nullptr;
  Language Of = Cxx;
  /// Whether a slot is a 32-bit distance from its address point.
  bool IsRelative = false;
  /// Whether the class and its bases are all private to one file.
  bool IsPrivate = false;
  llvm::SmallVector<AddressPoint, 1> Points;
  std::vector<Slot> Slots;
  /// The class and all its bases, or empty if they are not known.
  llvm::SmallVector<llvm::StringRef> Ancestors;
  /// Why a runtime library may call any slot. Empty if none can.
  std::string OpenBecause;
};

} // namespace xlto

#endif
