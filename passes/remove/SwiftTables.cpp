// Points each slot whose function is dead at a trap, and clears pointers to
// dead reflection data.
//
// Soundness: a dead function in a live table has a selector that no live code
// calls. The table keeps its size and order, and the slot is never null, which
// the runtime would take to mean "use the default". Swift cannot compare the
// addresses of methods, so all dead slots can share one trap.

#include "abi/swift/Symbols.h"
#include "passes/remove/Passes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"

using namespace llvm;
using namespace xlto;

/// An async slot holds a record of the function and its context's size.
static GlobalVariable *getAsyncTrap(Module &M) {
  // It holds the parent, and where to resume that.
  unsigned LeastContextSize = 2 * M.getDataLayout().getPointerSize();
  std::string Name = (swift::TrapName + ".async").str();
  if (GlobalVariable *Known = M.getNamedGlobal(Name))
    return Known;
  Type *Int32 = Type::getInt32Ty(M.getContext());
  Constant *Record = ConstantStruct::getAnon(
      {ConstantInt::get(Int32, 0), ConstantInt::get(Int32, LeastContextSize)});
  auto *Pointer =
      new GlobalVariable(M, Record->getType(), /*isConstant=*/true,
                         GlobalValue::InternalLinkage, Record, Name);
  Pointer->setAlignment(M.getDataLayout().getPointerABIAlignment(0));
  retargetFields(*Pointer, {{0, &getTrap(M)}});
  return Pointer;
}

void xlto::cutSwiftTables(Module &M, const WholeProgram &Facts, Rewrites &Log) {
  MapVector<GlobalVariable *, DenseMap<int64_t, Constant *>> Cuts;
  for (const swift::Method &Method : Facts.Swift->methods())
    for (const swift::MethodSlot &Slot : Method.Slots) {
      auto *Table = cast<GlobalVariable>(Slot.Field.Base);
      if (!Facts.Solved.isLive(*Table) || Facts.Solved.isLive(*Slot.Target) ||
          Facts.Solved.isLive(*Slot.Body) ||
          !Log.allow("cut the slot of " + Slot.Body->getName() + " in " +
                     Table->getName()))
        continue;
      assert(!(Facts.Solved.mayLoad(Slot) && Facts.Solved.mayCall(Method)) &&
             "no live code calls a slot that is cut");
      Cuts[Table][Slot.Field.Offset] =
          Slot.Target == Slot.Body ? static_cast<Constant *>(&getTrap(M))
                                   : getAsyncTrap(M);
    }
  for (auto [Field, Target] : Facts.Solved.optionalFields())
    if (Facts.Solved.isLive(*Field.first) && !Facts.Solved.isLive(*Target) &&
        Log.allow("drop the reflection data of " + Field.first->getName()))
      Cuts[Field.first][Field.second] = nullptr;
  for (auto &[Table, Targets] : Cuts)
    retargetFields(*Table, Targets);
}
