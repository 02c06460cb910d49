#include "link/Unoptimized.h"
#include "abi/swift/Symbols.h"
#include "llvm/Bitcode/BitcodeReader.h"

using namespace llvm;
using namespace xlto;

/// At -O0, Clang marks each function `optnone`. Its own helpers are only
/// `noinline`, and what must be inlined is neither.
static bool isOptimized(const Function &F) {
  return !F.hasOptNone() && !F.hasFnAttribute(Attribute::AlwaysInline) &&
         !(F.hasFnAttribute(Attribute::NoInline) &&
           (F.hasLocalLinkage() || F.isWeakForLinker()));
}

/// swiftc marks nothing at -Onone, but only LLVM's optimizer leaves this mark.
static bool showsOptimizer(const Function &F) {
  return F.getUnnamedAddr() == GlobalValue::UnnamedAddr::Local;
}

bool xlto::isAllUnoptimized(const LinkOptions &Line,
                            ArrayRef<BitcodeInput> Inputs) {
  // rustc marks no function, and tells the linker.
  if (Line.IsFromDriverWithLto && Line.IsUnoptimized)
    return true;
  bool HasCode = false;
  for (const BitcodeInput &Input : Inputs) {
    // A module also names the library if it only imports such a module.
    bool MayBeOnone = is_contained(Input.File->getDependentLibraries(),
                                   swift::library::OnoneSupport);
    auto InFile =
        expectedToOptional(getBitcodeModuleList(Input.File->getFileBuffer()));
    if (!InFile || InFile->empty())
      return false;
    LLVMContext Context;
    auto M = expectedToOptional(InFile->front().getLazyModule(
        Context, /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/false));
    if (!M)
      return false;
    for (const Function &F : **M) {
      if (MayBeOnone ? showsOptimizer(F)
                     : !F.isDeclarationForLinker() && isOptimized(F))
        return false;
      HasCode |= MayBeOnone || F.hasOptNone();
    }
  }
  return HasCode;
}
