// From each retain, the search follows every path to a release of the same
// object. The retain and those releases go if nothing on the way can lower or
// read a count, and if no other path leads to them.
//
// Soundness: the object has an owner at the retain, and no owner lets go before
// the release. So the release is never the last, and no deinit moves. Nothing
// in between checks uniqueness or loads a weak reference. Another thread can
// give up the owner's reference only after it has synchronized with this one,
// which ends the search too.

#include "abi/swift/Callbacks.h"
#include "passes/swift/Passes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

void xlto::declareCountingEffects(Module &M, Rewrites &Log) {
  for (Function &F : M)
    if (F.isDeclaration() &&
        (!releaseFor(F.getName()).empty() ||
         hasTrait(Trait::ChecksUniqueness, F.getName())) &&
        Log.allow("declare the effects of " + F.getName()))
      F.setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
}

static StringRef calleeName(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() ? Callee->getName() : "";
}

static Value *objectOf(Value *V) {
  for (;;) {
    auto *Cast = dyn_cast<CastInst>(V);
    if (!(Cast && Cast->isNoopCast(Cast->getDataLayout())) &&
        releaseFor(calleeName(V)).empty())
      return V;
    V = cast<User>(V)->getOperand(0);
  }
}

namespace {

class Canceller {
public:
  /// The releases that end every path from the retain, or none.
  SmallVector<CallInst *> releasesFor(CallInst &Retain) {
    constexpr unsigned MaxSteps = 1000;
    StringRef Release = releaseFor(calleeName(&Retain));
    Value *Object = objectOf(&Retain);
    SmallVector<CallInst *> Releases;
    SmallPtrSet<BasicBlock *, 16> Entered;
    SmallPtrSet<BasicBlock *, 16> Left;
    SmallVector<Instruction *> Pending{Retain.getNextNode()};
    for (unsigned Step = 0; !Pending.empty(); ++Step) {
      Instruction *I = Pending.pop_back_val();
      if (calleeName(I) == Release && objectOf(I->getOperand(0)) == Object) {
        Releases.push_back(cast<CallInst>(I));
        continue;
      }
      // Around a loop the same value may name another object.
      if (Step == MaxSteps || I == &Retain || I == Object ||
          isa<ReturnInst, ResumeInst>(I) || mayObserveCounts(*I))
        return {};
      if (!I->isTerminator()) {
        Pending.push_back(I->getNextNode());
        continue;
      }
      Left.insert(I->getParent());
      for (BasicBlock *Next : successors(I))
        if (!traps(*Next) && Entered.insert(Next).second)
          Pending.push_back(&Next->front());
    }
    for (BasicBlock *Block : Entered)
      if (!all_of(predecessors(Block),
                  [&](BasicBlock *From) { return Left.contains(From); }))
        return {};
    return Releases;
  }

private:
  static bool traps(BasicBlock &Block) {
    return isa<UnreachableInst>(Block.getTerminator()) &&
           all_of(Block, [](Instruction &I) {
             auto *Call = dyn_cast<CallBase>(&I);
             return !Call || Call->isInlineAsm() || isa<IntrinsicInst>(Call) ||
                    hasTrait(Trait::EndsProgram, calleeName(Call));
           });
  }

  bool mayObserveCounts(Instruction &I, unsigned Depth = 0) {
    constexpr unsigned MaxDepth = 8;
    auto *Call = dyn_cast<CallBase>(&I);
    if (I.isAtomic() || I.isVolatile() || !Call)
      return I.isAtomic() || I.isVolatile();
    Function *Callee = Call->getCalledFunction();
    if (!Callee || Callee->isInterposable() || Depth == MaxDepth)
      return true;
    if (Callee->isIntrinsic())
      return !Call->hasFnAttr(Attribute::NoSync) && !isa<MemIntrinsic>(Call);
    if (Callee->isDeclaration())
      return !hasTrait(Trait::LeavesCountsAlone, Callee->getName());
    if (auto [Entry, IsNew] = Observers.try_emplace(Callee, true); !IsNew)
      return Entry->second;
    bool Observes = any_of(*Callee, [&](BasicBlock &Block) {
      return !traps(Block) && any_of(Block, [&](Instruction &Inner) {
        return mayObserveCounts(Inner, Depth + 1);
      });
    });
    return Observers[Callee] = Observes;
  }

  DenseMap<const Function *, bool> Observers;
};

} // namespace

/// A pair may stand between the two halves of another.
static bool cancelOnce(Function &F, Canceller &Pairs, Rewrites &Log) {
  SmallVector<CallInst *> Retains;
  for (Instruction &I : instructions(F))
    if (!releaseFor(calleeName(&I)).empty())
      Retains.push_back(cast<CallInst>(&I));
  bool HasChanged = false;
  for (CallInst *Retain : reverse(Retains)) {
    SmallVector<CallInst *> Releases = Pairs.releasesFor(*Retain);
    if (Releases.empty() || !Log.allow("cancel a retain in " + F.getName()))
      continue;
    for (CallInst *Release : Releases)
      Release->eraseFromParent();
    Retain->replaceAllUsesWith(Retain->getArgOperand(0));
    Retain->eraseFromParent();
    Log.noteChanged(F);
    HasChanged = true;
  }
  return HasChanged;
}

void xlto::cancelRetains(ArrayRef<Function *> Functions, Rewrites &Log) {
  constexpr unsigned MaxRounds = 4;
  Canceller Pairs;
  for (Function *F : Functions)
    for (unsigned Round = 0; Round < MaxRounds && !F->hasOptNone(); ++Round)
      if (!cancelOnce(*F, Pairs, Log))
        break;
}
