// LLVM's block frequencies give the heat within a function: from branch weights
// if there is a profile, and from loops and traps if not. A function without a
// count of its own is as hot as its hottest mention. Callers come before their
// callees. Recursion counts as a loop, and so does a loop around an `await`,
// which has become recursion.

#include "query/Heat.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace xlto;

static constexpr double RecursiveCalls = 8;

bool xlto::hasLoop(const Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return !BackEdges.empty();
}

BlockHeat::BlockHeat(Function &F) {
  if (hasSingleElement(F)) {
    Relative[&F.front()] = 1;
    return;
  }
  DominatorTree Dominators(F);
  LoopInfo Nest(Dominators);
  BranchProbabilityInfo Branches(F, Nest, nullptr, &Dominators);
  BlockFrequencyInfo Blocks(F, Branches, Nest);
  auto Entry = static_cast<double>(Blocks.getEntryFreq().getFrequency());
  for (BasicBlock &Block : F)
    Relative[&Block] =
        static_cast<double>(Blocks.getBlockFreq(&Block).getFrequency()) / Entry;
}

template <typename Visitor>
static void forEachMention(const Function &F, Visitor Visit) {
  for (const Instruction &I : instructions(F))
    for (Value *Operand : I.operands())
      if (auto *Other = dyn_cast<Function>(Operand);
          Other && !Other->isDeclaration())
        Visit(I, *Other);
}

static std::vector<Function *> calleesFirst(Module &M, const Solution &Solved) {
  std::vector<Function *> Order;
  DenseSet<Function *> Seen;
  SmallVector<std::pair<Function *, bool>> Pending;
  for (Function &F : M)
    if (!F.isDeclaration() && Solved.isLive(F))
      Pending.emplace_back(&F, false);
  while (!Pending.empty()) {
    auto [F, IsDone] = Pending.pop_back_val();
    if (IsDone) {
      Order.push_back(F);
    } else if (Seen.insert(F).second) {
      Pending.emplace_back(F, true);
      forEachMention(*F, [&](const Instruction &, Function &Other) {
        Pending.emplace_back(&Other, false);
      });
    }
  }
  return Order;
}

Heat::Heat(Module &M, const Solution &Solved) {
  std::vector<Function *> Order = calleesFirst(M, Solved);
  DenseSet<const Function *> Done;
  for (Function *F : Order) {
    forEachMention(*F, [&](const Instruction &, Function &Other) {
      if (!Done.contains(&Other) && Solved.isLive(Other)) {
        Calls[&Other] = RecursiveCalls;
        Loops[F] = true;
      }
    });
    Done.insert(F);
    loops(*F);
  }
  for (Function *F : reverse(Order)) {
    if (std::optional<Function::ProfileCount> Count = F->getEntryCount())
      Calls[F] = static_cast<double>(Count->getCount());
    double Entry = of(*F);
    std::optional<BlockHeat> Blocks;
    forEachMention(*F, [&](const Instruction &I, Function &Other) {
      if (Other.getEntryCount())
        return;
      if (!Blocks)
        Blocks.emplace(*F);
      Calls[&Other] = std::max(
          of(Other), std::min(Max, Entry * Blocks->of(*I.getParent())));
    });
  }
}

bool Heat::loops(const Function &F) {
  auto [Entry, IsNew] = Loops.try_emplace(&F);
  if (!IsNew || F.isDeclaration())
    return Entry->second;
  bool Found = hasLoop(F);
  forEachMention(F, [&](const Instruction &, Function &Other) {
    Found = Found || Loops.lookup(&Other);
  });
  return Loops[&F] = Found;
}
