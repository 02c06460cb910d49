// swiftc pins every public function, as another binary might call it. The World
// knows which ones can really be seen.

#include "passes/Passes.h"
#include "passes/Unpin.h"

using namespace llvm;
using namespace xlto;

void DeadFunctionsPass::rewrite(Module &M, const WholeProgram &Facts,
                                Rewrites &Log) {
  if (Facts.Outside.HasSwiftRules)
    unpin(M, Facts, Log, [](const GlobalValue &G) {
      return G.getValueType()->isFunctionTy();
    });
}
