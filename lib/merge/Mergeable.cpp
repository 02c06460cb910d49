#include "merge/Mergeable.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

std::optional<unsigned> xlto::llvmVersionOf(StringRef Producer) {
  unsigned Major = 0;
  if (!Producer.consume_front("LLVM") || Producer.consumeInteger(10, Major))
    return std::nullopt;
  return Major;
}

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

static void setDeferred(bool Deferred) {
  cl::Option *Option =
      cl::getRegisteredOptions().lookup("disable-auto-upgrade-debug-info");
  static_cast<cl::opt<bool> *>(Option)->setValue(Deferred);
}

xlto::DeferredVerification::DeferredVerification() { setDeferred(true); }
xlto::DeferredVerification::~DeferredVerification() { setDeferred(false); }
