#include "flow/pointers/Operations.h"
#include "abi/Libc.h"
#include "target/Target.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace xlto::flow;

bool xlto::flow::carriesPointers(const Type &Ty, const DataLayout &DL) {
  if (Ty.isIntegerTy())
    return Ty.getIntegerBitWidth() >= DL.getPointerSizeInBits();
  return Ty.isPointerTy() || any_of(Ty.subtypes(), [&](const Type *Inner) {
           return carriesPointers(*Inner, DL);
         });
}

bool xlto::flow::isSmall(int64_t Number) {
  constexpr int64_t FirstPage = 4096;
  return Number > -FirstPage && Number < FirstPage;
}

/// Whether `I` tells no more than where its operand lies in a page.
static bool takesLowBits(const Instruction &I) {
  using namespace PatternMatch;
  uint64_t Mask = 0;
  // An index into a table of functions may be no larger than that.
  constexpr uint64_t MaxTag = 15;
  return match(&I, m_And(m_Value(), m_ConstantInt(Mask))) &&
         (Mask <= MaxTag ||
          !xlto::Target::of(*I.getModule()).HasFunctionTable) &&
         isSmall(static_cast<int64_t>(Mask)) && static_cast<int64_t>(Mask) >= 0;
}

/// The distance between two addresses leads to neither.
static bool isDistance(const Instruction &I) {
  return I.getOpcode() == Instruction::Sub &&
         none_of(I.operands(), IsaPred<ConstantData>);
}

/// Whether the number is compared whole, as it is or with something added.
/// Tests of its digits could spell it out.
static bool isOnlyCompared(const Instruction &Number) {
  constexpr size_t MaxDerived = 64;
  SmallSetVector<const Instruction *, 8> Derived;
  Derived.insert(&Number);
  for (size_t Next = 0; Next < Derived.size(); ++Next) {
    const Instruction &Each = *Derived[Next];
    if (Derived.size() > MaxDerived)
      return false;
    if (isa<CmpInst, SwitchInst, BranchInst>(Each))
      continue;
    if (!isa<LoadInst, PHINode, SelectInst, FreezeInst, ZExtInst, SExtInst,
             MinMaxIntrinsic>(Each) &&
        Each.getOpcode() != Instruction::Add &&
        Each.getOpcode() != Instruction::Sub)
      return false;
    if (isa<LoadInst>(Each) && &Each != &Number)
      return false;
    for (const User *By : Each.users())
      Derived.insert(cast<Instruction>(By));
  }
  return true;
}

static bool isOnlyUsedAsLength(const Instruction &Number) {
  constexpr size_t MaxDerived = 64;
  SmallSetVector<const Instruction *, 8> Derived;
  Derived.insert(&Number);
  for (size_t Next = 0; Next < Derived.size(); ++Next) {
    if (Derived.size() > MaxDerived)
      return false;
    for (const User *By : Derived[Next]->users()) {
      const auto *I = cast<Instruction>(By);
      if (isa<CmpInst, SwitchInst, BranchInst, AllocaInst>(I))
        continue;
      // An index is safe if it stays within the object.
      if (const auto *Step = dyn_cast<GetElementPtrInst>(I)) {
        if (mayLeaveObject(*Step, offsetsOf(cast<GEPOperator>(*Step),
                                            Step->getDataLayout())))
          return false;
        continue;
      }
      if (isa<BinaryOperator, PHINode, SelectInst, FreezeInst, TruncInst,
              ZExtInst, SExtInst, MinMaxIntrinsic>(I)) {
        Derived.insert(I);
        continue;
      }
      const auto *Call = dyn_cast<CallBase>(I);
      if (!Call || isa<MemSetInst>(Call) ||
          is_contained({Effect::Unknown, Effect::Identity}, effectOf(*Call)))
        return false;
    }
  }
  return true;
}

bool xlto::flow::isOnlyMeasured(const Instruction &Number) {
  return isDistance(Number) || takesLowBits(Number) ? isOnlyUsedAsLength(Number)
                                                    : isOnlyCompared(Number);
}

Offsets xlto::flow::offsetsOf(const GEPOperator &Step, const DataLayout &DL) {
  SmallMapVector<Value *, APInt, 4> Indexes;
  unsigned Bits = DL.getPointerSizeInBits();
  APInt Constant(Bits, 0);
  if (Step.getType()->isVectorTy() ||
      DL.getIndexTypeSizeInBits(Step.getType()) != Bits ||
      !Step.collectOffset(DL, Bits, Indexes, Constant))
    return Offsets::any();
  Offsets Sum = Offsets::of(Constant.getSExtValue(), 0);
  for (const auto &[Index, Scale] : Indexes) {
    APInt Stride = Scale;
    // LLVM may have moved the size of an element into the index.
    const auto *Scaled = dyn_cast<OverflowingBinaryOperator>(Index);
    const auto *By = Scaled && Scaled->getNumOperands() == 2
                         ? dyn_cast<ConstantInt>(Scaled->getOperand(1))
                         : nullptr;
    if (By && By->getBitWidth() == Bits) {
      if (Scaled->getOpcode() == Instruction::Shl)
        Stride <<= By->getValue();
      else if (Scaled->getOpcode() == Instruction::Mul &&
               (Scaled->hasNoSignedWrap() || Scaled->hasNoUnsignedWrap()))
        Stride *= By->getValue();
    }
    Sum = Sum + Offsets::of(0, Stride.getSExtValue());
  }
  return Sum;
}

bool xlto::flow::mayLeaveObject(const GetElementPtrInst &Step, Offsets Shift) {
  if (isa<ConstantData>(Step.getPointerOperand()))
    return true;
  // A difference that was just taken moves a position to another buffer.
  auto IsDifference = [](const Value *Index) {
    return Operator::getOpcode(Index) == Instruction::Sub;
  };
  return Shift.Stride == 1 &&
         !(Step.isInBounds() && all_of(Step.indices(), IsDifference));
}

static Effect effectOfIntrinsic(Intrinsic::ID Id) {
  switch (Id) {
  case Intrinsic::memcpy:
  case Intrinsic::memcpy_inline:
  case Intrinsic::memmove:
    return Effect::Copies;
  case Intrinsic::expect:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
  case Intrinsic::threadlocal_address:
    return Effect::Identity;
  case Intrinsic::assume:
  case Intrinsic::invariant_end:
  case Intrinsic::invariant_start:
  case Intrinsic::is_constant:
  case Intrinsic::lifetime_end:
  case Intrinsic::lifetime_start:
  case Intrinsic::memset:
  case Intrinsic::memset_inline:
  case Intrinsic::objectsize:
  case Intrinsic::prefetch:
  case Intrinsic::public_type_test:
  case Intrinsic::type_test:
    return Effect::None;
  default:
    return Effect::Unknown;
  }
}

static Effect effectOfLibraryFunction(StringRef Name) {
  return StringSwitch<Effect>(Name)
      .Cases({"malloc", "calloc", "aligned_alloc", "_Znwm", "_Znam"},
             Effect::Allocates)
      .Case("realloc", Effect::Reallocates)
      .Cases({"memcpy", "memmove"}, Effect::Copies)
      .Cases({"free", "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm"}, Effect::None)
      .Cases({"strlen", "strcmp", "strncmp", "memcmp", "bcmp", "puts"},
             Effect::None)
      .Cases({"pthread_mutex_lock", "pthread_mutex_unlock"}, Effect::None)
      .Default(Effect::Unknown);
}

Effect xlto::flow::effectOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return Effect::Unknown;
  if (Callee->isIntrinsic())
    return effectOfIntrinsic(Callee->getIntrinsicID());
  if (Callee->isDeclaration()) {
    Effect Known = Call.isNoBuiltin()
                       ? Effect::Unknown
                       : effectOfLibraryFunction(libraryCalleeOf(Call));
    // The name may be that of a function of the program's own.
    bool Fits = Call.arg_size() >= (Known == Effect::Copies ? 3 : 1) &&
                (Known != Effect::Allocates || Call.getType()->isPointerTy());
    return Fits ? Known : Effect::Unknown;
  }
  // LLVM takes Rust's allocator for one too, and removes calls of it.
  if (Callee->getFnAttribute("alloc-family").getValueAsString() !=
      "__rust_alloc")
    return Effect::Unknown;
  AllocFnKind Kind = Callee->getAttributes().getAllocKind();
  if ((Kind & AllocFnKind::Realloc) != AllocFnKind::Unknown)
    return Effect::Reallocates;
  if ((Kind & AllocFnKind::Alloc) != AllocFnKind::Unknown)
    return Effect::Allocates;
  return Kind == AllocFnKind::Free ? Effect::None : Effect::Unknown;
}
