// Soundness: the evaluator says what a value is whenever it is computed, and
// that a call for metadata or a table has no other effect. So such a call may
// be replaced, or erased once nothing uses it. A cast is folded only if it
// needs no search: between a type and itself, or between two nominal types
// that nothing can convert.

#include "passes/swift/specialize/Folder.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "passes/common/Stack.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

void xlto::ensureLocation(CallBase &Call) {
  if (DISubprogram *Scope = Call.getFunction()->getSubprogram();
      Scope && !Call.getDebugLoc())
    Call.setDebugLoc(DILocation::get(Call.getContext(), 0, 0, Scope));
}

void xlto::dropTailMarks(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getTailCallKind() == CallInst::TCK_Tail &&
        Call->getCallingConv() != CallingConv::SwiftTail)
      Call->setTailCall(false);
}

void xlto::dropArgument(CallBase &Call, unsigned Index) {
  AttributeMask Promises = AttributeFuncs::getUBImplyingAttributes();
  Call.removeParamAttrs(Index, Promises);
  cast<Function>(Call.getCalledOperand())->removeParamAttrs(Index, Promises);
  Call.setArgOperand(Index,
                     PoisonValue::get(Call.getArgOperand(Index)->getType()));
}

static std::function<void()> replace(Instruction &I, Value *With) {
  if (!With)
    return nullptr;
  return [&I, With] {
    I.replaceAllUsesWith(With);
    I.eraseFromParent();
  };
}

static bool isQuery(const Known &Result) {
  return Result.Is == Known::Metadata || Result.Is == Known::Table;
}

Constant *Folder::constantFor(Instruction &I, bool IsCopy) {
  auto *Vector = dyn_cast<FixedVectorType>(I.getType());
  auto *Response = dyn_cast<StructType>(I.getType());
  Type *Scalar =
      Response ? Response->getElementType(0) : I.getType()->getScalarType();
  SmallVector<Constant *> Lanes;
  for (unsigned Lane : seq(Vector ? Vector->getNumElements() : 1)) {
    Constant *C = Constants.of(Values.evaluate(&I, Lane), Scalar);
    if (!C || (!IsCopy && Constants.isPlaceholder(
                              resolveAddress(C, I.getDataLayout()).Base)))
      return nullptr;
    Lanes.push_back(C);
  }
  if (Response)
    return ConstantStruct::get(
        Response, Lanes[0],
        Constant::getNullValue(Response->getElementType(1)));
  return Vector ? ConstantVector::get(Lanes) : Lanes[0];
}

const ConcreteType *Folder::typeOperand(CallInst &Call, unsigned Index) {
  return Index < Call.arg_size()
             ? Values.evaluate(Call.getArgOperand(Index)).metadata()
             : nullptr;
}

Folder::Change Folder::callInstead(CallInst &Call, Function *Callee) {
  if (!Callee || Callee->getFunctionType() != Call.getFunctionType() ||
      (Call.isMustTailCall() &&
       Callee->getCallingConv() != Call.getCallingConv()))
    return nullptr;
  return [this, &Call, Callee] {
    Call.setCalledFunction(Callee);
    Call.setCallingConv(Callee->getCallingConv());
    Call.removeFnAttr(Attribute::NoInline);
    ensureLocation(Call);
    if (!Callee->isDeclaration() && !Callee->isInterposable())
      for (Argument &Parameter : Callee->args())
        if (Parameter.use_empty() &&
            isQuery(Values.evaluate(Call.getArgOperand(Parameter.getArgNo()))))
          dropArgument(Call, Parameter.getArgNo());
  };
}

Folder::Change Folder::foldArrayCall(CallInst &Call, StringRef Operation) {
  const ValueLayout *L =
      Values.layouts().of(typeOperand(Call, Call.arg_size() - 1));
  if (!L)
    return nullptr;
  if (Operation == symbol::ArrayDestroy)
    return L->isTrivial() ? [&Call] { Call.eraseFromParent(); } : Change();
  if (Call.arg_size() != 4 ||
      !(L->isTrivial() ||
        (L->isBitwiseTakable() && hasTrait(Trait::TakesArray, Operation))))
    return nullptr;
  return [&Call, L] {
    IRBuilder<> B(&Call);
    B.CreateMemMove(
        Call.getArgOperand(0), Align(), Call.getArgOperand(1), Align(),
        B.CreateMul(
            Call.getArgOperand(2),
            ConstantInt::get(Call.getArgOperand(2)->getType(), L->stride())));
    Call.eraseFromParent();
  };
}

/// `AnyHashable` and `Optional` hold values of other types.
static bool isPlainValue(const ConcreteType &Type, const Reader &Data) {
  StringRef Name = Type.Decl ? Data.nameOf(Type.Decl->Descriptor) : "";
  return Type.Decl && !Type.isClass() && Name != symbol::Optional &&
         Name != symbol::AnyHashable;
}

Folder::Change Folder::foldCast(CallInst &Call) {
  constexpr uint64_t Unconditional = 1;
  constexpr uint64_t TakeOnSuccess = 2;
  constexpr uint64_t DestroyOnFailure = 4;
  const Reader &Data = Values.model().data();
  const ConcreteType *From = typeOperand(Call, 2);
  const ConcreteType *To = From ? typeOperand(Call, 3) : nullptr;
  auto *Flags = To ? dyn_cast<ConstantInt>(Call.getArgOperand(4)) : nullptr;
  if (!Flags || !isPlainValue(*From, Data) || !isPlainValue(*To, Data))
    return nullptr;

  // Collections convert their elements, and a failure that traps has its
  // message in the runtime.
  bool Succeeds = From == To;
  if (!Succeeds &&
      (From->Decl == To->Decl || Flags->getZExtValue() & Unconditional))
    return nullptr;
  Function *Witness = nullptr;
  if (Succeeds || Flags->getZExtValue() & DestroyOnFailure) {
    bool Takes = Flags->getZExtValue() & TakeOnSuccess;
    Witness = Witnesses.get(*From,
                            !Succeeds ? ValueWitnesses::Destroy
                            : Takes   ? ValueWitnesses::Take
                                      : ValueWitnesses::Copy,
                            std::nullopt);
    if (!Witness || Witness->arg_size() != 2U + Succeeds)
      return nullptr;
  }
  return [&Call, Witness, Succeeds] {
    if (Witness) {
      SmallVector<Value *> Arguments(
          drop_begin(drop_end(Call.args(), 2), !Succeeds));
      CallInst *Move = IRBuilder(&Call).CreateCall(Witness, Arguments);
      Move->setCallingConv(Witness->getCallingConv());
      ensureLocation(*Move);
    }
    replace(Call, ConstantInt::get(Call.getType(), Succeeds))();
  };
}

Folder::Change Folder::foldRuntimeCall(CallInst &Call, StringRef Name) {
  if (Name == symbol::ArrayDestroy || hasTrait(Trait::CopiesArray, Name))
    return foldArrayCall(Call, Name);
  if (Name == symbol::Cast && Call.arg_size() == 5)
    return foldCast(Call);
  bool Gets = Name == symbol::GetCase;
  if (Gets || Name == symbol::StoreCase) {
    const ConcreteType *Enum = typeOperand(Call, 1);
    if (!Enum)
      return nullptr;
    return callInstead(Call, Gets ? Witnesses.getCase(*Enum)
                                  : Witnesses.storeCase(*Enum));
  }

  if (Name != symbol::IsOptionalType && !hasTrait(Trait::TestsForClass, Name))
    return nullptr;
  const ConcreteType *Type = typeOperand(Call, 0);
  if (!Type || Type->Is == ConcreteType::Existential)
    return nullptr;
  bool Answer =
      Name == symbol::IsOptionalType
          ? Type->Decl && Values.model().data().nameOf(
                              Type->Decl->Descriptor) == symbol::Optional
          : Type->isClass();
  return replace(Call, ConstantInt::get(Call.getType(), Answer));
}

Folder::Change Folder::foldCall(CallInst &Call, bool IsCopy) {
  auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (Call.isInlineAsm() || (Callee && Callee->isIntrinsic()))
    return nullptr;
  if (!Callee) {
    Known Target = Values.evaluate(Call.getCalledOperand());
    if (Target.Is != Known::ValueWitness)
      return nullptr;
    std::optional<unsigned> EmptyCases;
    if (Call.arg_size() > 2)
      if (auto *Count =
              dyn_cast<ConstantInt>(Call.getArgOperand(Call.arg_size() - 2)))
        EmptyCases = Count->getZExtValue();
    return callInstead(Call,
                       Witnesses.get(*Target.Type, Target.Value, EmptyCases));
  }

  if (Known Witness = Values.evaluateDispatch(Call))
    return callInstead(Call, dyn_cast_or_null<Function>(Constants.of(
                                 Witness, Call.getCalledOperand()->getType())));
  if (Call.isMustTailCall())
    return nullptr;
  if (!isQuery(Values.evaluate(&Call)))
    return Callee->isDeclaration() ? foldRuntimeCall(Call, Callee->getName())
                                   : nullptr;
  if (Call.use_empty())
    return [&Call] { Call.eraseFromParent(); };
  // With no type among its arguments, a call has a cache of its own.
  bool IsCached = none_of(Call.args(), [&](Value *Argument) {
    return isa<AllocaInst>(Argument) || isQuery(Values.evaluate(Argument));
  });
  return replace(Call, constantFor(Call, IsCopy && !IsCached));
}

/// Whether each way round a loop gives the slot back before it is made again.
/// Swift's own code does so. C's `alloca`, which may be inlined here, does not.
static bool hasOneInstance(AllocaInst &Stack) {
  using namespace PatternMatch;
  if (Stack.getParent()->isEntryBlock())
    return true;
  // The marks of the stack that are taken, and gone back to, on the way.
  SmallPtrSet<const Value *, 4> Saved, Restored;
  SmallPtrSet<BasicBlock *, 16> Seen;
  for (SmallVector<Instruction *> Pending{Stack.getNextNode()};
       !Pending.empty();) {
    Instruction *I = Pending.pop_back_val();
    Value *Mark = nullptr;
    if (I == &Stack)
      return false;
    if (match(I, m_Intrinsic<Intrinsic::stacksave>()))
      Saved.insert(I);
    if (match(I, m_Intrinsic<Intrinsic::stackrestore>(m_Value(Mark))) &&
        match(Mark, m_Intrinsic<Intrinsic::stacksave>()) &&
        !Saved.contains(Mark))
      Restored.insert(Mark);
    else if (!I->isTerminator())
      Pending.push_back(I->getNextNode());
    else
      for (BasicBlock *Next : successors(I))
        if (Seen.insert(Next).second)
          Pending.push_back(&Next->front());
  }
  // A mark that is taken after the slot was made lies above it.
  return !set_intersects(Saved, Restored);
}

static std::function<void()> makeStatic(AllocaInst &Stack) {
  constexpr uint64_t MaxBytes = 1024;
  std::optional<TypeSize> Size = Stack.getAllocationSize(Stack.getDataLayout());
  Function &F = *Stack.getFunction();
  if (!Size || *Size > MaxBytes || Stack.isSwiftError() ||
      !isSwiftConvention(F.getCallingConv()) ||
      (Stack.isStaticAlloca() && !Stack.isArrayAllocation()))
    return nullptr;
  // A slot of the first block is there for the whole call already.
  uint64_t Added =
      Stack.getParent()->isEntryBlock() ? 0 : Size->getFixedValue();
  if (!hasStackFor(F, Added) || !hasOneInstance(Stack) ||
      F.hasFnAttribute(Attribute::SanitizeAddress) ||
      F.callsFunctionThatReturnsTwice())
    return nullptr;
  return [&Stack, &F, Added, Bytes = Size->getFixedValue()] {
    takeStack(F, Added);
    Stack.setAllocatedType(
        ArrayType::get(Type::getInt8Ty(F.getContext()), Bytes));
    Stack.setOperand(0, ConstantInt::get(Type::getInt32Ty(F.getContext()), 1));
    Stack.moveBefore(F.front().begin());
  };
}

/// Copying on write is rare, or else slow anyway, so it need not be
/// specialized.
static std::function<void()> expectUnique(BranchInst &Branch) {
  auto *Check = Branch.isConditional()
                    ? dyn_cast<CallInst>(Branch.getCondition())
                    : nullptr;
  if (!Check || Branch.hasMetadata(LLVMContext::MD_prof) ||
      !hasTrait(Trait::ChecksUniqueness, Check->getCalledOperand()->getName()))
    return nullptr;
  return [&Branch] {
    Branch.setMetadata(
        LLVMContext::MD_prof,
        MDBuilder(Branch.getContext()).createLikelyBranchWeights());
  };
}

Folder::Change Folder::fold(Instruction &I, bool IsCopy) {
  if (auto *Branch = dyn_cast<BranchInst>(&I))
    return IsCopy ? expectUnique(*Branch) : nullptr;
  if (isa<LoadInst>(I))
    return I.getType()->getScalarType()->isIntOrPtrTy()
               ? replace(I, constantFor(I, IsCopy))
               : nullptr;
  if (auto *Call = dyn_cast<CallInst>(&I))
    return foldCall(*Call, IsCopy);
  if (auto *Stack = dyn_cast<AllocaInst>(&I))
    return makeStatic(*Stack);
  auto *Compare = dyn_cast<ICmpInst>(&I);
  if (!Compare || !Compare->isEquality() ||
      !Compare->getOperand(0)->getType()->isPointerTy())
    return nullptr;
  const ConcreteType *Right =
      Values.evaluate(Compare->getOperand(1)).metadata();
  const ConcreteType *Left =
      Right ? Values.evaluate(Compare->getOperand(0)).metadata() : nullptr;
  if (!Left)
    return nullptr;
  return replace(
      I, ConstantInt::getBool(I.getType(),
                              (Left == Right) == Compare->isTrueWhenEqual()));
}

bool Folder::run(Function &F, bool IsCopy, function_ref<bool()> MayChange) {
  bool HasChanged = false;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : make_early_inc_range(*Block))
      if (Change Apply = fold(I, IsCopy)) {
        if (!HasChanged && !MayChange())
          return false;
        Apply();
        HasChanged = true;
      }
  return HasChanged;
}
