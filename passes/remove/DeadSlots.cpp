// A slot of a vtable that nothing needs gets the trap, or null if it held type
// information, as under `-fno-rtti`. Tables keep their size and order.
//
// Any other function that is never called, but whose address is held, gives way
// to a stub of its own. C may compare such addresses, so they stay distinct.

#include "abi/itanium/Vtables.h"
#include "passes/remove/Passes.h"

using namespace llvm;
using namespace xlto;

static void cutVtables(Module &M, const Solution &Solved, Rewrites &Log) {
  MapVector<GlobalVariable *, DenseMap<int64_t, Constant *>> Cuts;
  auto IsLive = [&](NodeId Id) { return Solved.liveness().isLive(Id); };
  for (const auto &[Table, Slot, Needs] : Solved.tables().Slots) {
    // The trap would cost more than `__cxa_pure_virtual`.
    if (!Solved.isLive(*Table->Data) || any_of(Needs, IsLive) ||
        Slot->Target->isDeclaration() || isTrap(*Slot->Target) ||
        !Log.allow("cut the slot of " + Slot->Target->getName() + " in " +
                   Table->Data->getName()))
      continue;
    Constant *Replacement = nullptr;
    if (Table->IsRelative)
      Replacement = itanium::withRelativeTarget(*Slot->Field, getTrap(M));
    else if (isa<Function>(Slot->Target))
      Replacement = &getTrap(M);
    Cuts[Table->Data][Slot->Offset] = Replacement;
  }
  for (auto &[Table, Targets] : Cuts) {
    retargetFields(*Table, Targets);
    // Two may now be equal. A cast to a final class compares them, and so does
    // Rust's `ptr::eq`.
    Table->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  }
}

void xlto::cutDeadSlots(Module &M, const Solution &Solved, Rewrites &Log) {
  cutVtables(M, Solved, Log);
  auto IsLive = [&](NodeId Id) { return Solved.liveness().isLive(Id); };
  for (const auto &[F, Holders] : Solved.tables().Holders)
    if (!Solved.isLive(*F) && any_of(Holders, IsLive) &&
        Log.allow("empty " + F->getName()))
      F->replaceAllUsesWith(&makeTrapFor(*F, Log.made()));
}
