#include "merge/Standalone.h"
#include "abi/Libc.h"
#include "abi/swift/Dialect.h"
#include "abi/swift/Symbols.h"
#include "merge/Mergeable.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/LTO/LTO.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;
using namespace xlto;

static Expected<std::unique_ptr<Module>>
readModule(StringRef Path, LLVMContext &Context,
           function_ref<Error(Module &)> Repair) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = getLazyIRFileModule(Path, Problem, Context);
  if (!M) {
    std::string Line =
        Problem.getLineNo() > 0 ? ":" + itostr(Problem.getLineNo()) : "";
    return createStringError(Path + Line + ": " + Problem.getMessage());
  }
  Error Failure = swift::checkConventions(*M);
  if (!Failure) {
    DeferredVerification UntilRepaired;
    Failure = M->materializeAll();
  }
  if (!Failure)
    Failure = Repair(*M);
  if (Failure)
    return createStringError(Path + ": " + toString(std::move(Failure)));
  UpgradeDebugInfo(*M);
  return M;
}

/// Keeps the first error. The linker's warnings are about flags that it
/// settles.
static void keepError(const DiagnosticInfo *Info, void *Message) {
  auto &Text = *static_cast<std::string *>(Message);
  if (Info->getSeverity() != DS_Error || !Text.empty())
    return;
  raw_string_ostream OS(Text);
  DiagnosticPrinterRawOStream Printer(OS);
  Info->print(Printer);
}

Expected<std::unique_ptr<Module>>
xlto::mergeFiles(ArrayRef<std::string> Paths, LLVMContext &Context,
                 function_ref<Error(Module &)> Repair) {
  std::string Problem;
  Context.setDiagnosticHandlerCallBack(keepError, &Problem);
  scope_exit Restore([&] { Context.setDiagnosticHandlerCallBack(nullptr); });

  // The linker drops a linkonce definition that nothing uses yet, although a
  // later file may need it, so those become weak.
  auto Merged = std::make_unique<Module>("xlto", Context);
  Linker Merger(*Merged);
  UsedLists Lists;
  for (const std::string &Path : Paths) {
    Expected<std::unique_ptr<Module>> M = readModule(Path, Context, Repair);
    if (!M)
      return M.takeError();
    const Triple &Target = (*M)->getTargetTriple();
    const Triple &Earlier = Merged->getTargetTriple();
    if (!Target.empty() && !Earlier.empty() &&
        Target.getArch() != Earlier.getArch())
      return createStringError(Path + ": built for " + Target.str() +
                               ", but earlier inputs are for " + Earlier.str());
    makeMergeable(**M, Earlier);
    for (GlobalValue &G : (*M)->global_values())
      if (G.hasLinkOnceLinkage())
        G.setLinkage(GlobalValue::getWeakLinkage(G.hasLinkOnceODRLinkage()));
    Lists.setAside(**M);
    if (Merger.linkInModule(std::move(*M)))
      return createStringError(Twine(Path) + ": " + Problem);
  }
  UsedLists::join(*Merged);
  return Merged;
}

World xlto::closeWorld(Module &M, function_ref<bool(StringRef)> IsVisible) {
  World Outside;
  // Code that can name nothing but `main` gets at objects only if the program
  // calls it, which the front ends see.
  Outside.ForeignCode.clear();
  Outside.MayFindForeignCode = true;
  for (const GlobalValue &G : M.global_values()) {
    if (G.isDeclaration() || G.hasLocalLinkage() || !IsVisible(G.getName()))
      continue;
    Outside.Visible[G.getName()] = {isMain(G.getName()) ? Cause::Entry
                                                        : Cause::Listed};
    if (!isMain(G.getName()) && Outside.ForeignCode.empty())
      Outside.ForeignCode = (G.getName() + " is visible").str();
    if (swift::isMangled(G.getName()) && Outside.UnknownSwiftCode.empty())
      Outside.UnknownSwiftCode = (G.getName() + " is visible").str();
  }

  StringSet<> Kept(from_range,
                   lto::LTO::getRuntimeLibcallSymbols(M.getTargetTriple()));
  forEachWord(M.getModuleInlineAsm(),
              [&](StringRef Word) { Kept.insert(Word); });
  internalizeModule(M, [&](const GlobalValue &G) {
    return Outside.sees(G) || Kept.contains(G.getName());
  });
  return Outside;
}
