// Three rewrites make a frame larger: moving memory from the heap, giving a
// slot that comes and goes a fixed place, and inlining. In a recursion each
// byte counts once for each level:
//
//   func walk(_ n: Node) { n.matrix.shift(); for c in n.children { walk(c) } }
//
// So a function that may be part of a recursion, or be inlined into one, gets
// no new slots, and only small frames are inlined into it. It is safe from that
// if its callers, and theirs, are all in view and form no cycle.
//
// With no virtual memory the whole stack may be 64 KiB, or less. Two large
// frames that followed each other must not come to be nested, so no large one
// is inlined anywhere.

#include "passes/common/Stack.h"
#include "abi/swift/Symbols.h"
#include "target/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace xlto;

/// The slots of several inlined calls share their place, so this is no sum.
static constexpr uint64_t MaxInlinedFrame = 256;
static constexpr uint64_t Budget = 16 << 10, TightBudget = 1 << 10;
static constexpr StringLiteral SpentMark = "xlto-stack";

/// These name a function, and never call it while it runs.
static bool isOnlyListed(const User &By) {
  if (const auto *G = dyn_cast<GlobalValue>(&By))
    return G->getSection() == "llvm.metadata" ||
           G->getSection() == swift::section::Entry;
  return isa<Constant>(By) && all_of(By.users(), [](const User *Next) {
           return isOnlyListed(*Next);
         });
}

/// A cycle uses up the steps, as does a function with many callers.
static bool mayRecurse(const Function &F) {
  constexpr unsigned MaxSteps = 256;
  unsigned Steps = 0;
  for (SmallVector<const Function *> Pending{&F}; !Pending.empty();)
    for (const Use &Operand : Pending.pop_back_val()->uses()) {
      const auto *Call = dyn_cast<CallBase>(Operand.getUser());
      if (++Steps > MaxSteps)
        return true;
      if (Call && Call->isCallee(&Operand))
        Pending.push_back(Call->getFunction());
      else if (!isOnlyListed(*Operand.getUser()))
        return true;
    }
  return false;
}

static bool isTight(const Function &F) {
  return !Target::of(*F.getParent()).HasVirtualMemory;
}

bool xlto::hasStackFor(const Function &F, uint64_t Bytes) {
  uint64_t Total = F.getFnAttributeAsParsedInteger(SpentMark) + Bytes;
  return !Bytes ||
         (Total <= (isTight(F) ? TightBudget : Budget) && !mayRecurse(F));
}

bool xlto::takeStack(Function &F, uint64_t Bytes) {
  if (!hasStackFor(F, Bytes))
    return false;
  F.addFnAttr(SpentMark,
              utostr(F.getFnAttributeAsParsedInteger(SpentMark) + Bytes));
  return true;
}

bool xlto::hasStackToInline(const Function &Caller, const Function &Callee) {
  uint64_t Bytes = 0;
  for (const Instruction &I : Callee.front())
    if (const auto *Slot = dyn_cast<AllocaInst>(&I))
      if (auto Size = Slot->getAllocationSize(Callee.getDataLayout()))
        Bytes += Size->getKnownMinValue();
  return Bytes <= MaxInlinedFrame ||
         ((Bytes <= TightBudget || !isTight(Caller)) && !mayRecurse(Caller));
}

static size_t countIndirectCalls(const Function &F) {
  return count_if(instructions(F), [](const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
  });
}

StackGuard::StackGuard(Module &M) : M(M) {
  for (const Function &F : M)
    IndirectCalls[&F] = countIndirectCalls(F);
}

void StackGuard::limitInlining() {
  StringRef Limit = InlineConstants::MaxInlineStackSizeAttributeName;
  auto CallsCopy = [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Callee && !Callee->isDeclaration() && !IndirectCalls.count(Callee);
  };
  for (Function &F : M) {
    auto Before = IndirectCalls.find(&F);
    bool IsChanged = Before == IndirectCalls.end() ||
                     Before->second != countIndirectCalls(F) ||
                     any_of(instructions(F), CallsCopy);
    if (F.isDeclaration())
      continue;
    if (IsChanged && mayRecurse(F))
      F.addFnAttr(Limit, utostr(MaxInlinedFrame));
    else if (isTight(F) && !F.hasFnAttribute(Limit))
      F.addFnAttr(Limit, utostr(TightBudget));
  }
}
