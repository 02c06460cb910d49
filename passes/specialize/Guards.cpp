// An object that comes from memory, and the context of a closure that escapes,
// carry their types with them. Names and nearness suggest which types those
// are, but prove nothing. So the specialized code runs only after the very
// words that the generic code would read have been compared with the guess.

#include "passes/specialize/Guards.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr StringLiteral FallbackMark = "xlto.fallback";

bool xlto::isFallback(const CallInst &Call) {
  return Call.hasMetadata(FallbackMark);
}

static void markFallback(CallInst &Call) {
  Call.setMetadata(FallbackMark, MDNode::get(Call.getContext(), {}));
}

/// The offsets of the pointers that a function is sure to load from `self`.
static SmallVector<int64_t> wordsReadFromSelf(Function &F, unsigned Self) {
  SmallVector<int64_t> Offsets;
  for (Instruction &I : F.front()) {
    auto *Load = dyn_cast<LoadInst>(&I);
    if (!Load || !Load->getType()->isPtrOrPtrVectorTy())
      continue;
    if (std::optional<int64_t> First =
            Load->getPointerOperand()->getPointerOffsetFrom(F.getArg(Self),
                                                            F.getDataLayout()))
      for (int64_t At = 0;
           At < static_cast<int64_t>(
                    F.getDataLayout().getTypeStoreSize(I.getType()));
           At += WordSize)
        Offsets.push_back(*First + At);
  }
  return Offsets;
}

std::optional<std::pair<const ConcreteType *, unsigned>>
xlto::guessClassOfSelf(CallInst &Call, ArrayRef<const ConcreteType *> InScope,
                       TypeModel &Model) {
  Function &Method = *Call.getCalledFunction();
  std::optional<unsigned> Self = Signature(Call).self();
  if (!Self || Method.isDeclaration() || Call.isMustTailCall() ||
      Call.doesNotReturn() ||
      !is_contained(wordsReadFromSelf(Method, *Self), 0))
    return std::nullopt;
  // A method's name starts with that of its class.
  StringRef Name = Method.getName();
  const TypeDecl *Class = nullptr;
  for (size_t End = Name.find('C'); End != StringRef::npos;
       End = Name.find('C', End + 1))
    if (GlobalValue *Descriptor = Method.getParent()->getNamedValue(
            (Name.take_front(End + 1) + "Mn").str()))
      Class = Model.declarations().type({Descriptor});
  if (!Class || !Class->NumParameters)
    return std::nullopt;

  const ConcreteType *Guess = nullptr;
  for (const ConcreteType *Type : InScope)
    if (!Guess)
      Guess = Model.nominal(Class, Type->Arguments);
  if (!Guess)
    Guess = Model.nominal(Class, InScope);
  if (!Guess)
    Guess = Model.onlyInstanceOf(*Class);
  if (!Guess || !Guess->IsExact)
    return std::nullopt;
  return std::pair(Guess, *Self);
}

void xlto::guardByClass(CallInst &Call, unsigned Self, Constant *Class) {
  IRBuilder<> B(&Call);
  Value *Matches = B.CreateICmpEQ(
      B.CreateLoad(B.getPtrTy(), Call.getArgOperand(Self)), Class);
  Instruction *Then = nullptr;
  Instruction *Else = nullptr;
  SplitBlockAndInsertIfThenElse(
      Matches, &Call, &Then, &Else,
      MDBuilder(Call.getContext()).createLikelyBranchWeights());
  auto *Fallback = cast<CallInst>(Call.clone());
  markFallback(*Fallback);
  Fallback->insertBefore(Else->getIterator());
  if (!Call.getType()->isVoidTy()) {
    PHINode *Result = IRBuilder(&Call).CreatePHI(Call.getType(), 2);
    Call.replaceAllUsesWith(Result);
    Result->addIncoming(&Call, Then->getParent());
    Result->addIncoming(Fallback, Else->getParent());
  }
  Call.moveBefore(Then->getIterator());
}

std::vector<EscapingClosure> xlto::findEscapingClosures(Function &F,
                                                        Evaluator &Values) {
  // A closure that is returned has its function in a constant pair.
  SmallSetVector<Constant *, 4> InPairs;
  for (Instruction &I : instructions(F))
    if (auto *Pair = isa<InsertValueInst>(I)
                         ? dyn_cast<ConstantStruct>(I.getOperand(0))
                         : nullptr)
      for (Value *Part : Pair->operands())
        if (isa<Function>(Part) && isForwarder(*cast<Function>(Part)))
          InPairs.insert(cast<Function>(Part));
  convertUsersOfConstantsToInstructions(InPairs.getArrayRef(), &F);

  std::vector<EscapingClosure> Found;
  CallInst *LastContext = nullptr;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (Call && Call->getCalledOperand()->getName() == "swift_allocObject")
      if (Address Type =
              resolveAddress(Call->getArgOperand(0), F.getDataLayout());
          Type && isContextMetadata(*Type.Base))
        LastContext = Call;
    if (!LastContext || isa<ICmpInst>(I))
      continue;
    for (Use &Operand : I.operands()) {
      auto *Forwarder = dyn_cast<Function>(Operand);
      if (!Forwarder || !isForwarder(*Forwarder) ||
          Forwarder->isDeclaration() ||
          Forwarder->getCallingConv() != CallingConv::Swift ||
          (Call && Call->isCallee(&Operand)))
        continue;
      if (std::optional<unsigned> Self = Signature(*Forwarder).self())
        if (Known Context = Values.typesStoredIn(
                *LastContext, wordsReadFromSelf(*Forwarder, *Self)))
          Found.push_back({&Operand, Context});
    }
  }
  return Found;
}

CallInst &xlto::guardByContext(Function &Forwarder, const Known &Context,
                               Handles &Constants) {
  Function *Guard = Function::Create(
      Forwarder.getFunctionType(), GlobalValue::InternalLinkage,
      Forwarder.getName() + "Tg", Forwarder.getParent());
  Guard->setCallingConv(Forwarder.getCallingConv());
  Guard->setAttributes(Forwarder.getAttributes());
  Guard->removeFnAttr(Attribute::Memory);
  LLVMContext &Ctx = Guard->getContext();
  IRBuilder<> B(BasicBlock::Create(Ctx, "", Guard));
  auto *Otherwise = BasicBlock::Create(Ctx, "", Guard);
  Value *Self = Guard->getArg(*Signature(Forwarder).self());
  for (const auto &[Offset, Word] : Context.Words->At) {
    auto *Next = BasicBlock::Create(Ctx, "", Guard);
    Value *Held =
        B.CreateLoad(B.getPtrTy(),
                     B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Self, Offset));
    B.CreateCondBr(B.CreateICmpEQ(Held, Constants.of(Word, B.getPtrTy())), Next,
                   Otherwise, MDBuilder(Ctx).createLikelyBranchWeights());
    B.SetInsertPoint(Next);
  }
  auto Forward = [&] {
    CallInst *Call = B.CreateCall(
        &Forwarder, SmallVector<Value *>(make_pointer_range(Guard->args())));
    Call->setCallingConv(Forwarder.getCallingConv());
    Call->setAttributes(Forwarder.getAttributes().removeFnAttributes(Ctx));
    Call->setTailCall();
    if (Call->getType()->isVoidTy())
      B.CreateRetVoid();
    else
      B.CreateRet(Call);
    return Call;
  };
  CallInst *Fast = Forward();
  B.SetInsertPoint(Otherwise);
  markFallback(*Forward());
  return *Fast;
}
