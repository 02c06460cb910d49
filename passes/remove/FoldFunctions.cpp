// Merges Swift functions with equal bodies, of which witnesses and thunks have
// many. swiftc does so within a module, but leaves a stub for each address.
// Functions of other languages are merged only if `--icf` asks for that.
//
// Soundness: Swift has no way to compare methods or witnesses, and reading a
// vtable by hand turns this off. Other addresses carry identity: a getter's in
// a key path, that of a C function, and that of a closure, which can be cast to
// a number. So a function may lose its address only if every reference to it is
// a call, the continuation of a coroutine, or a field of a table that is known
// here. With `--icf`, so may a closure that its context tells from any other.

#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "passes/remove/Passes.h"
#include "query/Identity.h"
#include "llvm/Transforms/IPO/MergeFunctions.h"

using namespace llvm;
using namespace xlto;

/// Types of one layout now have equal tables, and the runtime shares such too.
static void foldValueWitnesses(Module &M, Rewrites &Log) {
  DenseMap<const Constant *, GlobalVariable *> First;
  for (GlobalVariable &G : make_early_inc_range(M.globals())) {
    if (!G.hasLocalLinkage() || !G.isConstant() || G.hasSection() ||
        !swift::hasSuffix(G, swift::suffix::ValueWitnesses))
      continue;
    GlobalVariable *Equal =
        First.try_emplace(G.getInitializer(), &G).first->second;
    if (Equal == &G || !Log.allow("fold " + G.getName()))
      continue;
    G.replaceAllUsesWith(Equal);
    G.eraseFromParent();
  }
}

void xlto::foldFunctions(Module &M, const World &Outside, Rewrites &Log) {
  if (Outside.Folds == Folding::Refused)
    return;
  std::vector<Function *> Foldable;
  for (Function &F : M) {
    if (F.isDeclaration() || !F.hasLocalLinkage() || F.hasOptNone())
      continue;
    F.removeDeadConstantUsers();
    bool IsSwift = swift::isSwiftConvention(F.getCallingConv()) ||
                   swift::isMangled(F.getName()) ||
                   swift::isHelper(F.getName());
    bool MayFold =
        IsSwift
            ? Outside.allowsSwiftRewrites() && !hasIdentity(F, Outside.Folds)
            : Outside.Folds == Folding::Asked &&
                  Outside.PatchedTables.empty() &&
                  (F.hasGlobalUnnamedAddr() || !F.hasAddressTaken());
    if (!MayFold || Outside.sees(F) || !Log.allow("let fold " + F.getName()))
      continue;
    // This also lets lld's --icf=safe fold what differs only until code is
    // made.
    F.setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    Foldable.push_back(&F);
  }
  MergeFunctionsPass::runOnFunctions(Foldable);
  if (Outside.allowsSwiftRewrites())
    foldValueWitnesses(M, Log);
}
