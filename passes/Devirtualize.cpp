// Replaces a load from a table with the one function that it can yield.
//
// A call with two or three targets becomes a chain of comparisons and direct
// calls, but only in a loop, and only if each target is small enough to be
// inlined. Elsewhere the comparisons cost more than the indirect call.
//
// lift/swift/Targets.cpp has the argument that the targets are complete.

#include "lift/swift/Targets.h"
#include "passes/Passes.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr unsigned MaxGuardedSize = 16;

static CallBase *asCallOf(const Use &Operand) {
  auto *Call = dyn_cast<CallBase>(Operand.getUser());
  return Call && Call->isCallee(&Operand) ? Call : nullptr;
}

/// An override may have another LLVM type than the calls that reach it. That
/// works through a pointer, but LLVM reasons about direct calls.
static bool fitsItsCalls(const LoadInst &Load, const MethodSlot &Slot) {
  return all_of(Load.uses(), [&](const Use &Operand) {
    CallBase *Call = asCallOf(Operand);
    return !Call || Call->getFunctionType() == Slot.Body->getFunctionType();
  });
}

static bool isWorthAGuard(const MethodSlot *Slot) {
  return Slot->Target == Slot->Body && !Slot->Body->isDeclaration() &&
         !Slot->Body->hasFnAttribute(Attribute::NoInline) &&
         Slot->Body->getInstructionCount() <= MaxGuardedSize;
}

namespace {

class LoopBlocks {
public:
  bool contains(const BasicBlock &Block) {
    if (Seen.insert(Block.getParent()).second)
      for (auto Part = scc_begin(Block.getParent()); !Part.isAtEnd(); ++Part)
        if (Part.hasCycle())
          Blocks.insert_range(*Part);
    return Blocks.contains(&Block);
  }

private:
  DenseSet<const Function *> Seen;
  DenseSet<const BasicBlock *> Blocks;
};

} // namespace

void DevirtualizePass::rewrite(Module &, const WholeProgram &Facts,
                               Rewrites &Log) {
  Targets Possible(Facts.Solved);
  LoopBlocks Loops;
  DenseSet<LoadInst *> Seen;
  SmallVector<LoadInst *> Replaced;
  SmallVector<std::pair<CallBase *, Targets::List>> Guarded;
  for (const auto &[Load, Lookups] : Facts.Solved.resolvedLoads()) {
    StringRef Caller = Load->getFunction()->getName();
    if (!Seen.insert(Load).second || !Load->getType()->isPointerTy() ||
        !Facts.Solved.isLive(*Load->getFunction()))
      continue;
    Targets::List Slots = Possible.of(Lookups);
    if (Slots.empty() ||
        !all_of(Slots, [&, Load = Load](const MethodSlot *Slot) {
          return fitsItsCalls(*Load, *Slot);
        }))
      continue;

    if (Slots.size() == 1) {
      if (Log.allow("devirtualize a call to " + Slots.front()->Body->getName() +
                    " in " + Caller)) {
        Load->replaceAllUsesWith(Slots.front()->Target);
        Replaced.push_back(Load);
      }
    } else if (all_of(Slots, isWorthAGuard)) {
      for (const Use &Operand : Load->uses())
        if (CallBase *Call = asCallOf(Operand);
            Call && !Call->isMustTailCall() &&
            Loops.contains(*Call->getParent()) &&
            Log.allow("guard a call to " + Slots.front()->Body->getName() +
                      " in " + Caller))
          Guarded.emplace_back(Call, Slots);
    }
  }

  for (LoadInst *Load : Replaced)
    Load->eraseFromParent();
  // Each comparison refers to its function, which keeps that slot as it is.
  for (auto &[Call, Slots] : Guarded) {
    for (const MethodSlot *Slot : drop_end(Slots))
      promoteCallWithIfThenElse(*Call, Slot->Body);
    promoteCall(*Call, Slots.back()->Body);
  }
}
