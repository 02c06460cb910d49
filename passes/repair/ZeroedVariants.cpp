// Rust's allocator names a variant of itself that returns zeros. Not every
// module declares that variant with its attributes, and LLVM refuses a merged
// one that has kept such a declaration. The attribute only allows an
// optimization.

#include "passes/repair/Repairs.h"

using namespace llvm;

void xlto::dropUnfitZeroedVariants(Module &M) {
  constexpr StringLiteral Names = "alloc-variant-zeroed";
  for (Function &F : M) {
    const Function *Variant =
        F.hasFnAttribute(Names)
            ? M.getFunction(F.getFnAttribute(Names).getValueAsString())
            : nullptr;
    if (Variant && ((Variant->getAttributes().getAllocKind() &
                     AllocFnKind::Zeroed) == AllocFnKind::Unknown ||
                    Variant->getFnAttribute("alloc-family") !=
                        F.getFnAttribute("alloc-family")))
      F.removeFnAttr(Names);
  }
}
