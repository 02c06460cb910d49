// What instructions and library functions do with the pointers given to them.

#ifndef XLTO_FLOW_POINTERS_OPERATIONS_H
#define XLTO_FLOW_POINTERS_OPERATIONS_H

#include "flow/pointers/PointerSets.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

namespace xlto::flow {

/// Whether a value of this type is followed. A pointer that is cut up into
/// others is lost.
bool carriesPointers(const llvm::Type &Ty, const llvm::DataLayout &DL);

/// Whether this number could not be an address.
bool isSmall(int64_t Number);

/// Whether no pointer can be rebuilt from `Number`. All that comes of it is
/// comparisons, or lengths and indexes if it is a distance or an alignment.
bool isOnlyMeasured(const llvm::Instruction &Number);

Offsets offsetsOf(const llvm::GEPOperator &Step, const llvm::DataLayout &DL);

/// Whether the index may be an address, or the distance to another object, as
/// in a relative pointer. C forbids that, but programs do it.
bool mayLeaveObject(const llvm::GetElementPtrInst &Step, Offsets Shift);

enum class Effect : uint8_t {
  /// Not modelled.
  Unknown,
  /// Keeps no pointer, and moves none.
  None,
  /// Returns its first argument.
  Identity,
  /// Copies as many bytes as its third argument says, to its first from its
  /// second.
  Copies,
  Allocates,
  /// Returns new memory, with what its first argument held.
  Reallocates,
};

/// Of a direct call. An allocator may have a body, which then also runs.
Effect effectOf(const llvm::CallBase &Call);

} // namespace xlto::flow

#endif
