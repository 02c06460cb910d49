// In thin bitcode swiftc leaves async functions and accessors as coroutines,
// for the linker to split. Its intrinsics differ from LLVM 22's in two ways
// that the bitcode reader does not upgrade: the end markers return a flag that
// Swift never reads, and the ids take a type hint for Darwin's allocator.
//
// The coroutines are split here and now, so that the Swift front end sees calls
// in the one form that it knows.

#include "passes/SwiftCoroutines.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

static bool upgradeCalls(Module &M, Intrinsic::ID Id) {
  Function *Old = M.getFunction(Intrinsic::getName(Id));
  if (!Old)
    return false;
  FunctionType *Type = Intrinsic::getType(M.getContext(), Id);
  Function *New = Old;
  if (Old->getFunctionType() != Type) {
    Old->setName("");
    New = Intrinsic::getOrInsertDeclaration(&M, Id);
  }

  bool Upgraded = false;
  for (User *Each : make_early_inc_range(Old->users())) {
    auto *Call = dyn_cast<CallInst>(Each);
    if (!Call || Call->arg_size() < Type->getNumParams())
      continue;
    if (Call->getFunctionType() == Type) {
      Call->setCalledFunction(New);
      continue;
    }
    SmallVector<Value *> Arguments(Call->args());
    if (!Type->isVarArg())
      Arguments.resize(Type->getNumParams());
    Value *Result = IRBuilder<>(Call).CreateCall(New, Arguments);
    if (Result->getType() != Call->getType())
      Result = Constant::getNullValue(Call->getType());
    Call->replaceAllUsesWith(Result);
    Call->eraseFromParent();
    Upgraded = true;
  }
  if (Old != New && Old->use_empty())
    Old->eraseFromParent();
  return Upgraded;
}

bool xlto::upgradeSwiftCoroutines(Module &M) {
  bool Upgraded = false;
  for (Intrinsic::ID Id :
       {Intrinsic::coro_end, Intrinsic::coro_end_async,
        Intrinsic::coro_id_retcon, Intrinsic::coro_id_retcon_once})
    Upgraded |= upgradeCalls(M, Id);
  return Upgraded;
}

void xlto::splitCoroutines(Module &M) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder Builder;
  Builder.registerLoopAnalyses(Loops);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerModuleAnalyses(Modules);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  ModulePassManager Passes;
  cantFail(Builder.parsePassPipeline(
      Passes, "coro-cond(coro-early,cgscc(coro-split),coro-cleanup)"));
  Passes.run(M, Modules);
}
