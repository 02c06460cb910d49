// For a load with `!invariant.group`, LLVM's memory dependence analysis looks
// for the value among the users of its pointer. A constant expression has users
// in every function, and GVN then takes another function's value. Any pointer
// may become constant in the merged module, so each load loses the mark. That
// only withdraws a promise, which the compiler has used already.

#include "passes/repair/Repairs.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

void xlto::dropInvariantGroups(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (isa<LoadInst>(I))
        I.setMetadata(LLVMContext::MD_invariant_group, nullptr);
}
