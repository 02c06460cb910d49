// Soundness: every path from the allocation frees that very pointer, or ends
// the program, before it returns or allocates again. So one slot on the stack
// lives as long as the memory did, wherever the pointer goes in between. A path
// that ends the program must not call a continuation, which would free it.

#include "abi/Libc.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "passes/common/Stack.h"
#include "passes/swift/Passes.h"
#include "passes/swift/specialize/Folder.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace xlto;

static constexpr StringLiteral FrameMark = "xlto.frame";
static constexpr uint64_t MaxFrameSize = 512;

static bool calls(const Instruction &I, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && libraryCalleeOf(*Call) == Name && Call->arg_size() == 1;
}

/// swiftc allocates a frame, whose address goes into the first word of the
/// caller's buffer, and room for values of a size that it does not know. It
/// never asks whether there was memory.
static bool isFrameOf(const Function &Ramp, const Instruction &Block) {
  auto IsKept = [&](const User *By) {
    const auto *Store = dyn_cast<StoreInst>(By);
    return Store && Store->getValueOperand() == &Block &&
           Store->getPointerOperand() == Ramp.getArg(0);
  };
  return (any_of(Block.users(), IsKept) ||
          !isa<Constant>(Block.getOperand(0))) &&
         none_of(Block.users(), IsaPred<ICmpInst, PtrToIntInst>);
}

/// C may ask the allocator about a block, and is never given a frame.
static bool isGivenToC(const CallInst &Block) {
  return any_of(Block.users(), [](const User *By) {
    const auto *Call = dyn_cast<CallBase>(By);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
           !calls(*Call, "free") && !swift::isMangled(Callee->getName()) &&
           !swift::isListedInRuntime(Callee->getName());
  });
}

void xlto::prepareAccessor(Function &F) {
  if (F.isDeclaration() || F.hasOptNone() || !swift::isRamp(F))
    return;
  F.removeFnAttr(Attribute::NoInline);
  for (Instruction &I : instructions(F))
    if (calls(I, "malloc") && isFrameOf(F, I))
      I.setMetadata(FrameMark, MDNode::get(F.getContext(), {}));
}

static bool frees(const Instruction &I, const CallInst &Frame) {
  return calls(I, "free") && I.getOperand(0) == &Frame;
}

static bool mayBeContinuation(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Call && !Call->isInlineAsm() &&
         (!Callee || !Callee->isDeclaration() || calls(I, "free"));
}

static bool isAlwaysFreed(CallInst &Frame) {
  SmallPtrSet<BasicBlock *, 16> Seen;
  SmallSetVector<BasicBlock *, 16> LeadToFree;
  SmallVector<Instruction *> Pending{Frame.getNextNode()};
  while (!Pending.empty()) {
    Instruction *I = Pending.pop_back_val();
    if (I == &Frame || isa<ReturnInst, ResumeInst>(I))
      return false;
    if (frees(*I, Frame))
      LeadToFree.insert(I->getParent());
    else if (!I->isTerminator())
      Pending.push_back(I->getNextNode());
    else
      for (BasicBlock *Next : successors(I))
        if (Seen.insert(Next).second)
          Pending.push_back(&Next->front());
  }
  for (size_t At = 0; At < LeadToFree.size(); ++At)
    if (Seen.contains(LeadToFree[At]))
      LeadToFree.insert_range(predecessors(LeadToFree[At]));
  return !LeadToFree.empty() && all_of(Seen, [&](BasicBlock *Block) {
    return LeadToFree.contains(Block) || none_of(*Block, mayBeContinuation);
  });
}

bool xlto::moveFramesToStack(Function &F) {
  SmallVector<CallInst *> Frames;
  for (Instruction &I : instructions(F)) {
    auto *Size = calls(I, "malloc") && I.hasMetadata(FrameMark)
                     ? dyn_cast<ConstantInt>(I.getOperand(0))
                     : nullptr;
    if (Size && Size->getZExtValue() <= MaxFrameSize &&
        !isGivenToC(cast<CallInst>(I)) && isAlwaysFreed(cast<CallInst>(I)) &&
        takeStack(F, Size->getZExtValue()))
      Frames.push_back(cast<CallInst>(&I));
  }
  if (Frames.empty())
    return false;

  for (CallInst *Frame : Frames) {
    auto *Bytes =
        ArrayType::get(Type::getInt8Ty(F.getContext()),
                       cast<ConstantInt>(Frame->getOperand(0))->getZExtValue());
    auto *Slot =
        new AllocaInst(Bytes, 0, nullptr, Align(16), "", F.front().begin());
    Slot->copyMetadata(*Frame, F.getContext().getMDKindID(FrameMark));
    // The marks let frames that follow each other share their place.
    IRBuilder(Frame).CreateLifetimeStart(Slot);
    for (User *By : make_early_inc_range(Frame->users()))
      if (auto *Free = cast<Instruction>(By); calls(*Free, "free")) {
        IRBuilder(Free).CreateLifetimeEnd(Slot);
        Free->eraseFromParent();
      }
    Frame->replaceAllUsesWith(Slot);
    Frame->eraseFromParent();
  }
  dropTailMarks(F);
  return true;
}

/// Only its accessor writes a frame, and it gives each value a word of its own.
static bool forwardContinuationsIn(AllocaInst &Frame) {
  const DataLayout &DL = Frame.getDataLayout();
  SmallVector<std::pair<LoadInst *, int64_t>> Loads;
  // Null for a word that is written twice.
  DenseMap<int64_t, StoreInst *> Stores;
  SmallVector<Value *> Pointers{&Frame};
  for (size_t At = 0; At < Pointers.size(); ++At) {
    std::optional<int64_t> Offset =
        Pointers[At]->getPointerOffsetFrom(&Frame, DL);
    for (User *By : Pointers[At]->users()) {
      auto *Store = dyn_cast<StoreInst>(By);
      if (!Offset)
        break;
      if (isa<GetElementPtrInst>(By))
        Pointers.push_back(By);
      else if (auto *Load = dyn_cast<LoadInst>(By))
        Loads.emplace_back(Load, *Offset);
      else if (Store && Store->getPointerOperand() == Pointers[At] &&
               !Stores.try_emplace(*Offset, Store).second)
        Stores[*Offset] = nullptr;
    }
  }

  bool HasChanged = false;
  std::optional<DominatorTree> Dominators;
  for (auto [Load, Offset] : Loads) {
    StoreInst *Store = Stores.lookup(Offset);
    auto *Next = Store ? dyn_cast<Function>(Store->getValueOperand()) : nullptr;
    if (!Next || !swift::isContinuation(*Next) ||
        !Load->getType()->isPointerTy())
      continue;
    if (!Dominators)
      Dominators.emplace(*Frame.getFunction());
    if (Dominators->dominates(Store, Load)) {
      Load->replaceAllUsesWith(Next);
      Load->eraseFromParent();
      HasChanged = true;
    }
  }
  return HasChanged;
}

bool xlto::forwardContinuations(Function &F) {
  SmallVector<AllocaInst *> Frames;
  for (Instruction &I : F.front())
    if (isa<AllocaInst>(I) && I.hasMetadata(FrameMark))
      Frames.push_back(cast<AllocaInst>(&I));
  return count_if(
      Frames, [](AllocaInst *Frame) { return forwardContinuationsIn(*Frame); });
}
