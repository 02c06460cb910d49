#include "abi/References.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace xlto;

void xlto::forEachAddress(Constant *C, const DataLayout &DL,
                          function_ref<void(Address)> Visit) {
  if (isa<ConstantData>(C))
    return;
  if (Address At = resolveAddress(C, DL)) {
    Visit(At);
    return;
  }
  if (auto *Label = dyn_cast<BlockAddress>(C)) {
    Visit({Label->getFunction()});
    return;
  }
  for (Value *Operand : C->operands())
    forEachAddress(cast<Constant>(Operand), DL, Visit);
}

void xlto::forEachAddress(Function &F,
                          function_ref<void(Use &, Address)> Visit) {
  auto VisitOperands = [&](User &Holder) {
    for (Use &Operand : Holder.operands())
      if (auto *C = dyn_cast_or_null<Constant>(Operand.get()))
        forEachAddress(C, F.getDataLayout(),
                       [&](Address At) { Visit(Operand, At); });
  };
  // The function's own operands are its personality and its prefix data.
  VisitOperands(F);
  for (Instruction &I : instructions(F))
    VisitOperands(I);
}
