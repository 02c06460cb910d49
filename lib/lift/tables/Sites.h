// The shapes of code that calls through a table, or reads one.

#ifndef XLTO_LIFT_TABLES_SITES_H
#define XLTO_LIFT_TABLES_SITES_H

#include "llvm/IR/Instructions.h"

namespace xlto::tables {

/// A word that is read at some distance from a pointer.
struct Read {
  llvm::Value *Table;
  /// Nothing if it varies.
  std::optional<int64_t> Offset;
};

/// Each place that `Address` may be.
llvm::SmallVector<Read, 1> placesOf(llvm::Value &Address,
                                    const llvm::DataLayout &DL);

struct Site {
  /// The reads of a vtable that may yield the callee.
  llvm::SmallVector<Read, 1> Virtual;
  /// The offsets of those that no compiler made for a virtual call.
  llvm::SmallVector<std::optional<int64_t>, 1> ByHand;
  /// The offsets of other loads that may, where those are constant.
  llvm::SmallVector<int64_t, 1> Plain;
  /// Whether the callee may have been anywhere before.
  bool IsLoose = false;
  /// Whether all the reads are marked as those of a C++ or of a Rust vtable.
  bool IsCxx = true;
  bool IsRust = true;
};

Site examineCall(llvm::CallBase &Call);

/// The type name of the class that the compiler says a vtable belongs to, by
/// the time of `Call`.
llvm::StringRef testedClassOf(const llvm::Value &Table,
                              const llvm::CallBase &Call);

/// Whether nothing in the bitcode says that this is not a vtable pointer.
bool mayBeVtable(const llvm::Value &Table);
/// Whether nothing says that this is not the load of a slot.
bool mayLoadSlot(const llvm::LoadInst &Load);
/// Whether the compiler has marked this as a C++ vtable pointer.
bool isMarkedVtable(const llvm::Value &Table);

/// Whether it is read with a type, but not as the field of a struct.
bool isReadByCast(const llvm::Value &Table);

bool isMadeByClang(const llvm::Function &F);
/// Whether the program may read this from the start of an object as an array of
/// untyped words, as in `*(void ***)Object`. `Slot` reads one of them, if set.
bool mayBeReadByHand(const llvm::Value &Table, const llvm::LoadInst *Slot);

/// `Load` reads the word just before `Table`.
bool mayLoadTypeInfo(const llvm::LoadInst &Load, const llvm::Value &Table);

/// Whether the word may be a function that goes elsewhere than into a call.
bool mayBeLostAsFunction(const llvm::LoadInst &Load);
/// Whether it is compared with a function, or with the same slot of another
/// table.
bool isComparedWithSlot(llvm::LoadInst &Load, std::optional<int64_t> Offset);

bool isOnlyCalled(const llvm::Instruction &Loaded);

} // namespace xlto::tables

#endif
