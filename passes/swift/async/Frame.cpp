// A context holds both the values that live across an await, such as types, and
// variables whose address is taken. One such address would keep them all in
// memory, as nothing says where a variable ends. But its uses may:
//
//   store ptr %T, ptr (%frame + 40)
//   call swiftcc void @bump(ptr (%frame + 16))
//
// If `bump` touches 8 bytes, those get a slot of their own, and LLVM can follow
// %T. An address that is stored in the frame itself, as by a closure that
// captures a variable, is first given to the loads that get it back.
//
// Soundness: a frame is changed only if the bytes that each use can reach are
// known, and ranges that overlap stay together. They are known from the
// callee's code. `dereferenceable` is no bound: LLVM keeps the smaller when it
// merges two calls, and a method of a header may go on to what follows it. Only
// the standard library is trusted to keep within the size that it declares.

#include "passes/swift/async/Frame.h"
#include "abi/swift/Async.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

namespace {

struct Access {
  Use *Operand;
  int64_t Start, End;
  /// If this stores an address in the frame, the offset of that.
  std::optional<int64_t> StoredOffset;

  bool isPassed() const {
    return isa<CallInst>(Operand->getUser()) &&
           !isa<IntrinsicInst>(Operand->getUser());
  }
};

class AccessFinder {
public:
  explicit AccessFinder(Evaluator &Values) : Values(Values) {}

  /// Returns whether `Found` has all that can be done through `Base`.
  bool find(Value &Base, SmallVectorImpl<Access> &Found, unsigned Depth = 0) {
    for (SmallVector<Value *> Pending{&Base}; !Pending.empty();) {
      Value *Address = Pending.pop_back_val();
      auto [From, Offset] = splitOffset(Address, DL);
      if (From != &Base || Offset < 0)
        return false;
      for (Use &Operand : Address->uses()) {
        auto &By = *cast<Instruction>(Operand.getUser());
        if (isa<GetElementPtrInst>(By))
          Pending.push_back(&By);
        else if (!By.isLifetimeStartOrEnd() &&
                 !add(Operand, Base, Offset, Found, Depth))
          return false;
      }
    }
    return true;
  }

private:
  bool add(Use &Operand, Value &Base, int64_t Offset,
           SmallVectorImpl<Access> &Found, unsigned Depth) {
    auto *Store = dyn_cast<StoreInst>(Operand.getUser());
    if (Store && Store->getValueOperand()->getType()->isPointerTy()) {
      auto [Stored, Inside] = splitOffset(Store->getValueOperand(), DL);
      if (Stored == &Base) {
        if (Operand.getOperandNo() == StoreInst::getPointerOperandIndex())
          Found.push_back({&Operand, Offset, Offset + T.WordSize, Inside});
        return !Depth &&
               splitOffset(Store->getPointerOperand(), DL).first == &Base;
      }
    }
    std::optional<uint64_t> Bytes = reachOf(Operand, Depth);
    if (!Bytes || std::cmp_greater(*Bytes, MaxObjectSize))
      return false;
    Found.push_back({&Operand, Offset, Offset + static_cast<int64_t>(*Bytes)});
    return true;
  }

  std::optional<uint64_t> reachOf(Use &Operand, unsigned Depth) {
    User *By = Operand.getUser();
    if (isa<LoadInst>(By) ||
        (isa<StoreInst>(By) &&
         Operand.getOperandNo() == StoreInst::getPointerOperandIndex()))
      return DL.getTypeStoreSize(getLoadStoreType(By));
    if (auto *Copy = dyn_cast<MemIntrinsic>(By)) {
      auto *Length = dyn_cast<ConstantInt>(Copy->getLength());
      return Length ? std::optional(Length->getLimitedValue()) : std::nullopt;
    }
    auto *Call = dyn_cast<CallInst>(By);
    if (!Call || !Call->isArgOperand(&Operand))
      return std::nullopt;
    unsigned Index = Operand.getOperandNo();
    if ((callsRuntime(Call, symbol::BeginAccess) && Index == 1) ||
        callsRuntime(Call, symbol::EndAccess))
      return T.bytes(swift::task::AccessRecord);
    // A cast takes two values, and then their types in the other order.
    if (callsRuntime(Call, symbol::Cast) && Index < 2 && Call->arg_size() > 3)
      return sizeOf(Call->getArgOperand(3 - Index));
    // LLVM may rely on any size that it is promised.
    return transformOptional(reachIn(*Call, Index, Depth), [&](uint64_t Bytes) {
      return std::max(Bytes, Call->getParamDereferenceableBytes(Index));
    });
  }

  std::optional<uint64_t> sizeOf(Value *Metadata) {
    const ValueLayout *L =
        Values.layouts().of(Values.evaluate(Metadata).metadata());
    return L ? std::optional<uint64_t>(L->Size) : std::nullopt;
  }

  /// What the callee does with a parameter.
  std::optional<uint64_t> reachIn(CallInst &Call, unsigned Index,
                                  unsigned Depth) {
    constexpr unsigned MaxDepth = 3;
    Function *Callee = Call.getCalledFunction();
    if (!Callee || Index >= Callee->arg_size())
      return std::nullopt;
    uint64_t End = Callee->getParamDereferenceableBytes(Index);
    if (End && Callee->isDeclaration() &&
        Values.model().data().symbol(Callee->getName()))
      return End;
    SmallVector<Access> Inside;
    if (!isFinal(*Callee) || Callee->hasFnAttribute(Attribute::Naked) ||
        Callee->getArg(Index)->hasPassPointeeByValueCopyAttr() ||
        Depth == MaxDepth || !find(*Callee->getArg(Index), Inside, Depth + 1))
      return std::nullopt;
    for (const Access &Each : Inside)
      End = std::max(End, static_cast<uint64_t>(Each.End));
    return End;
  }

  Evaluator &Values;
  const DataLayout &DL = Values.model().data().program().getDataLayout();
  const Target &T = Values.model().target();
};

} // namespace

static Value *addressIn(AllocaInst &Slot, int64_t Offset, Instruction &Before) {
  return IRBuilder(&Before).CreateConstInBoundsGEP1_64(
      Type::getInt8Ty(Slot.getContext()), &Slot, Offset);
}

/// A word that only ever holds one address in the frame need not exist, unless
/// it can be reached through such an address.
static bool forwardOwnAddresses(AllocaInst &Frame, ArrayRef<Access> All,
                                AccessFinder &Finder) {
  int64_t WordSize = Frame.getDataLayout().getPointerSize();
  SmallMapVector<int64_t, int64_t, 4> AddressAt;
  for (const Access &Each : All)
    if (Each.StoredOffset)
      AddressAt[Each.Start] = *Each.StoredOffset;
  auto Touches = [&](const Access &Each, int64_t Word) {
    return Each.End > Word && Each.Start < Word + WordSize;
  };
  auto LeavesWordsAlone = [&](Instruction &Load, int64_t Address) {
    SmallVector<Access> Through;
    return Finder.find(Load, Through, /*Depth=*/1) &&
           none_of(Through, [&](const Access &Each) {
             return any_of(make_first_range(AddressAt), [&](int64_t Word) {
               return Touches(Each, Word - Address);
             });
           });
  };

  SmallVector<std::pair<Instruction *, std::optional<int64_t>>> Gone;
  for (const Access &Each : All)
    for (auto [Word, Address] : AddressAt) {
      if (!Touches(Each, Word))
        continue;
      auto &I = *cast<Instruction>(Each.Operand->getUser());
      bool IsLoad = isa<LoadInst>(I) && I.getType()->isPointerTy();
      if (Each.Start != Word || !(IsLoad ? LeavesWordsAlone(I, Address)
                                         : Each.StoredOffset == Address))
        return false;
      Gone.emplace_back(&I, IsLoad ? std::optional(Address) : std::nullopt);
    }
  for (auto [I, Address] : Gone) {
    if (Address)
      I->replaceAllUsesWith(addressIn(Frame, *Address, *I));
    I->eraseFromParent();
  }
  return true;
}

static void moveToOwnSlot(AllocaInst &Frame, ArrayRef<Access> Group,
                          int64_t End) {
  int64_t Start = Group.front().Start;
  // Each byte keeps its alignment, which the accesses may rely on.
  int64_t Padding = Start % static_cast<int64_t>(Frame.getAlign().value());
  auto *Slot =
      new AllocaInst(ArrayType::get(Type::getInt8Ty(Frame.getContext()),
                                    Padding + End - Start),
                     0, nullptr, Frame.getAlign(), "", Frame.getIterator());
  for (const Access &Each : Group)
    Each.Operand->set(addressIn(*Slot, Padding + Each.Start - Start,
                                *cast<Instruction>(Each.Operand->getUser())));
}

static bool separate(AllocaInst &Frame, Evaluator &Values, Rewrites &Log) {
  StringRef Name = Frame.getFunction()->getName();
  SmallVector<Access> All;
  AccessFinder Finder(Values);
  if (!Finder.find(Frame, All))
    return false;
  if (any_of(All, [](const Access &Each) { return Each.StoredOffset; }))
    return Log.allow("forward addresses in the frame of " + Name) &&
           forwardOwnAddresses(Frame, All, Finder);

  sort(All, [](const Access &A, const Access &B) { return A.Start < B.Start; });
  bool HasChanged = false;
  for (ArrayRef<Access> Rest = All; !Rest.empty();) {
    int64_t End = Rest.front().End;
    size_t Count = 1;
    for (; Count < Rest.size() && Rest[Count].Start < End; ++Count)
      End = std::max(End, Rest[Count].End);
    ArrayRef<Access> Group = Rest.take_front(Count);
    Rest = Rest.drop_front(Count);
    if (any_of(Group, std::mem_fn(&Access::isPassed)) &&
        Log.allow("separate a variable in " + Name)) {
      moveToOwnSlot(Frame, Group, End);
      HasChanged = true;
    }
  }
  return HasChanged;
}

bool xlto::async::separateVariables(Function &F, Evaluator &Values,
                                    Rewrites &Log) {
  SmallVector<AllocaInst *> Frames;
  for (Instruction &I : F.front())
    if (isa<AllocaInst>(I) && I.hasMetadata(FrameMark))
      Frames.push_back(cast<AllocaInst>(&I));
  return count_if(
      Frames, [&](AllocaInst *Frame) { return separate(*Frame, Values, Log); });
}
