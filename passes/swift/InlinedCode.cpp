#include "passes/common/Copyable.h"
#include "passes/common/Simplifier.h"
#include "passes/swift/Passes.h"
#include "query/Heat.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace xlto;

/// LLVM finds out which closure is called only after its inliner has run.
static void inlineTinyClosures(Function &F, Rewrites &Log) {
  constexpr unsigned MaxSize = 8;
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      if (Function *Callee = Call->getCalledFunction();
          Callee && Call->getCallingConv() == CallingConv::Swift &&
          !Callee->isDeclaration() &&
          hasNItemsOrLess(instructions(*Callee), MaxSize) &&
          canInline(*Call, *Callee))
        Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    InlineFunctionInfo Info;
    if (Log.allow("inline " + Call->getCalledFunction()->getName() + " in " +
                  F.getName()) &&
        InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess())
      Log.noteChanged(F);
  }
}

/// swiftc has hoisted its own checks, which are traps. Those of a copy from the
/// standard library are calls.
static bool checksInReadingLoop(Function &F) {
  auto Fails = [](BasicBlock *Exit) {
    auto *Call =
        dyn_cast_or_null<CallInst>(Exit->getTerminator()->getPrevNode());
    return Call && isa<UnreachableInst>(Exit->getTerminator()) &&
           Call->getCallingConv() == CallingConv::Swift;
  };
  auto Writes = [](BasicBlock *Block) {
    return any_of(*Block, [](Instruction &I) {
      return I.mayHaveSideEffects() && !isa<NoAliasScopeDeclInst>(I);
    });
  };
  DominatorTree Dominators(F);
  LoopInfo Nest(Dominators);
  return any_of(Nest.getLoopsInPreorder(), [&](Loop *L) {
    SmallVector<BasicBlock *> Exits;
    L->getExitBlocks(Exits);
    return L->isInnermost() && any_of(Exits, Fails) &&
           none_of(L->blocks(), Writes);
  });
}

void xlto::finishInlinedCode(Module &M, Rewrites &Log) {
  SmallVector<Function *> Looping;
  for (Function &F : M) {
    if (!canChange(F))
      continue;
    if (hasLoop(F)) {
      Looping.push_back(&F);
      inlineTinyClosures(F, Log);
    }
    if (moveFramesToStack(F))
      Log.noteChanged(F);
  }
  cancelRetains(SmallVector<Function *>(make_pointer_range(M)), Log);

  auto KeepChanged = [&] {
    DenseSet<const Function *> Changed = Log.takeChanged();
    erase_if(Looping, [&](Function *F) { return !Changed.contains(F); });
  };
  Simplifier Tools;
  KeepChanged();
  // That may show which closure another call is to.
  for (Function *F : Looping) {
    Tools.reoptimize(*F);
    inlineTinyClosures(*F, Log);
  }
  KeepChanged();
  cancelRetains(Looping, Log);
  for (Function *F : Looping)
    Tools.reoptimize(*F);

  for (Function &F : M)
    if (canChange(F) && !F.hasOptSize() && hasLoop(F) &&
        checksInReadingLoop(F) && Log.allow("hoist checks in " + F.getName()))
      Tools.hoistChecks(F);
}
