#include "passes/swift/async/Callees.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

/// A closure is copied as a vector, and LLVM does not look for the constant
/// lane of a phi.
GlobalVariable *xlto::async::onlyGlobalIn(Value &Pointer) {
  constexpr size_t MaxValues = 64;
  SmallSetVector<std::pair<Value *, uint64_t>, 8> Lanes;
  Lanes.insert({&Pointer, 0});
  GlobalVariable *Only = nullptr;
  for (size_t At = 0; At < Lanes.size(); ++At) {
    auto [V, Lane] = Lanes[At];
    Value *From = nullptr, *Inserted = nullptr;
    uint64_t Index = 0;
    if (At == MaxValues || !V)
      return nullptr;
    if (auto *Phi = dyn_cast<PHINode>(V))
      for (Value *Each : Phi->incoming_values())
        Lanes.insert({Each, Lane});
    else if (match(V, m_ExtractElt(m_Value(From), m_ConstantInt(Index))))
      Lanes.insert({From, Index});
    else if (match(V, m_InsertElt(m_Value(From), m_Value(Inserted),
                                  m_ConstantInt(Index))))
      Lanes.insert(Index == Lane ? std::pair(Inserted, uint64_t{0})
                                 : std::pair(From, Lane));
    else if (isa<Constant>(V) && V->getType()->isVectorTy())
      Lanes.insert({cast<Constant>(V)->getAggregateElement(Lane), 0});
    else if (isa<GlobalVariable>(V) && (!Only || Only == V))
      Only = cast<GlobalVariable>(V);
    else if (!isa<UndefValue>(V))
      return nullptr;
  }
  return Only;
}

SmallPtrSet<const CallInst *, 8>
xlto::async::findSourcesOf(ArrayRef<Value *> Pointers) {
  SmallPtrSet<const CallInst *, 8> Calls;
  // Values that lead to the pointers, and addresses in slots that may hold one.
  SetVector<Value *> Sources(from_range, Pointers);
  auto AddSlot = [&](Value *Address) {
    if (Value *Base = getUnderlyingObject(Address); isa<AllocaInst>(Base))
      Sources.insert(Base);
  };
  auto AddCall = [&](CallInst &Call) {
    if (Calls.insert(&Call).second)
      for_each(Call.args(), AddSlot);
  };
  for (size_t At = 0; At < Sources.size(); ++At) {
    Value *V = Sources[At];
    if (auto *Load = dyn_cast<LoadInst>(V))
      AddSlot(Load->getPointerOperand());
    else if (auto *Call = dyn_cast<CallInst>(V))
      AddCall(*Call);
    else if (isa<PHINode, CastInst, ExtractValueInst, ExtractElementInst,
                 InsertElementInst>(V))
      Sources.insert_range(cast<User>(V)->operand_values());
    if (!isa<AllocaInst>(getUnderlyingObject(V)))
      continue;
    for (User *By : V->users())
      if (isa<GetElementPtrInst>(By))
        Sources.insert(By);
      else if (auto *Store = dyn_cast<StoreInst>(By))
        Sources.insert(Store->getValueOperand());
      else if (auto *Call = dyn_cast<CallInst>(By))
        AddCall(*Call);
  }
  return Calls;
}
