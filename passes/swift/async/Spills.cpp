// A suspension ends the machine's frame. A value is stored in the context when
// it is made, and loaded for each use that a suspension may come before:
//
//   %n = ...                    %n = ...; store %n, (%context + 16)
//   use(%n)                     use(%n)
//   await                       await
//   use(%n)                     use(load (%context + 16))
//
// Soundness: a use keeps its operand only if no path from the definition leads
// to it through a suspension. A stack slot stays one only if its lifetime
// markers enclose no suspension, and nothing made from its address crosses one.

#include "passes/swift/async/Spills.h"
#include "abi/swift/Async.h"
#include "image/Image.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::async;

ContextLayout::ContextLayout(Argument &Context)
    : Context(Context), Size(Target::of(*Context.getParent()->getParent())
                                 .bytes(swift::task::Header)) {}

uint64_t ContextLayout::size() const {
  return alignTo(Size, swift::task::Alignment);
}

uint64_t ContextLayout::add(uint64_t Bytes, Align Alignment) {
  assert(Alignment <= swift::task::Alignment && "a context has no more");
  Size = alignTo(Size, Alignment);
  return std::exchange(Size, Size + Bytes);
}

Value *ContextLayout::addressOf(uint64_t Offset, IRBuilderBase &B) const {
  return B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), &Context, Offset);
}

/// A phi uses its operand at the end of the block that it comes from.
static Instruction *placeOf(const Use &Operand) {
  auto *Phi = dyn_cast<PHINode>(Operand.getUser());
  return Phi ? Phi->getIncomingBlock(Operand)->getTerminator()
             : cast<Instruction>(Operand.getUser());
}

/// A phi must get one value from each block, however many edges it has.
static void replaceEach(ArrayRef<Use *> Uses,
                        function_ref<Value *(IRBuilderBase &)> Make) {
  SmallDenseMap<Instruction *, Value *> Before;
  for (Use *Operand : Uses) {
    IRBuilder<> B(placeOf(*Operand));
    Value *&Made = Before[placeOf(*Operand)];
    Operand->set(Made ? Made : Made = Make(B));
  }
}

namespace {

class Spiller {
public:
  Spiller(Function &F, ContextLayout &Layout, ArrayRef<BasicBlock *> After)
      : F(F), Layout(Layout), Resumptions(After.begin(), After.end()) {}

  void run() {
    SmallVector<AllocaInst *> Slots;
    for (Instruction &I : F.front())
      if (auto *Slot = dyn_cast<AllocaInst>(&I))
        Slots.push_back(Slot);
    for (AllocaInst *Slot : Slots)
      if (Slot->isSwiftError())
        carryError(*Slot);
    sinkAddresses();
    for (AllocaInst *Slot : Slots)
      if (!Slot->isSwiftError() && !isShortLived(*Slot))
        moveToContext(*Slot);
    sinkAddresses();

    SmallVector<Value *> Values;
    for (Argument &Each : F.args())
      if (&Each != &Layout.context())
        Values.push_back(&Each);
    for (Instruction &I : instructions(F)) {
      if (!isa<AllocaInst>(I))
        Values.push_back(&I);
      for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
        ++NumRecords[DebugVariable(&Record)];
    }
    for (Value *Each : Values)
      spill(*Each);
  }

private:
  using Blocks = SmallSetVector<BasicBlock *, 8>;

  /// The blocks that `V` is needed in, and may enter after a suspension.
  Blocks blocksAfterSuspension(Value &V) const {
    auto *I = dyn_cast<Instruction>(&V);
    BasicBlock *Home = I ? I->getParent() : &F.front();
    Blocks Live, After;
    auto Need = [&](BasicBlock *Block) {
      if (Block != Home && Live.insert(Block) && Resumptions.contains(Block))
        After.insert(Block);
    };
    for (Use &Operand : V.uses())
      Need(placeOf(Operand)->getParent());
    for (size_t At = 0; At < Live.size(); ++At)
      for_each(predecessors(Live[At]), Need);
    for (size_t At = 0; At < After.size(); ++At)
      for (BasicBlock *Next : successors(After[At]))
        if (Live.contains(Next))
          After.insert(Next);
    return After;
  }

  static SmallVector<Use *> usesIn(Value &V, const Blocks &Where) {
    SmallVector<Use *> Uses;
    for (Use &Operand : V.uses())
      if (Where.contains(placeOf(Operand)->getParent()))
        Uses.push_back(&Operand);
    return Uses;
  }

  /// Whether a path from `Start` gets to an instruction that `IsGoal`, before
  /// one that `Ends` it.
  static bool reaches(Instruction &Start,
                      function_ref<bool(Instruction &)> IsGoal,
                      function_ref<bool(Instruction &)> Ends) {
    SmallPtrSet<BasicBlock *, 16> Seen;
    for (SmallVector<Instruction *> Pending{&Start}; !Pending.empty();) {
      Instruction *I = Pending.pop_back_val();
      if (Ends(*I))
        continue;
      if (IsGoal(*I))
        return true;
      if (!I->isTerminator())
        Pending.push_back(I->getNextNode());
      else
        for (BasicBlock *Next : successors(I))
          if (Seen.insert(Next).second)
            Pending.push_back(&Next->front());
    }
    return false;
  }

  /// The slot for an error is a register, so it is its value that is kept.
  void carryError(AllocaInst &Slot) {
    auto Uses = [&](Instruction &I) {
      return is_contained(I.operands(), &Slot);
    };
    auto Sets = [&](Instruction &I) {
      return (isa<StoreInst>(I) || I.isLifetimeStartOrEnd()) && Uses(I);
    };
    SmallVector<BasicBlock *> Needing;
    for (BasicBlock *Block : Resumptions)
      if (reaches(Block->front(), Uses, Sets))
        Needing.push_back(Block);
    for (BasicBlock *Block : Needing) {
      Instruction *Suspension =
          Block->getSinglePredecessor()->getTerminator()->getPrevNode();
      Value *Error =
          IRBuilder(Suspension).CreateLoad(Slot.getAllocatedType(), &Slot);
      IRBuilder(&Block->front()).CreateStore(Error, &Slot);
    }
  }

  /// It is cheaper to add an offset again than to keep the sum.
  void sinkAddresses() {
    SmallVector<GetElementPtrInst *> Addresses;
    for (Instruction &I : instructions(F))
      if (auto *Address = dyn_cast<GetElementPtrInst>(&I);
          Address && Address->hasAllConstantIndices() &&
          Address->getType()->isPointerTy())
        Addresses.push_back(Address);
    for (GetElementPtrInst *Address : Addresses) {
      Value *Base = Address;
      APInt Offset(DL.getIndexTypeSizeInBits(Base->getType()), 0);
      for (APInt Step = Offset;
           isa<GetElementPtrInst>(Base) &&
           cast<GetElementPtrInst>(Base)->accumulateConstantOffset(DL, Step);
           Offset = Step)
        Base = cast<GetElementPtrInst>(Base)->getPointerOperand();
      replaceEach(usesIn(*Address, blocksAfterSuspension(*Address)),
                  [&](IRBuilderBase &B) {
                    return B.CreatePtrAdd(Base, B.getInt(Offset));
                  });
    }
    for (GetElementPtrInst *Address : reverse(Addresses))
      if (Address->use_empty()) {
        salvageDebugInfo(*Address);
        Address->eraseFromParent();
      }
  }

  bool isShortLived(AllocaInst &Slot) const {
    auto Marks = [&](const User &By, Intrinsic::ID Which) {
      const auto *Marker = dyn_cast<LifetimeIntrinsic>(&By);
      return Marker && Marker->getIntrinsicID() == Which &&
             Marker->getArgOperand(0) == &Slot;
    };
    auto Resumes = [&](Instruction &I) {
      return I.isTerminator() && any_of(successors(&I), [&](BasicBlock *Next) {
               return Resumptions.contains(Next);
             });
    };
    bool HasStart = false;
    for (User *By : Slot.users())
      if (Marks(*By, Intrinsic::lifetime_start)) {
        HasStart = true;
        if (reaches(*cast<Instruction>(By), Resumes, [&](Instruction &I) {
              return Marks(I, Intrinsic::lifetime_end);
            }))
          return false;
      }
    // Each piece has the slot at another address.
    SetVector<User *> Derived(from_range, Slot.users());
    for (size_t At = 0; At < Derived.size(); ++At) {
      User *By = Derived[At];
      // No pass reuses what these return after the slot has died.
      if (cast<Instruction>(By)->mayReadOrWriteMemory())
        continue;
      if (!blocksAfterSuspension(*By).empty())
        return false;
      Derived.insert_range(By->users());
    }
    return HasStart;
  }

  void moveToContext(AllocaInst &Slot) {
    for (User *By : make_early_inc_range(Slot.users()))
      if (isa<LifetimeIntrinsic>(By))
        cast<Instruction>(By)->eraseFromParent();
    Align Granted = std::min(Slot.getAlign(), swift::task::Alignment);
    uint64_t Slack = Slot.getAlign().value() - Granted.value();
    uint64_t Bytes = Slot.getAllocationSize(DL)->getFixedValue();
    IRBuilder<> B(&Slot);
    Value *Address =
        Layout.addressOf(Layout.add(Bytes + Slack, Granted) + Slack, B);
    if (Type *Word = DL.getIndexType(Slot.getType()); Slack)
      Address = B.CreateIntrinsic(
          Intrinsic::ptrmask, {Slot.getType(), Word},
          {Address, ConstantInt::getSigned(
                        Word, -static_cast<int64_t>(Slot.getAlign().value()))});
    Slot.replaceAllUsesWith(Address);
    Slot.eraseFromParent();
  }

  void spill(Value &V) {
    Blocks After = blocksAfterSuspension(V);
    if (After.empty())
      return;
    Align Alignment =
        std::min(DL.getABITypeAlign(V.getType()), swift::task::Alignment);
    uint64_t Offset = Layout.add(DL.getTypeAllocSize(V.getType()), Alignment);
    replaceEach(usesIn(V, After), [&](IRBuilderBase &B) {
      return B.CreateAlignedLoad(V.getType(), Layout.addressOf(Offset, B),
                                 Alignment);
    });
    auto *I = dyn_cast<Instruction>(&V);
    IRBuilder<> B(F.getContext());
    B.SetInsertPoint(I ? *I->getInsertionPointAfterDef() : F.front().begin());
    B.CreateAlignedStore(&V, Layout.addressOf(Offset, B), Alignment);
    locateVariables(V, Offset, After);
  }

  /// Tells a debugger where the variables are that always have this value.
  void locateVariables(Value &V, uint64_t Offset, const Blocks &After) {
    SmallVector<DbgVariableRecord *> Records;
    findDbgValues(&V, Records);
    for (DbgVariableRecord *Record : Records)
      for (BasicBlock *Block : After)
        if (Resumptions.contains(Block) && !Record->hasArgList() &&
            Record->isDbgValue() && !Record->getExpression()->isComplex() &&
            NumRecords.lookup(DebugVariable(Record)) == 1)
          Block->insertDbgRecordBefore(
              DbgVariableRecord::createDbgVariableRecord(
                  &Layout.context(), Record->getVariable(),
                  DIExpression::prepend(Record->getExpression(),
                                        DIExpression::DerefAfter,
                                        static_cast<int64_t>(Offset)),
                  Record->getDebugLoc()),
              Block->begin());
  }

  Function &F;
  const DataLayout &DL = F.getDataLayout();
  ContextLayout &Layout;
  Blocks Resumptions;
  DenseMap<DebugVariable, unsigned> NumRecords;
};

} // namespace

void async::spillToContext(Function &F, ContextLayout &Layout,
                           ArrayRef<BasicBlock *> Resumptions) {
  Spiller(F, Layout, Resumptions).run();
}
