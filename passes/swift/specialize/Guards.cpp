// An object that comes from memory, and the context of a closure that escapes,
// carry their types with them. Nearness suggests which types those are, but
// proves nothing. So the specialized code runs only after the very words that
// the generic code would read have been compared with the guess.
//
// Soundness: code that is a class's method, or equal to one, never changes the
// first word of `self`. What looks like a context may be a box or an object,
// which can change. So its words are trusted only until the first write.

#include "passes/swift/specialize/Guards.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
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

/// The loads of pointers from `self` that come before anything could change it,
/// with their offsets.
static SmallVector<std::pair<LoadInst *, int64_t>> firstLoads(Argument &Self) {
  SmallVector<std::pair<LoadInst *, int64_t>> Loads;
  for (Instruction &I : Self.getParent()->front()) {
    auto *Store = dyn_cast<StoreInst>(&I);
    if (I.mayWriteToMemory() && !I.isLifetimeStartOrEnd() &&
        !(Store && isa<AllocaInst>(getUnderlyingObject(Store->getOperand(1)))))
      break;
    auto *Load = dyn_cast<LoadInst>(&I);
    if (Load && Load->getType()->isPtrOrPtrVectorTy())
      if (auto Offset = Load->getPointerOperand()->getPointerOffsetFrom(
              &Self, I.getDataLayout()))
        Loads.emplace_back(Load, *Offset);
  }
  return Loads;
}

static int64_t countWords(const LoadInst &Load) {
  return Load.getDataLayout().getTypeStoreSize(Load.getType()) /
         Load.getDataLayout().getPointerSize();
}

static bool readsClassOf(Argument &Self) {
  return any_of(Self.users(), [&](User *By) {
    return isa<LoadInst>(By) && cast<LoadInst>(By)->getParent()->isEntryBlock();
  });
}

/// A method's name starts with that of its type.
static const TypeDecl *ownerOf(Function &Method, TypeModel &Model) {
  StringRef Name = Method.getName();
  for (size_t End = Name.find_last_of("COV"); End && End != StringRef::npos;
       End = Name.find_last_of("COV", End))
    if (GlobalValue *Descriptor = Method.getParent()->getNamedValue(
            (Name.take_front(End + 1) + "Mn").str()))
      return Model.declarations().type({Descriptor});
  return nullptr;
}

/// A type that is copyable only if its arguments are, as `Optional` is, has the
/// same flag as one that never is.
static bool isSurelyCopyable(const ConcreteType &Type, const Reader &Data) {
  if (Type.isClass())
    return true;
  if (Type.Decl && Type.Decl->MayBeNoncopyable &&
      !is_contained({symbol::Optional, symbol::Result},
                    Data.nameOf(Type.Decl->Descriptor)))
    return false;
  return all_of(Type.Arguments, [&](const ConcreteType *Argument) {
    return isSurelyCopyable(*Argument, Data);
  });
}

/// Asking for the metadata of a type that breaks its requirements is a crash.
static bool isSurelyValid(const ConcreteType &Guess, TypeModel &Model) {
  return Guess.IsExact &&
         none_of(
             Guess.Tables,
             [](const WitnessTable *T) { return T->Decl->IsConditional; }) &&
         all_of(Guess.Arguments, [&](const ConcreteType *Argument) {
           return isSurelyCopyable(*Argument, Model.data());
         });
}

std::optional<std::pair<const ConcreteType *, unsigned>>
xlto::guessClassOfSelf(CallInst &Call, ArrayRef<const ConcreteType *> InScope,
                       TypeModel &Model) {
  Function &Method = *Call.getCalledFunction();
  std::optional<unsigned> Self = Signature(Call).self();
  if (!Self || Method.isDeclaration() || Call.isMustTailCall() ||
      Call.doesNotReturn() || !readsClassOf(*Method.getArg(*Self)))
    return std::nullopt;
  const TypeDecl *Class = ownerOf(Method, Model);
  if (!Class || Class->Is != TypeDecl::Class || !Class->NumParameters)
    return std::nullopt;

  const ConcreteType *Guess = nullptr;
  if (!Class->HasOtherRequirements) {
    for (const ConcreteType *Type : InScope)
      if (!Guess)
        Guess = Model.nominal(Class, Type->Arguments);
    if (!Guess)
      Guess = Model.nominal(Class, InScope);
  }
  if (!Guess)
    Guess = Model.onlyInstanceOf(*Class);
  if (!Guess || !isSurelyValid(*Guess, Model))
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

static bool isHeapContext(Value &V) {
  auto *Call = dyn_cast<CallInst>(&V);
  if (!Call || Call->getCalledOperand()->getName() != symbol::AllocObject)
    return false;
  Address Type = resolveAddress(Call->getArgOperand(0), Call->getDataLayout());
  return Type && isContextMetadata(*Type.Base);
}

bool xlto::mayLearnContext(CallInst &Call) {
  std::optional<unsigned> Self = Signature(Call).self();
  Value *Context = Self ? Call.getArgOperand(*Self) : nullptr;
  return Context && isForwarder(*Call.getCalledFunction()) &&
         (isa<Argument>(Context) || isHeapContext(*Context));
}

/// What is passed, returned or stored with a closure's function, if that can be
/// seen.
static Value *contextBeside(Use &Code, unsigned Self) {
  if (auto *Call = dyn_cast<CallInst>(Code.getUser())) {
    unsigned Index = Call->isCallee(&Code) ? Self : Code.getOperandNo() + 1;
    Value *Passed =
        Index < Call->arg_size() ? Call->getArgOperand(Index) : nullptr;
    return Call->isCallee(&Code) || (Passed && isHeapContext(*Passed))
               ? Passed
               : nullptr;
  }
  if (isa<InsertValueInst>(Code.getUser()))
    for (User *By : Code.getUser()->users())
      if (isa<InsertValueInst>(By) && isHeapContext(*By->getOperand(1)))
        return By->getOperand(1);
  auto *Store = dyn_cast<StoreInst>(Code.getUser());
  if (!Store)
    return nullptr;
  const DataLayout &DL = Store->getDataLayout();
  for (Instruction &I : *Store->getParent())
    if (auto *Next = dyn_cast<StoreInst>(&I);
        Next && isHeapContext(*Next->getValueOperand()) &&
        Next->getPointerOperand()->getPointerOffsetFrom(
            Store->getPointerOperand(), DL) == DL.getPointerSize())
      return Next->getValueOperand();
  return nullptr;
}

std::vector<EscapingClosure> xlto::findEscapingClosures(Function &F) {
  // A closure that is returned has its function in a constant pair.
  SmallSetVector<Constant *, 4> InPairs;
  for (Instruction &I : instructions(F))
    if (auto *Pair = isa<InsertValueInst>(I)
                         ? dyn_cast<ConstantStruct>(I.getOperand(0))
                         : nullptr)
      for (Value *Inner : Pair->operands())
        if (isa<Function>(Inner) && isForwarder(*cast<Function>(Inner)))
          InPairs.insert(cast<Function>(Inner));
  convertUsersOfConstantsToInstructions(InPairs.getArrayRef(), &F);

  std::vector<EscapingClosure> Found;
  CallInst *LastContext = nullptr;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (isHeapContext(I))
      LastContext = Call;
    if (isa<ICmpInst>(I) || (Call && isFallback(*Call)))
      continue;
    for (Use &Operand : I.operands()) {
      auto *Forwarder = dyn_cast<Function>(Operand);
      if (!Forwarder || !isForwarder(*Forwarder) ||
          Forwarder->isDeclaration() ||
          Forwarder->getCallingConv() != CallingConv::Swift)
        continue;
      std::optional<unsigned> Self = Signature(*Forwarder).self();
      if (!Self)
        continue;
      Value *Beside = contextBeside(Operand, *Self);
      Value *Likely = Beside ? Beside : LastContext;
      if (!Likely || !isHeapContext(*Likely))
        continue;
      SmallVector<int64_t> Offsets;
      for (auto [Load, First] : firstLoads(*Forwarder->getArg(*Self)))
        for (int64_t Lane : seq(countWords(*Load)))
          Offsets.push_back(First +
                            Lane * Load->getDataLayout().getPointerSize());
      Found.push_back(
          {&Operand, cast<Instruction>(Likely), Offsets, Beside != nullptr});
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

void xlto::foldCheckedWords(Argument &Self, const Known &Context,
                            Handles &Constants) {
  for (auto [Load, First] : firstLoads(Self)) {
    Value *Result = Load;
    IRBuilder<> B(Load->getNextNode());
    SmallVector<Use *> Uses(make_pointer_range(Load->uses()));
    for (int64_t Lane : seq(countWords(*Load))) {
      auto Word = Context.Words->At.find(
          First + Lane * Load->getDataLayout().getPointerSize());
      if (Word == Context.Words->At.end())
        continue;
      Constant *Checked = Constants.of(Word->second, B.getPtrTy());
      Result = Load->getType()->isVectorTy()
                   ? B.CreateInsertElement(Result, Checked, Lane)
                   : Checked;
    }
    for (Use *Operand : Uses)
      Operand->set(Result);
  }
}
