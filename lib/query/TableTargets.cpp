// A call reaches the functions that the flow of pointers brings to it. A
// virtual call on an object that is lost also reaches:
//
//  - each live table's slot for its selectors;
//  - what C, or a hook, may have put in a vtable made by hand: any function
//    with its signature whose address is lost, and whatever is at its
//    offset in a variable that starts with such a function. A mock of a C++
//    class fills every slot with one function, so there it is enough that the
//    function takes the object or nothing;
//  - the tables of native code, if one of its doubts lives.

#include "query/TableTargets.h"
#include "flow/pointers/Operations.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::tables;

Targets::Targets(Module &M, const Solution &Solved) : Solved(Solved) {
  const Facts &Known = Solved.tables();
  const DataLayout &DL = M.getDataLayout();
  for (Function *F : Known.Loose)
    if (Solved.isLive(*F))
      BySignature[signatureOf(*F->getFunctionType(), DL)].push_back(F);
  for (Function *F : Known.Stray)
    if (Solved.isLive(*F) &&
        (F->arg_empty() || flow::carriesPointers(*F->getArg(0)->getType(), DL)))
      ForAnySlot.push_back(F);

  auto AsLoose = [&](Address At) {
    auto *F = dyn_cast_or_null<Function>(At.start());
    return F && Known.Loose.contains(F) ? F : nullptr;
  };
  for (GlobalVariable &G : M.globals())
    if (G.hasInitializer() && !G.hasAppendingLinkage() && Solved.isLive(G) &&
        AsLoose(readPointer({&G})))
      forEachField(G, [&](int64_t Offset, Constant *Field) {
        if (Function *F = AsLoose(resolveAddress(Field, DL)))
          ByOffset[Offset].push_back(F);
      });
}

ArrayRef<Function *> Targets::of(NodeId Selector) {
  auto [Entry, IsNew] = BySelector.try_emplace(Selector);
  auto Slots = Solved.tables().SlotsOf.find(Selector);
  if (IsNew && Slots != Solved.tables().SlotsOf.end()) {
    SetVector<Function *> Distinct;
    for (unsigned Index : Slots->second)
      if (const LiftedSlot &Each = Solved.tables().Slots[Index];
          Solved.isLive(*Each.Table->Data) && Distinct.size() <= MaxFunctions)
        Distinct.insert(cast<Function>(Each.Slot->Target));
    Entry->second.assign(Distinct.begin(), Distinct.end());
  }
  return Entry->second;
}

Targets::List Targets::of(const LiftedCall &Call) {
  List Result{{}, Call.OpenBecause};
  for (NodeId Doubt : Call.Doubts)
    if (Result.OpenBecause.empty() && Solved.liveness().isLive(Doubt))
      Result.OpenBecause = Solved.graph()[Doubt].Name;
  if (!Result.OpenBecause.empty())
    return Result;

  auto Add = [&](ArrayRef<Function *> Functions) {
    if (Functions.size() > MaxFunctions)
      Result.OpenBecause = "it has many targets";
    else
      for (Function *F : Functions)
        // To call a pure virtual function is undefined.
        if (Solved.isLive(*F) && F->getName() != "__cxa_pure_virtual")
          Result.Functions.insert(F);
  };
  Add(Call.Followed);
  for (NodeId Selector : Call.Selectors)
    Add(of(Selector));
  for (int64_t Offset : Call.Offsets)
    Add(ByOffset[Offset]);
  if (Call.Offsets.empty())
    return Result;
  Add(BySignature[signatureOf(*Call.Call->getFunctionType(),
                              Call.Call->getDataLayout())]);
  if (Call.IsCxx)
    Add(ForAnySlot);
  return Result;
}
