// Soundness: the load is resolved, so every table that can reach it belongs to
// a known class or protocol. Every implementation of the method is in view if
// no unknown Swift code can subclass or conform, and no descriptor was left
// unread. Of those, only the ones in live tables can be loaded, and through an
// object only the ones of classes that are allocated.

#include "lift/swift/Targets.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static void addOnce(Targets::List &To, const MethodSlot &Slot) {
  // One more than the limit is enough to know that it is passed.
  if (To.size() <= Targets::Limit && none_of(To, [&](const MethodSlot *Old) {
        return Old->Target == Slot.Target;
      }))
    To.push_back(&Slot);
}

Targets::List Targets::find(const Lookup &L) const {
  List Found;
  if (!L.Receiver) {
    for (const MethodSlot &Slot : L.Found->Slots)
      if (Solved.mayLoad(Slot))
        addOnce(Found, Slot);
    return Found;
  }

  DenseMap<const Nominal *, SmallVector<const MethodSlot *, 2>> SlotsOf;
  for (const MethodSlot &Slot : L.Found->Slots)
    SlotsOf[Slot.Class].push_back(&Slot);
  SmallVector<const Nominal *> Pending{L.Receiver};
  while (!Pending.empty()) {
    const Nominal *Class = Pending.pop_back_val();
    if (!L.IsExact)
      append_range(Pending, Class->Subclasses);
    if (L.IsThroughObject ? !Solved.isAllocated(*Class)
                          : !Solved.isLive(*Class->Descriptor))
      continue;
    // Metadata that is built at run time inherits what it does not override.
    while (Class && !SlotsOf.contains(Class))
      Class = Class->Superclass;
    for (const MethodSlot *Slot : SlotsOf.lookup(Class))
      if (Solved.mayLoad(*Slot))
        addOnce(Found, *Slot);
  }
  return Found;
}

Targets::List Targets::of(ArrayRef<Lookup> Lookups) {
  List All;
  if (Solved.mayRunUnknownSwiftCode())
    return All;
  for (const Lookup &L : Lookups) {
    if (!L.Found->HasAllSlots)
      return {};
    auto [Entry, IsNew] = Known.try_emplace(L);
    if (IsNew)
      Entry->second = find(L);
    for (const MethodSlot *Slot : Entry->second)
      addOnce(All, *Slot);
  }
  return All.size() <= Limit ? All : List{};
}
