#include "query/Identity.h"
#include "abi/rust/Vtables.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;
using namespace xlto;

/// Whether code can hold the address without the program's telling it apart.
static bool isAnonymous(const Function &F, Folding Folds) {
  return swift::isAsync(F) || swift::isContinuation(F) ||
         (Folds == Folding::Asked && swift::isForwarder(F));
}

static bool isToldApart(const Constant &Reference, bool IsAnonymous) {
  return any_of(Reference.uses(), [&](const Use &Operand) {
    const User *By = Operand.getUser();
    if (const auto *Call = dyn_cast<CallBase>(By);
        Call && Call->isCallee(&Operand))
      return false;
    if (isa<Instruction>(By))
      return !IsAnonymous;
    if (const auto *G = dyn_cast<GlobalValue>(By))
      return !isa<GlobalVariable>(G) || !swift::isOnlyCalledThrough(*G);
    return isToldApart(*cast<Constant>(By), IsAnonymous);
  });
}

bool xlto::hasIdentity(const Function &F, Folding Folds) {
  return isToldApart(F, isAnonymous(F, Folds));
}

bool xlto::showsAddress(const Constant &Reference) {
  return any_of(Reference.uses(), [](const Use &Operand) {
    User *By = Operand.getUser();
    if (auto *Table = dyn_cast<GlobalVariable>(By))
      return !Table->getName().starts_with("_ZT") && !rust::readVtable(*Table);
    if (auto *Call = dyn_cast<CallBase>(By))
      return !Call->isCallee(&Operand);
    return !isa<Constant>(By) || showsAddress(*cast<Constant>(By));
  });
}
