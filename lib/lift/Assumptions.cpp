#include "lift/Assumptions.h"
#include "lift/Lift.h"
#include "llvm/ADT/SetOperations.h"

using namespace llvm;
using namespace xlto;

/// Whether it lives often differs from round to round, and matters little.
static bool isTypeInformation(const GlobalValue &G) {
  return isa<GlobalVariable>(G) &&
         (G.getName().starts_with("_ZTI") || G.getName().starts_with("_ZTS"));
}

Assumptions::Assumptions(const Module &M, const World &Outside)
    : Outside(Outside), LooksUpSymbols(true),
      NumLiveFunctions(
          count_if(M, [](const Function &F) { return !F.use_empty(); })) {}

Assumptions::Assumptions(const Module &M, const World &Outside,
                         const swift::Program &Swift, const Solution &From)
    : Outside(Outside), LooksUpSymbols(From.looksUpSymbols()) {
  for (const GlobalValue &G : M.global_values())
    if (From.isLive(G))
      NumLiveFunctions += G.getValueType()->isFunctionTy();
    else if (!isTypeInformation(G))
      Dead[&G];

  // One field may be a slot of several methods.
  for (bool IsCalled : {false, true})
    for (const swift::Method &Each : Swift.methods())
      for (const swift::MethodSlot &Slot : Each.Slots) {
        auto &Idle = IdleSlots[Slot.Field.Base];
        if (!IsCalled)
          Idle.insert(Slot.Field.Offset);
        else if (From.mayLoad(Slot) && From.mayCall(Each))
          Idle.erase(Slot.Field.Offset);
      }
}

bool Assumptions::isCalled(const swift::MethodSlot &Slot) const {
  auto Idle = IdleSlots.find(Slot.Field.Base);
  return Idle == IdleSlots.end() || !Idle->second.contains(Slot.Field.Offset);
}

bool Assumptions::areProvedBy(const Assumptions &Later) const {
  return (LooksUpSymbols || !Later.LooksUpSymbols) &&
         all_of(
             Dead,
             [&](const auto &Each) { return Later.Dead.count(Each.first); }) &&
         all_of(IdleSlots, [&](const auto &Table) {
           auto Idle = Later.IdleSlots.find(Table.first);
           return Idle != Later.IdleSlots.end() &&
                  set_is_subset(Table.second, Idle->second);
         });
}
