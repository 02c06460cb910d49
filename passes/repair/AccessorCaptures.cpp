// swiftc says that no function captures an `inout` argument. But the first half
// of `_modify { yield &stored }` returns a pointer into one, and keeps another
// for the second half. LLVM would take a write through either to miss the
// caller's variable, so accessors lose that promise.

#include "abi/swift/Convention.h"
#include "passes/repair/Repairs.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

template <typename FunctionOrCall>
static void admitIfRamp(FunctionOrCall &Callee) {
  if (xlto::swift::isRamp(Callee))
    for (unsigned Index : seq(1U, Callee.getFunctionType()->getNumParams()))
      Callee.removeParamAttr(Index, Attribute::Captures);
}

void xlto::admitCaptures(Function &F) {
  admitIfRamp(F);
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      admitIfRamp(*Call);
}
