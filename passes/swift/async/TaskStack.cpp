// A task's allocator is a stack, and aborts unless the last block is freed
// first. So a walk that keeps the stack of allocations knows what each release
// frees, though the pointer has been through memory:
//
//   %a = swift_task_alloc(8)       [a]
//   %b = swift_task_alloc(%n)      [a, b]
//   swift_task_dealloc(%loaded)    [a]       frees b
//   swift_task_dealloc(%other)     []        frees a, which can be a slot
//
// Where paths meet, the allocations at each height become one block.
//
// Soundness: a block has one height, so it is never alive twice, and a slot
// lives as long as it did. Callees and the runtime free what they allocate, and
// leaving out a block keeps the order of the others.

#include "passes/swift/async/TaskStack.h"
#include "abi/swift/Async.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::async;
using swift::callsRuntime;
namespace symbol = swift::symbol;

namespace {

class StackWalk {
public:
  explicit StackWalk(const Markers &Marks) : Marks(Marks) {}

  std::optional<std::vector<TaskBlock>> run(Function &F) {
    AtStart.try_emplace(&F.front());
    for (BasicBlock *Block : ReversePostOrderTraversal(&F)) {
      Stack Alive = AtStart.lookup(Block);
      if (!all_of(*Block, [&](Instruction &I) { return step(I, Alive); }) ||
          !all_of(successors(Block),
                  [&](BasicBlock *Next) { return meet(*Next, Alive); }))
        return std::nullopt;
    }
    Same.compress();
    std::vector<TaskBlock> Blocks(Same.getNumClasses());
    for (auto [Index, Part] : enumerate(Found)) {
      TaskBlock &Whole = Blocks[Same[Index]];
      append_range(Whole.Allocations, Part.Allocations);
      append_range(Whole.Releases, Part.Releases);
      Whole.IsAwaitedIn |= Part.IsAwaitedIn;
    }
    return Blocks;
  }

private:
  /// Indices of `Found`.
  using Stack = SmallVector<unsigned>;

  bool step(Instruction &I, Stack &Alive) {
    if (callsRuntime(&I, symbol::TaskAllocate)) {
      Alive.push_back(Found.size());
      Found.push_back({.Allocations = {cast<CallInst>(&I)}});
      Same.grow(Found.size());
    } else if (callsRuntime(&I, symbol::TaskFree)) {
      if (Alive.empty())
        return false;
      Found[Alive.pop_back_val()].Releases.push_back(cast<CallInst>(&I));
    } else if (Marks.is(I, Suspension::AwaitInContext)) {
      // The callee frees what its inlined start has put above its context.
      while (!Alive.empty()) {
        TaskBlock &Top = Found[Alive.pop_back_val()];
        Top.IsAwaitedIn = true;
        if (Top.Allocations.front() == I.getOperand(Suspension::PointerOperand))
          return true;
      }
      return false;
    }
    return !callsRuntime(&I, symbol::TaskFreeThrough) &&
           (!isa<ReturnInst>(I) || Alive.empty());
  }

  bool meet(BasicBlock &Block, const Stack &Alive) {
    auto [Entry, IsNew] = AtStart.try_emplace(&Block, Alive);
    if (Entry->second.size() != Alive.size())
      return isa<UnreachableInst>(Block.getTerminator()) &&
             none_of(Block, [](Instruction &I) {
               return isSuspension(I) || callsRuntime(&I, symbol::TaskFree);
             });
    for (auto [One, Other] : zip(Entry->second, Alive))
      Same.join(One, Other);
    return true;
  }

  const Markers &Marks;
  std::vector<TaskBlock> Found;
  IntEqClasses Same;
  DenseMap<BasicBlock *, Stack> AtStart;
};

} // namespace

std::optional<std::vector<TaskBlock>>
async::findTaskBlocks(Function &F, const Markers &Marks) {
  return StackWalk(Marks).run(F);
}

void async::moveToSlot(const TaskBlock &Block, AllocaInst &Slot) {
  assert(!Block.IsAwaitedIn && "the await frees it");
  for (CallInst *Release : Block.Releases) {
    IRBuilder(Release).CreateLifetimeEnd(&Slot);
    Release->eraseFromParent();
  }
  for (CallInst *Allocation : Block.Allocations) {
    IRBuilder(Allocation).CreateLifetimeStart(&Slot);
    Allocation->replaceAllUsesWith(&Slot);
    Allocation->eraseFromParent();
  }
}

static std::optional<uint64_t> sizeOf(const TaskBlock &Block) {
  uint64_t Bytes = 0;
  for (CallInst *Allocation : Block.Allocations) {
    auto *Size = dyn_cast<ConstantInt>(Allocation->getArgOperand(0));
    if (!Size)
      return std::nullopt;
    Bytes = std::max(Bytes, Size->getLimitedValue(MaxObjectSize));
  }
  return Bytes;
}

bool async::moveTaskBlocksToFrame(Function &F, const Markers &Marks,
                                  Rewrites &Log) {
  bool HasChanged = false;
  for (const TaskBlock &Block :
       findTaskBlocks(F, Marks).value_or(std::vector<TaskBlock>())) {
    std::optional<uint64_t> Bytes = sizeOf(Block);
    if (!Bytes || Block.IsAwaitedIn || frameSizeOf(F) + *Bytes > MaxFrameSize ||
        !Log.allow("move a task allocation to the frame of " + F.getName()))
      continue;
    moveToSlot(Block, *makeSlot(F, *Bytes));
    HasChanged = true;
  }
  return HasChanged;
}
