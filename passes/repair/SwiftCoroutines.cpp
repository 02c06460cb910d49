// In thin bitcode swiftc leaves async functions and accessors as coroutines,
// for the linker to split. Its intrinsics differ from LLVM 22's in two ways
// that the bitcode reader does not upgrade: the end markers return a flag that
// Swift never reads, and the ids take a type hint for the frame's allocator.
//
// The coroutines are split here and now, so that the Swift front end sees calls
// in the one form that it knows.

#include "passes/repair/Repairs.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Coroutines/CoroInstr.h"

using namespace llvm;

/// LLVM 22 gives an allocator only the size.
static Value *withHint(Value *Allocator, Value *Hint) {
  auto *Real = dyn_cast<Function>(Allocator);
  if (!Real || Real->arg_size() != 2 || !isa<ConstantInt>(Hint) ||
      Real->getArg(1)->getType() != Hint->getType())
    return Allocator;
  Function *Bound = Function::Create(
      FunctionType::get(Real->getReturnType(), Real->getArg(0)->getType(),
                        /*isVarArg=*/false),
      GlobalValue::InternalLinkage, Real->getName() + ".hinted",
      Real->getParent());
  Bound->setDoesNotThrow();
  IRBuilder<> Builder(BasicBlock::Create(Real->getContext(), "", Bound));
  CallInst *Frame = Builder.CreateCall(Real, {Bound->getArg(0), Hint});
  Frame->setCallingConv(Real->getCallingConv());
  Builder.CreateRet(Frame);
  return Bound;
}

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
    constexpr unsigned Allocator = 4, Hint = 6;
    if (!Type->isVarArg() && Arguments.size() > Hint)
      Arguments[Allocator] = withHint(Arguments[Allocator], Arguments[Hint]);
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

/// Splitting writes the size of a function's context into its descriptor, and
/// misses it once AddressSanitizer has padded that. With swiftc's own linker
/// the program then overruns its contexts.
static Error checkDescriptors(const Module &M) {
  const Function *Id =
      Intrinsic::getDeclarationIfExists(&M, Intrinsic::coro_id_async);
  if (!Id)
    return Error::success();
  for (const User *Each : Id->users()) {
    const auto *Call = dyn_cast<CoroIdAsyncInst>(Each);
    const auto *Descriptor =
        Call ? dyn_cast<GlobalVariable>(Call->getArgOperand(3)) : nullptr;
    if (Descriptor && any_of(Descriptor->getValueType()->subtypes(),
                             [](Type *Field) { return Field->isArrayTy(); }))
      return createStringError(
          Call->getFunction()->getName() +
          " is async, and swiftc instruments it wrongly with -sanitize=address "
          "and -lto=llvm-thin; build with -lto=llvm-full");
  }
  return Error::success();
}

Error xlto::splitCoroutines(Module &M) {
  if (Error Failure = checkDescriptors(M))
    return Failure;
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
  return Error::success();
}
