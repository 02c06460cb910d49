// Merges Swift functions with equal bodies, of which witnesses and thunks have
// many. swiftc does so within a module, but leaves a stub for each address.
//
// Soundness: Swift has no way to compare methods, witnesses or closures. Two
// kinds of address do carry identity: a getter's, in a key path, and that of a
// C function. So a function may lose its address only if every reference to it
// is a call, a Swift function value, or a field of a table that is known here.

#include "passes/FoldFunctions.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/IPO/MergeFunctions.h"

using namespace llvm;
using namespace xlto;

static bool isOnlyCalledThrough(const GlobalValue &Table) {
  // Value witnesses, witnesses, metadata and its patterns, descriptors, and
  // async function pointers.
  static constexpr StringLiteral Suffixes[] = {"WV", "WP", "Wp", "Mf", "MP",
                                               "Mn", "Mp", "Mc", "Tu"};
  return swift::isContextMetadata(Table) ||
         any_of(Suffixes, [&](StringRef Suffix) {
           return swift::hasSuffix(Table, Suffix);
         });
}

static bool hasIdentity(const Constant &Reference, bool IsSwiftValue) {
  return any_of(Reference.uses(), [&](const Use &Operand) {
    const User *By = Operand.getUser();
    if (const auto *Call = dyn_cast<CallBase>(By);
        Call && Call->isCallee(&Operand))
      return false;
    if (isa<Instruction>(By))
      return !IsSwiftValue;
    if (const auto *G = dyn_cast<GlobalValue>(By))
      return !isa<GlobalVariable>(G) || !isOnlyCalledThrough(*G);
    return hasIdentity(*cast<Constant>(By), IsSwiftValue);
  });
}

void xlto::foldFunctions(Module &M, const World &Outside, Rewrites &Log) {
  std::vector<Function *> Foldable;
  for (Function &F : M) {
    if (F.isDeclaration() || !F.hasLocalLinkage() || F.hasOptNone())
      continue;
    F.removeDeadConstantUsers();
    bool IsSwiftValue = swift::isSwiftConvention(F.getCallingConv());
    bool IsSwift = IsSwiftValue || swift::isMangled(F.getName());
    bool KeepsAddress =
        IsSwift ? !Outside.HasSwiftRules || hasIdentity(F, IsSwiftValue)
                : !F.hasGlobalUnnamedAddr() && F.hasAddressTaken();
    if (KeepsAddress || Outside.sees(F) ||
        !Log.allow("let fold " + F.getName()))
      continue;
    // This also lets lld's --icf=safe fold what differs only until code is
    // made.
    F.setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    Foldable.push_back(&F);
  }
  MergeFunctionsPass::runOnFunctions(Foldable);
}
