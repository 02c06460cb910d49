// All that the rules know of the machine that a module is for.

#ifndef XLTO_TARGET_TARGET_H
#define XLTO_TARGET_TARGET_H

#include "llvm/IR/Module.h"

namespace xlto {

/// No object is this large, and sums of smaller offsets do not overflow.
inline constexpr int64_t MaxObjectSize = int64_t{1} << 46;

/// An offset or a size that an ABI gives in words.
struct Extent {
  int64_t Words = 0;
  int64_t Bytes = 0;
};

/// What is left unset turns its rules off.
struct Target {
  int64_t WordSize = 0;
  /// Whether the rules for the tables of C++, Rust and C hold.
  bool HasTableRules = false;
  /// Whether RuntimeSlots.def lists the slots of its C++ runtimes.
  bool HasListedSlots = false;
  bool HasSwiftRules = false;
  /// Whether a function's address is an index into a table. Nothing can then be
  /// at a distance from it, and it may be any small number.
  bool HasFunctionTable = false;
  /// Whether the first page and the constants are protected, and a stack has
  /// room to spare.
  bool HasVirtualMemory = false;
  /// Whether LLVM outlines what repeats in functions that are marked `minsize`.
  bool Outlines = false;
  /// Whether LLVM 22 loses the stack arguments of `musttail` calls to async
  /// functions.
  bool LosesTailCallArguments = false;
  /// The number of the system call.
  uint64_t Mprotect = 0;

  static Target of(const llvm::Module &M);

  int64_t bytes(Extent Size) const {
    return Size.Words * WordSize + Size.Bytes;
  }
  /// Swift's strings and reference counts have another form in narrower words.
  bool isWide() const { return WordSize == sizeof(uint64_t); }
  unsigned wordBits() const { return WordSize * CHAR_BIT; }
};

} // namespace xlto

#endif
