#include "link/Mergeable.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

void xlto::makeMergeable(Module &M, const Triple &Target) {
  // Compilers name different vendors, and merging would warn about it.
  Triple Own = M.getTargetTriple();
  Own.setVendor(Target.getVendor());
  if (Own == Target)
    M.setTargetTriple(Target);

  // The functions that this lists are about to be in the module itself.
  if (NamedMDNode *Listed = M.getNamedMetadata("cfi.functions"))
    M.eraseNamedMetadata(Listed);

  NamedMDNode *Flags = M.getModuleFlagsMetadata();
  if (!Flags)
    return;
  SmallVector<MDNode *> Old(Flags->operands());
  Flags->clearOperands();
  for (MDNode *Flag : Old)
    if (!is_contained({"EnableSplitLTOUnit", "ThinLTO", "UnifiedLTO"},
                      cast<MDString>(Flag->getOperand(1))->getString()))
      Flags->addOperand(Flag);
}

Error xlto::checkValid(const Module &M) {
  std::string Complaints;
  raw_string_ostream OS(Complaints);
  // LLVM drops debug information that is broken, and goes on.
  bool HasBrokenDebugInfo = false;
  if (!verifyModule(M, &OS, &HasBrokenDebugInfo))
    return Error::success();
  return createStringError("invalid bitcode: " +
                           StringRef(Complaints).split('\n').first);
}
