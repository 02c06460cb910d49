// The `_read` and `_modify` accessors, which arrive split in two: a ramp that
// runs up to the yield, and the continuation that it returns. They share a
// frame in a buffer of the caller's, or on the heap if it does not fit there.

#ifndef XLTO_PASSES_SWIFT_SPECIALIZE_FRAMES_H
#define XLTO_PASSES_SWIFT_SPECIALIZE_FRAMES_H

#include "llvm/IR/Function.h"

namespace xlto {

/// swiftc forbids inlining an accessor because it must not happen before the
/// split. This allows it again, and marks the frames for `moveFramesToStack`.
void prepareAccessor(llvm::Function &F);

/// Puts each marked frame on the stack that is freed before `F` returns.
/// Returns whether there was any.
bool moveFramesToStack(llvm::Function &F);

/// An accessor that calls another keeps its continuation in the frame. This
/// makes those calls direct, and returns whether there was any.
bool forwardContinuations(llvm::Function &F);

} // namespace xlto

#endif
