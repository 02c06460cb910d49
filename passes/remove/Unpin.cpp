// Nothing is erased here, so no live reference can be left dangling: what is
// dead merely stops being a root, and GlobalDCE does the rest. The only globals
// that run or are read without a reference are the runtime's records and the
// World's roots, and those that live stay pinned.

#include "abi/swift/Symbols.h"
#include "passes/remove/Passes.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;

void xlto::unpin(Module &M, const WholeProgram &Facts, Rewrites &Log,
                 Globals Chosen) {
  if (!Facts.Outside.HasSwiftRules)
    return;
  SmallVector<GlobalValue *> Used;
  collectUsedGlobalVariables(M, Used, /*CompilerUsed=*/false);
  collectUsedGlobalVariables(M, Used, /*CompilerUsed=*/true);
  DenseSet<const GlobalValue *> Pinned(from_range, Used);

  DenseSet<const Constant *> Released;
  for (GlobalValue &G : M.global_values()) {
    if (G.isDeclarationForLinker() ||
        G.getValueType()->isFunctionTy() != (Chosen == Globals::Functions) ||
        !swift::isPinnedByCompiler(G) || Facts.Outside.sees(G) ||
        (G.hasLocalLinkage() && !Pinned.contains(&G)))
      continue;
    bool IsLive = Facts.Solved.isLive(G);
    // What stays in the program keeps its place in the dynamic symbol table.
    if (IsLive && (swift::holdsRecords(swift::sectionOf(G)) ||
                   Facts.Outside.ExportedByDefault.contains(G.getName())))
      continue;
    if (!Log.allow((IsLive ? "internalize " : "remove ") + G.getName()))
      continue;
    assert(!Facts.Solved.isExposed(G) && "what can be found by name stays");
    Released.insert(&G);
    if (!G.hasLocalLinkage())
      G.setLinkage(GlobalValue::InternalLinkage);
  }
  if (!Released.empty())
    removeFromUsedLists(M, [&](Constant *C) { return Released.contains(C); });
}
