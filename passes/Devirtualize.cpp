// Replaces a load from a table with the one function that it can yield.
//
// Soundness: the load is resolved, so every table that can reach it belongs to
// a known class or protocol. Every implementation of the method is in view,
// since no unknown Swift code can subclass or conform and no descriptor was
// left unread. Of those, only the ones in live tables can be loaded.

#include "passes/Passes.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

/// The class whose slots say what the receiver's own class does.
static const Nominal *implementingClass(const Lookup &L) {
  for (const Nominal *Class = L.Receiver; Class; Class = Class->Superclass)
    if (any_of(L.Found->Slots,
               [&](const MethodSlot &Slot) { return Slot.Class == Class; }))
      return Class;
  return nullptr;
}

static const MethodSlot *onlyTarget(ArrayRef<Lookup> Lookups,
                                    const Solution &Solved) {
  const MethodSlot *Only = nullptr;
  for (const Lookup &L : Lookups) {
    if (!L.Found->HasAllSlots)
      return nullptr;
    const Nominal *Own = implementingClass(L);
    for (const MethodSlot &Slot : L.Found->Slots) {
      bool MayReach = !L.Receiver || Slot.Class == Own ||
                      (!L.IsExact && Slot.Class->isSubclassOf(*L.Receiver));
      if (!MayReach || !Solved.isLive(*Slot.Field.Base))
        continue;
      if (Only && Only->Target != Slot.Target)
        return nullptr;
      Only = &Slot;
    }
  }
  return Only;
}

/// An override may have another LLVM type than the calls that reach it. That
/// works through a pointer, but LLVM reasons about direct calls.
static bool fitsItsCalls(const LoadInst &Load, const Function &Body) {
  return all_of(Load.uses(), [&](const Use &Operand) {
    const auto *Call = dyn_cast<CallBase>(Operand.getUser());
    return !Call || !Call->isCallee(&Operand) ||
           Call->getFunctionType() == Body.getFunctionType();
  });
}

void DevirtualizePass::rewrite(Module &, const WholeProgram &Facts,
                               Rewrites &Log) {
  if (Facts.Solved.mayRunUnknownSwiftCode())
    return;
  SmallSetVector<LoadInst *, 8> Replaced;
  for (const auto &[Load, Lookups] : Facts.Solved.resolvedLoads()) {
    Function &Caller = *Load->getFunction();
    if (Replaced.contains(Load) || !Load->getType()->isPointerTy() ||
        !Facts.Solved.isLive(Caller))
      continue;
    const MethodSlot *Slot = onlyTarget(Lookups, Facts.Solved);
    if (!Slot || !fitsItsCalls(*Load, *Slot->Body) ||
        !Log.allow("devirtualize a call to " + Slot->Body->getName() + " in " +
                   Caller.getName()))
      continue;
    Load->replaceAllUsesWith(Slot->Target);
    Replaced.insert(Load);
  }
  for (LoadInst *Load : Replaced)
    Load->eraseFromParent();
}
