#include "passes/swift/async/ThreadIdentity.h"
#include "abi/swift/Runtime.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::async;

static bool mayDependOnThread(const Function &Declaration) {
  StringRef Name = Declaration.getName();
  return Declaration.isIntrinsic()
             ? is_contained({Intrinsic::threadlocal_address,
                             Intrinsic::thread_pointer,
                             Intrinsic::frameaddress},
                            Declaration.getIntrinsicID())
             : !swift::isMangled(Name) && !swift::isListedInRuntime(Name) &&
                   !is_contained({"memcmp", "bcmp", "strlen"}, Name);
}

/// A suspension may write to any other memory, which holds a call back.
static bool mayMove(const auto &FunctionOrCall) {
  return FunctionOrCall.onlyAccessesArgMemory();
}

/// Takes a function whose calls may move.
static bool mayTellThread(const Function &Callee) {
  SmallSetVector<const Function *, 8> Reached;
  Reached.insert(&Callee);
  for (size_t At = 0; At < Reached.size(); ++At) {
    const Function &F = *Reached[At];
    if (F.isDeclaration() && mayDependOnThread(F))
      return true;
    bool IsSwift = swift::isMangled(F.getName());
    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      // C may declare a function `const` though it looks up a thread's data.
      if (!Call || (IsSwift && !mayMove(*Call)))
        continue;
      if (const Function *Next = Call->getCalledFunction())
        Reached.insert(Next);
      else if (Call->isInlineAsm() || !IsSwift)
        return true;
    }
  }
  return false;
}

bool ThreadIdentity::mayBeAskedThroughPointer() {
  if (!HasPointer)
    HasPointer = any_of(M, [](const Function &F) {
      return mayMove(F) && F.hasAddressTaken() && mayTellThread(F);
    });
  return *HasPointer;
}

bool ThreadIdentity::mayBeAskedBy(const Function &F) {
  return any_of(instructions(F), [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      return false;
    if (const Function *Callee = Call->getCalledFunction())
      return mayMove(*Call) && mayTellThread(*Callee);
    // One run of LLVM's passes may both find the callee and merge its calls.
    return Call->isInlineAsm() ? mayMove(*Call) : mayBeAskedThroughPointer();
  });
}
