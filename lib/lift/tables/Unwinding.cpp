// An exception can leave a function only if a chain of possible calls leads
// from it to one that is unknown, and not declared free of exceptions.
//
// clang marks all of C as `nounwind`, and each call in it too. Yet programs do
// throw through C, from a callback or an error handler, and that works as long
// as they enter it through a pointer. So the marks count only in a function
// that is not itself so marked.

#include "lift/tables/Unwinding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace xlto::tables;

/// As in a `noexcept` function, where the handler terminates.
static bool catchesAll(const CallBase &Call) {
  const auto *Invoke = dyn_cast<InvokeInst>(&Call);
  const LandingPadInst *Pad = Invoke ? Invoke->getLandingPadInst() : nullptr;
  return Pad && any_of(Pad->operands(), IsaPred<ConstantPointerNull>);
}

Unwinding::Unwinding(const Module &M, const ClosedCalls &Closed) {
  SmallVector<const Function *> Pending;
  auto Add = [&](const Function &F) {
    if (Open.insert(&F).second)
      Pending.push_back(&F);
  };
  DenseMap<const Function *, SmallVector<const Function *, 2>> Callers;
  for (const Function &F : M) {
    if (!F.hasExactDefinition() || F.isPresplitCoroutine()) {
      if (!F.doesNotThrow())
        Add(F);
      continue;
    }
    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call ||
          (F.doesNotThrow() && !Call->isInlineAsm() ? catchesAll(*Call)
                                                    : Call->doesNotThrow()))
        continue;
      if (const Function *Callee = Call->getCalledFunction())
        Callers[Callee].push_back(&F);
      else if (const auto *Known = Closed.find(const_cast<CallBase *>(Call));
               Known != Closed.end())
        for (const Function *Target : Known->second)
          Callers[Target].push_back(&F);
      else
        Add(F);
    }
  }
  while (!Pending.empty())
    for (const Function *Caller : Callers.lookup(Pending.pop_back_val()))
      Add(*Caller);
}
