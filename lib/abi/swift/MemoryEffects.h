// What Swift's runtime and outlined helpers do to memory.

#ifndef XLTO_ABI_SWIFT_MEMORYEFFECTS_H
#define XLTO_ABI_SWIFT_MEMORYEFFECTS_H

#include "llvm/IR/InstrTypes.h"

namespace xlto::swift {

/// Whether `V` allocates a closure's context, which is written only while it is
/// filled in. The box of a captured variable is not one.
bool isImmutableContext(llvm::Value &V);

/// What a call does to the memory that its arguments point to.
enum class MemoryEffect : uint8_t {
  Unknown,
  /// It keeps no pointer to its first argument, and leaves the words as they
  /// are, or dead. If it returns anything, it is that argument.
  None,
  /// It copies a value from its first argument to its second, which is what it
  /// returns, if anything.
  Copies,
  /// It returns a pointer to the value in an existential, which is a box or the
  /// first three words.
  OpensBuffer,
};

MemoryEffect memoryEffectOf(const llvm::Function &F);

} // namespace xlto::swift

#endif
