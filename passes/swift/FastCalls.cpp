// Sends the retains, releases, exclusivity checks, casts and lookups of tables
// that are left to fast paths. abi/swift/FastPaths.cpp has the argument.

#include "abi/Libc.h"
#include "abi/swift/FastPaths.h"
#include "abi/swift/Symbols.h"
#include "passes/common/Copyable.h"
#include "passes/swift/Passes.h"
#include "query/Heat.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static SmallVector<CallInst *> innerUniquenessChecks(Function &F) {
  SmallVector<CallInst *> Checks;
  if (!hasLoop(F))
    return Checks;
  DominatorTree Dominators(F);
  LoopInfo Nest(Dominators);
  for (Loop *L : Nest.getLoopsInPreorder())
    if (L->isInnermost())
      for (BasicBlock *Block : L->blocks())
        for (Instruction &I : *Block)
          if (auto *Call = dyn_cast<CallInst>(&I);
              Call && libraryCalleeOf(*Call) == symbol::IsUnique &&
              Call->getType()->isIntegerTy(1))
            Checks.push_back(Call);
  return Checks;
}

static void checkInLine(CallInst &Check) {
  IRBuilder<> B(&Check);
  BasicBlock *Before = Check.getParent();
  Instruction *Unusual = SplitBlockAndInsertIfElse(
      FastPaths::isPlainlyUnique(Check.getArgOperand(0), B), &Check,
      /*Unreachable=*/false,
      MDBuilder(Check.getContext()).createLikelyBranchWeights());
  B.SetInsertPoint(&Check);
  PHINode *IsUnique = B.CreatePHI(B.getInt1Ty(), 2);
  Check.replaceAllUsesWith(IsUnique);
  Check.moveBefore(Unusual->getIterator());
  IsUnique->addIncoming(B.getTrue(), Before);
  IsUnique->addIncoming(&Check, Check.getParent());
}

/// The ends of accesses come last, as those of untracked ones are erased.
static void redirect(ArrayRef<CallInst *> Calls, FastPaths &Paths) {
  SmallSetVector<AllocaInst *, 8> Buffers;
  SmallVector<WeakVH> Ends;
  for (CallInst *Call : Calls) {
    StringRef Name = Call->getCalledFunction()->getName();
    if (Name == symbol::EndAccess) {
      Ends.push_back(Call);
      continue;
    }
    if (testsStringEquality(*Call))
      dropComparisonOfWords(*Call);
    if (Name == symbol::BeginAccess)
      if (auto *Buffer = dyn_cast<AllocaInst>(Call->getArgOperand(1)))
        Buffers.insert(Buffer);
    Paths.redirect(*Call);
  }
  for (AllocaInst *Buffer : Buffers)
    eraseIfIdle(*Buffer);
  for (Value *End : Ends)
    if (End)
      Paths.redirect(*cast<CallInst>(End));
}

void xlto::takeFastPaths(Module &M, const World &Outside, bool MayBeHooked,
                         Rewrites &Log) {
  const GlobalValue *Search = M.getNamedValue("dl_iterate_phdr");
  FastPaths Paths(M, /*Tracks=*/Outside.IsExecutable &&
                         (!Search || Search->isDeclaration()),
                  /*Counts=*/!MayBeHooked);
  for (Function *F : SmallVector<Function *>(make_pointer_range(M))) {
    if (!canChange(*F) || !isSwiftCode(*F))
      continue;
    SmallVector<CallInst *> Calls;
    for (Instruction &I : instructions(*F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Paths.covers(*Call))
        Calls.push_back(Call);
    SmallVector<CallInst *> Checks = innerUniquenessChecks(*F);
    if ((Calls.empty() && Checks.empty()) ||
        !Log.allow("take fast paths in " + F->getName()))
      continue;
    redirect(Calls, Paths);
    for (CallInst *Check : Checks)
      checkInLine(*Check);
  }
}
