// Pairs the allocations that a function makes on its task with their releases.

#ifndef XLTO_PASSES_SWIFT_ASYNC_TASKSTACK_H
#define XLTO_PASSES_SWIFT_ASYNC_TASKSTACK_H

#include "passes/common/Rewrites.h"
#include "passes/swift/async/DirectForm.h"

namespace xlto::async {

/// Allocations of which at most one is alive, with all the calls that free
/// them.
struct TaskBlock {
  llvm::SmallVector<llvm::CallInst *, 1> Allocations, Releases;
  /// Whether it is freed by an await, and so must be on the task.
  bool IsAwaitedIn = false;
};

/// Nothing unless `F`, in its direct form, frees all that it allocates.
std::optional<std::vector<TaskBlock>> findTaskBlocks(llvm::Function &F,
                                                     const Markers &Marks);

void moveToSlot(const TaskBlock &Block, llvm::AllocaInst &Slot);

/// Gives a slot to each block of a known size. Returns whether there was any.
bool moveTaskBlocksToFrame(llvm::Function &F, const Markers &Marks,
                           Rewrites &Log);

} // namespace xlto::async

#endif
