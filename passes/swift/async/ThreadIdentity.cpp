#include "passes/swift/async/ThreadIdentity.h"
#include "abi/swift/Runtime.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace xlto;

static bool mayDependOnThread(const Function &Declaration) {
  StringRef Name = Declaration.getName();
  return Declaration.isIntrinsic()
             ? is_contained(
                   {Intrinsic::threadlocal_address, Intrinsic::thread_pointer},
                   Declaration.getIntrinsicID())
             : !swift::isMangled(Name) && !swift::isListedInRuntime(Name) &&
                   !is_contained({"memcmp", "bcmp", "strlen"}, Name);
}

bool async::mayAskForThread(const Function &F) {
  SmallSetVector<const Function *, 8> Reached;
  Reached.insert(&F);
  for (size_t At = 0; At < Reached.size(); ++At)
    for (const Instruction &I : instructions(*Reached[At])) {
      const auto *Call = dyn_cast<CallBase>(&I);
      // A suspension may write to any other memory, which holds a call back.
      if (!Call || Call->getType()->isVoidTy() ||
          !Call->onlyAccessesArgMemory())
        continue;
      const Function *Callee = Call->getCalledFunction();
      if (Callee && !Callee->isDeclaration())
        Reached.insert(Callee);
      else if (Callee ? mayDependOnThread(*Callee) : Call->isInlineAsm())
        return true;
    }
  return false;
}
