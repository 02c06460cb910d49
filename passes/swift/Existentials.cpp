// An existential holds its value in a buffer of three words, or else in a box,
// so code asks the value's type how to open, copy and destroy it. If every live
// conformer of the protocol fits the buffer, opening is nothing. If each is
// also trivial, a copy is a memcpy, and destroying is nothing.
//
// Soundness: the flow of values says which protocols a witness call is for, and
// the call's `Self` conforms to one of them. A stack slot that has the very
// shape of an existential with one table holds one Swift type all its life, and
// so does each such slot that it is moved from or to.

#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "passes/swift/Passes.h"
#include "query/SwiftTargets.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;
using namespace xlto::swift;

static constexpr Extent TypeOffset = layout::ValueBuffer;
static constexpr Extent TableOffset{TypeOffset.Words + 1};
static constexpr Extent ContainerSize{TypeOffset.Words + 2};

static int64_t bytes(Extent Size, const Instruction &In) {
  return Target::of(*In.getModule()).bytes(Size);
}

static CallInst *asCallTo(Value *V, Trait Callee) {
  auto *Call = dyn_cast<CallInst>(V);
  return Call && hasTrait(Callee, Call->getCalledOperand()->getName())
             ? Call
             : nullptr;
}

static bool isLoadFrom(Value *V, Value *Base, Extent Offset) {
  auto *Load = dyn_cast<LoadInst>(V);
  return Load && Load->getPointerOperand()->getPointerOffsetFrom(
                     Base, Load->getDataLayout()) == bytes(Offset, *Load);
}

static bool isContainer(Value *V) {
  auto *Slot = dyn_cast<AllocaInst>(V);
  auto *Shape = Slot ? dyn_cast<StructType>(Slot->getAllocatedType()) : nullptr;
  IRBuilder<> B(V->getContext());
  return Shape && Shape->elements() ==
                      ArrayRef<Type *>{ArrayType::get(B.getInt8Ty(),
                                                      bytes(TypeOffset, *Slot)),
                                       B.getPtrTy(), B.getPtrTy()};
}

/// The effects of an outlined helper that takes a source and a destination.
static SmallVector<Instruction *> effectsOf(CallInst &Call) {
  Function *F = Call.getCalledFunction();
  SmallVector<Instruction *> Effects;
  if (F && F->arg_size() == 2 && hasSingleElement(*F) && !F->isInterposable())
    for (Instruction &I : F->front()) {
      auto *Return = dyn_cast<ReturnInst>(&I);
      if (Return && !Call.use_empty() && Return->getOperand(0) != F->getArg(1))
        return {};
      if (I.mayHaveSideEffects())
        Effects.push_back(&I);
    }
  return Effects;
}

/// swiftc merges its helpers, so they are known by their bodies.
static bool copiesContainer(CallInst &Call) {
  SmallVector<Instruction *> Effects = effectsOf(Call);
  if (Effects.size() != 3)
    return false;
  Value *From = Call.getCalledFunction()->getArg(0);
  Value *To = Call.getCalledFunction()->getArg(1);
  auto CopiesWord = [&](Instruction *I, Extent Offset) {
    auto *Store = dyn_cast<StoreInst>(I);
    return Store && isLoadFrom(Store->getValueOperand(), From, Offset) &&
           Store->getPointerOperand()->getPointerOffsetFrom(
               To, I->getDataLayout()) == bytes(Offset, *I);
  };
  auto *Witness = dyn_cast<CallInst>(Effects[2]);
  auto *First =
      Witness ? dyn_cast<LoadInst>(Witness->getCalledOperand()) : nullptr;
  return CopiesWord(Effects[0], TypeOffset) &&
         CopiesWord(Effects[1], TableOffset) && First &&
         Witness->arg_size() == 3 && Witness->getArgOperand(0) == To &&
         Witness->getArgOperand(1) == From &&
         isLoadFrom(Witness->getArgOperand(2), From, TypeOffset) &&
         isLoadFrom(First->getPointerOperand(), Witness->getArgOperand(2),
                    layout::metadata::ValueWitnesses);
}

static bool movesContainer(CallInst &Call) {
  auto *Move = dyn_cast<MemCpyInst>(&Call);
  if (SmallVector<Instruction *> Effects = effectsOf(Call); Effects.size() == 1)
    Move = dyn_cast<MemCpyInst>(Effects[0]);
  Function *Helper = Call.getCalledFunction();
  return Move &&
         match(Move->getLength(), m_SpecificInt(bytes(ContainerSize, Call))) &&
         (Move == &Call || (Move->getRawSource() == Helper->getArg(0) &&
                            Move->getRawDest() == Helper->getArg(1)));
}

/// Rewrites the copies and destroys of a slot, and of those that it moves to
/// or from.
static void makeTrivial(Value *Container, Rewrites &Log) {
  SmallSetVector<Value *, 4> Slots;
  SmallSetVector<CallInst *, 8> Calls;
  Slots.insert(Container);
  for (size_t At = 0; At < Slots.size(); ++At)
    for (User *By : Slots[At]->users())
      if (auto *Call = dyn_cast<CallInst>(By); Call && Calls.insert(Call))
        if (copiesContainer(*Call) || movesContainer(*Call))
          for (Value *Other : Call->args())
            if (isContainer(Other))
              Slots.insert(Other);

  for (CallInst *Call : Calls) {
    bool Copies = copiesContainer(*Call) ||
                  (movesContainer(*Call) && !isa<MemCpyInst>(Call));
    if ((!Copies && !asCallTo(Call, Trait::DestroysExistential)) ||
        !Log.allow("simplify an existential in " +
                   Call->getFunction()->getName()))
      continue;
    if (Copies) {
      Align Word = Call->getDataLayout().getPointerABIAlignment(0);
      IRBuilder(Call).CreateMemMove(Call->getArgOperand(1), Word,
                                    Call->getArgOperand(0), Word,
                                    bytes(ContainerSize, *Call));
      if (!Call->use_empty())
        Call->replaceAllUsesWith(Call->getArgOperand(1));
    }
    Call->eraseFromParent();
  }
}

void xlto::simplifyExistentials(Module &M, const WholeProgram &Facts,
                                StandardLibrary &Library, Rewrites &Log) {
  if (Facts.Solved.mayRunUnknownSwiftCode())
    return;
  Reader Data(M, Library);
  TypeModel Model(Data, *Facts.Swift, /*IsClosedWorld=*/true);
  auto ConformersOf = findConformers(Facts, Model);

  for (const auto &[Load, Lookups] : Facts.Solved.resolvedLoads()) {
    Conformers All{!Lookups.empty(), true};
    for (const Lookup &L : Lookups) {
      Conformers Some = L.Found->Proto && L.Found->HasAllSlots
                            ? ConformersOf.lookup(L.Found->Proto->Descriptor)
                            : Conformers{false, false};
      All = {All.AreInline && Some.AreInline,
             All.AreTrivial && Some.AreTrivial};
    }
    if (!All.AreInline || !Facts.Solved.isLive(*Load->getFunction()))
      continue;

    for (User *By : Load->users()) {
      auto *Call = dyn_cast<CallBase>(By);
      if (!Call || Call->getCalledOperand() != Load ||
          !Signature(*Call).isWitness())
        continue;
      Use &Self = Call->getArgOperandUse(*Signature(*Call).self());
      CallInst *Opened = asCallTo(Self, Trait::ProjectsExistential);
      if (!Opened || Opened->arg_size() != 2 ||
          Opened->getArgOperand(1) !=
              Call->getArgOperand(Call->arg_size() - 2) ||
          !Log.allow("open an existential in " +
                     Call->getFunction()->getName()))
        continue;
      Value *Container = Opened->getArgOperand(0);
      Self.set(Container);
      if (Opened->use_empty())
        Opened->eraseFromParent();
      if (All.AreTrivial && isContainer(Container) &&
          isLoadFrom(Call->getArgOperand(Call->arg_size() - 1), Container,
                     TableOffset))
        makeTrivial(Container, Log);
    }
  }
}
