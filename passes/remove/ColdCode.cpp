// A compiler that sees one file must assume that any function is hot. With the
// whole program in view, three kinds gain nothing from being compiled for
// speed:
//
//  - Those that run only for a panic or a failed assertion, or while an
//    exception unwinds.
//  - Those that still make a call on every path and in every loop, once
//    inlining is over. Aligning their code, or duplicating a tail, saves less
//    than one call costs.
//  - Swift's, which are full of calls and traps, unless one has a loop with
//    neither. Only such a loop could be unrolled or vectorized.
//
// What the code does stays the same, so a wrong estimate costs speed and
// nothing else. A function keeps its alignment if the program could put a tag
// in its address.

#include "abi/Libc.h"
#include "passes/common/Copyable.h"
#include "passes/remove/Passes.h"
#include "query/Heat.h"
#include "query/Identity.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace xlto;

static constexpr uint64_t FourVectors = 64;

/// A profile, or the programmer, knows better.
static bool isOursToJudge(const Function &F) {
  return canChange(F) && !F.hasMinSize() && !F.getEntryCount() &&
         !F.hasFnAttribute(Attribute::Hot) &&
         !F.hasFnAttribute(Attribute::OptimizeForDebugging);
}

static void optimizeForSize(Function &F) {
  if (!F.hasLocalLinkage() || showsAddress(F))
    F.setAlignment(alignmentOf(F));
  F.addFnAttr(Attribute::OptimizeForSize);
}

void xlto::shrinkFailures(Module &M, Rewrites &Log) {
  DenseSet<const Function *> Rare = findRareFunctions(M);
  for (Function &F : M)
    if (isOursToJudge(F) && !isSwiftCode(F) && Rare.contains(&F) &&
        Log.allow("optimize " + F.getName() + " for size")) {
      optimizeForSize(F);
      F.addFnAttr(Attribute::MinSize);
    }
}

void xlto::shrinkCallers(Module &M, Rewrites &Log) {
  for (Function &F : M)
    if (isOursToJudge(F) && !F.hasOptSize() && alwaysCalls(F) &&
        Log.allow("generate " + F.getName() + " for size"))
      optimizeForSize(F);
}

static bool hasPlainLoop(Function &F) {
  auto Calls = [](BasicBlock *Block) {
    return any_of(*Block, [](Instruction &I) {
      return isa<CallBase>(I) && !isa<IntrinsicInst>(I);
    });
  };
  DominatorTree Dominators(F);
  LoopInfo Nest(Dominators);
  return any_of(Nest.getLoopsInPreorder(), [&](Loop *L) {
    return L->isInnermost() && L->getExitingBlock() &&
           none_of(L->blocks(), Calls);
  });
}

/// For size, a copy of more than four vectors would become a slow `rep movs`.
static void halveCopies(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Copy = dyn_cast<MemCpyInst>(&I);
    auto *Length = Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
    if (!Length || Copy->isVolatile() ||
        Length->getZExtValue() <= FourVectors ||
        Length->getZExtValue() > 2 * FourVectors)
      continue;
    IRBuilder<> B(Copy);
    Value *To =
        B.CreateConstGEP1_64(B.getInt8Ty(), Copy->getRawDest(), FourVectors);
    Value *From =
        B.CreateConstGEP1_64(B.getInt8Ty(), Copy->getRawSource(), FourVectors);
    B.CreateMemCpy(To, Align(), From, Align(),
                   Length->getZExtValue() - FourVectors);
    Copy->setLength(FourVectors);
  }
}

/// The shortest code for these is `div`, an instruction with `rep`, or a call.
static bool isSlowWhenShortest(Instruction &I) {
  if (auto *Bytes = dyn_cast<MemIntrinsic>(&I)) {
    auto *Length = dyn_cast<ConstantInt>(Bytes->getLength());
    return Length && Length->getZExtValue() > FourVectors;
  }
  if (auto *Call = dyn_cast<CallBase>(&I))
    return is_contained({"memcmp", "bcmp"}, libraryCalleeOf(*Call)) &&
           Call->arg_size() == 3 && isa<Constant>(Call->getArgOperand(2));
  return I.isIntDivRem() && isa<Constant>(I.getOperand(1));
}

/// Those with a loop, and all that a loop calls, however far down.
static DenseSet<const Function *> findRepeated(Module &M) {
  SetVector<const Function *> Called;
  auto AddCallees = [&](const BasicBlock &Block) {
    if (isa<UnreachableInst>(Block.getTerminator()))
      return;
    for (const Instruction &I : Block)
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction())
        Called.insert(Call->getCalledFunction());
  };
  DenseSet<const Function *> Repeated;
  for (Function &F : M)
    if (!F.isDeclaration())
      for (auto Cycle = scc_begin(&F); !Cycle.isAtEnd(); ++Cycle)
        if (Cycle.hasCycle()) {
          Repeated.insert(&F);
          for (BasicBlock *Block : *Cycle)
            AddCallees(*Block);
        }
  for (size_t At = 0; At < Called.size(); ++At)
    for_each(*Called[At], AddCallees);
  Repeated.insert_range(Called);
  return Repeated;
}

void xlto::shrinkSwift(Module &M, Rewrites &Log) {
  bool Outlines = Target::of(M).Outlines;
  DenseSet<const Function *> Repeated;
  if (Outlines)
    Repeated = findRepeated(M);
  for (Function &F : M) {
    if (!isOursToJudge(F) || !isSwiftCode(F) || F.hasOptSize() ||
        (hasLoop(F) && hasPlainLoop(F)) ||
        !Log.allow("generate " + F.getName() + " for size"))
      continue;
    halveCopies(F);
    if (!F.hasLocalLinkage() || hasIdentity(F, Folding::NotSaid))
      F.setAlignment(alignmentOf(F));
    F.addFnAttr(Attribute::OptimizeForSize);
    if (none_of(instructions(F), isSlowWhenShortest))
      F.addFnAttr(Attribute::MinSize);
    // Each outlined run costs a call and a return.
    if (Outlines &&
        (Repeated.contains(&F) || F.getCallingConv() == CallingConv::SwiftTail))
      F.addFnAttr("nooutline");
  }
}
