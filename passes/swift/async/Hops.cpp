// swiftc hops to a function's executor when it starts, and after each await.
// Once callees are inlined most of these hops lead nowhere. A forward analysis
// finds the executor that all paths agree on:
//
//   hop(global)        unknown before, so it stays
//   hop(global)        dropped
//   await f()          unknown again
//   hop(%actor)        stays
//
// Where only some paths are on the global executor, as in a loop that is
// entered from another, a flag that each suspension sets lets those skip the
// hop.
//
// Soundness: the runtime goes straight on if the executor is the current one
// and the task prefers no other. Only a suspension changes the executor. Only
// the global executor and those of ordinary actors are followed, whose second
// word is zero: the runtime itself runs their jobs, under that very identity.
// A custom executor may run its jobs under another, and so see every hop.

#include "passes/swift/async/Hops.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;
using namespace xlto::async;

static constexpr StringLiteral StartsGlobalMark = "xlto-starts-global";
static constexpr StringLiteral EndsGlobalMark = "xlto-ends-global";

bool async::mayChooseExecutors(const Module &M, const Solution &Solved) {
  // A hook is usually found with `dlsym`. Native code may ask that for any.
  auto SymbolOf = [](const GlobalValue &G) -> StringRef {
    if (G.isDeclaration())
      return G.getName();
    const auto *Data = dyn_cast<GlobalVariable>(&G);
    const auto *Text =
        Data ? dyn_cast<ConstantDataArray>(Data->getInitializer()) : nullptr;
    return Text && Text->isCString() &&
                   swift::isEntryPoint(Text->getAsCString())
               ? Text->getAsCString()
               : "";
  };
  return Solved.mayRunUnknownSwiftCode() ||
         !Solved.world().NativeLookups.empty() ||
         any_of(M.global_values(), [&](const GlobalValue &G) {
           return Solved.isLive(G) &&
                  hasTrait(swift::Trait::ChoosesExecutors, SymbolOf(G));
         });
}

Executors::Executors(Function &F, const Markers &Marks)
    : F(F), Marks(Marks),
      Global(ConstantInt::get(F.getDataLayout().getIntPtrType(F.getContext()),
                              0)) {
  DenseMap<BasicBlock *, Value *> AtStart;
  AtStart[&F.front()] = F.hasFnAttribute(StartsGlobalMark) ? Global : nullptr;
  ReversePostOrderTraversal Order(&F);
  for (bool HasChanged = true; std::exchange(HasChanged, false);)
    for (BasicBlock *Block : Order) {
      Value *Current = AtStart.lookup(Block);
      for (Instruction &I : *Block) {
        if (isSuspension(I))
          Before[&I] = std::exchange(Current, after(I));
        else if (isa<ReturnInst>(I))
          Before[&I] = Current;
      }
      for (BasicBlock *Next : successors(Block))
        if (Value *&Known = AtStart.try_emplace(Next, Current).first->second;
            Known && Known != Current) {
          Known = nullptr;
          HasChanged = true;
        }
    }
}

Value *Executors::after(const Instruction &I) const {
  const auto &Call = cast<CallInst>(I);
  if (Marks.is(Call, Suspension::Hop))
    return match(Call.getArgOperand(1), m_Zero()) ? Call.getArgOperand(0)
                                                  : nullptr;
  return Call.hasFnAttr(EndsGlobalMark) ? Global : nullptr;
}

bool Executors::dropIdleHops(Rewrites &Log) {
  size_t Count = Before.size();
  Before.remove_if([&](const auto &Entry) {
    auto [I, Current] = Entry;
    if (!Current || !Marks.is(*I, Suspension::Hop) || after(*I) != Current ||
        !Log.allow("drop a hop in " + F.getName()))
      return false;
    I->eraseFromParent();
    return true;
  });
  return Before.size() != Count;
}

static bool mayBeTrue(Value &Flag) {
  SmallSetVector<Value *, 8> Sources;
  Sources.insert(&Flag);
  for (size_t At = 0; At < Sources.size(); ++At)
    if (auto *Phi = dyn_cast<PHINode>(Sources[At]))
      Sources.insert_range(Phi->incoming_values());
  return Sources.contains(ConstantInt::getTrue(Flag.getContext()));
}

bool Executors::guardHops(Rewrites &Log) const {
  LLVMContext &Context = F.getContext();
  SSAUpdater IsGlobal;
  IsGlobal.Initialize(Type::getInt1Ty(Context), "");
  IsGlobal.AddAvailableValue(
      &F.front(),
      ConstantInt::getBool(Context, F.hasFnAttribute(StartsGlobalMark)));
  SmallPtrSet<BasicBlock *, 16> Suspending{&F.front()};
  SmallVector<Instruction *> Hops;
  for (Instruction *I : make_first_range(Before))
    if (isSuspension(*I)) {
      IsGlobal.AddAvailableValue(
          I->getParent(), ConstantInt::getBool(Context, after(*I) == Global));
      if (Suspending.insert(I->getParent()).second &&
          Marks.is(*I, Suspension::Hop) && after(*I) == Global)
        Hops.push_back(I);
    }
  SmallVector<std::pair<Instruction *, Value *>> Guards;
  for (Instruction *Hop : Hops)
    if (Value *Flag = IsGlobal.GetValueInMiddleOfBlock(Hop->getParent());
        mayBeTrue(*Flag) && Log.allow("guard a hop in " + F.getName()))
      Guards.emplace_back(Hop, Flag);
  for (auto [Hop, Flag] : Guards)
    Hop->moveBefore(SplitBlockAndInsertIfElse(Flag, Hop->getIterator(),
                                              /*Unreachable=*/false)
                        ->getIterator());
  return !Guards.empty();
}

void Executors::publish() const {
  if (all_of(Before, [&](const auto &Entry) {
        return !isa<ReturnInst>(Entry.first) || Entry.second == Global;
      }))
    F.addFnAttr(EndsGlobalMark);
}

void Executors::assumeGlobalOnEntry(Function &F) {
  F.addFnAttr(StartsGlobalMark);
}
