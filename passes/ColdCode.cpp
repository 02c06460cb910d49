// A compiler that sees one file must assume that any function is hot. With the
// whole program in view, two kinds gain nothing from being compiled for speed:
//
//  - Those that run only on the way to a panic, a failed assertion or a throw,
//    or while an exception unwinds. They are what no ordinary path calls, from
//    `main` or from any function whose address is taken.
//  - Those that still make a call on every path and in every loop, once
//    inlining is over. Aligning their code, or duplicating a tail, saves less
//    than one call costs.
//
// Only attributes change, so a wrong estimate costs speed and nothing else.

#include "passes/ColdCode.h"
#include "passes/specialize/Copyable.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace xlto;

/// A profile, or the programmer, knows better.
static bool isOursToJudge(const Function &F) {
  return canChange(F) && !F.hasMinSize() && !F.getEntryCount() &&
         !F.hasFnAttribute(Attribute::Hot) &&
         !F.hasFnAttribute(Attribute::OptimizeForDebugging);
}

static bool isFailure(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->doesNotReturn() &&
         (Call->hasFnAttr(Attribute::Cold) ||
          is_contained({"__cxa_throw", "abort", "__assert_fail"},
                       Call->getCalledOperand()->getName()));
}

static SmallVector<BasicBlock *> ordinaryBlocks(Function &F) {
  // Successors come first, so a block in a loop never counts as doomed.
  df_iterator_default_set<BasicBlock *> Excluded;
  for (BasicBlock *Block : post_order(&F))
    if (Block->isEHPad() || any_of(*Block, isFailure) ||
        (!succ_empty(Block) && all_of(successors(Block), [&](BasicBlock *Next) {
          return Excluded.contains(Next);
        })))
      Excluded.insert(Block);
  // A function may do all its work and then stop the program.
  if (Excluded.contains(&F.front()))
    Excluded.clear();
  SmallVector<BasicBlock *> Blocks;
  copy(depth_first_ext(&F, Excluded), std::back_inserter(Blocks));
  return Blocks;
}

void xlto::shrinkFailures(Module &M, Rewrites &Log) {
  SetVector<Function *> Ordinary;
  for (Function &F : M)
    if (!F.isDeclaration() && (!F.hasLocalLinkage() || F.hasAddressTaken()))
      Ordinary.insert(&F);
  for (size_t Next = 0; Next < Ordinary.size(); ++Next)
    for (BasicBlock *Block : ordinaryBlocks(*Ordinary[Next]))
      for (Instruction &I : *Block) {
        auto *Call = dyn_cast<CallBase>(&I);
        if (Function *Callee = Call ? Call->getCalledFunction() : nullptr;
            Callee && !Callee->isDeclaration() &&
            !Callee->hasFnAttribute(Attribute::Cold))
          Ordinary.insert(Callee);
      }

  for (Function &F : M)
    if (isOursToJudge(F) && !isSwiftCode(F) && !Ordinary.contains(&F) &&
        Log.allow("optimize " + F.getName() + " for size")) {
      F.addFnAttr(Attribute::OptimizeForSize);
      F.addFnAttr(Attribute::MinSize);
    }
}

static bool makesCall(const BasicBlock &Block) {
  return any_of(Block, [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm();
  });
}

/// Whether a loop can go round with no call: some call-free blocks are left
/// after those that no other precedes have been peeled off.
static bool hasTightLoop(const DenseSet<const BasicBlock *> &CallFree) {
  DenseMap<const BasicBlock *, unsigned> Waiting;
  SmallVector<const BasicBlock *> Peeled;
  for (const BasicBlock *Block : CallFree) {
    Waiting[Block] = count_if(predecessors(Block), [&](const BasicBlock *From) {
      return CallFree.contains(From);
    });
    if (Waiting[Block] == 0)
      Peeled.push_back(Block);
  }
  for (size_t Next = 0; Next < Peeled.size(); ++Next)
    for (const BasicBlock *To : successors(Peeled[Next]))
      if (CallFree.contains(To) && --Waiting[To] == 0)
        Peeled.push_back(To);
  return Peeled.size() < CallFree.size();
}

static bool alwaysCalls(const Function &F) {
  DenseSet<const BasicBlock *> CallFree;
  df_iterator_default_set<const BasicBlock *> Calling;
  for (const BasicBlock &Block : F)
    if (makesCall(Block))
      Calling.insert(&Block);
    else
      CallFree.insert(&Block);
  for (const BasicBlock *Block : depth_first_ext(&F, Calling))
    if (isa<ReturnInst>(Block->getTerminator()))
      return false;
  return !hasTightLoop(CallFree);
}

void xlto::shrinkCallers(Module &M, Rewrites &Log) {
  for (Function &F : M)
    if (isOursToJudge(F) && !F.hasOptSize() && alwaysCalls(F) &&
        Log.allow("generate " + F.getName() + " for size"))
      F.addFnAttr(Attribute::OptimizeForSize);
}
