// swiftc asks for most generic types by a mangled name, once each. A name says
// nothing of witness tables, so the runtime looks for each among the records
// of every library, which takes 200,000 instructions beside Foundation. xlto
// has found them already, and has a getter pass them to the type's accessor.
//
//   [Key: Int]()      "SDy3KeySiG" becomes Dictionary's accessor, called with
//                     Key, Int and the table of Key: Hashable
//
// Soundness: the model finds a table only where the runtime has one to choose
// from. The getter stands where the name did, and waits for complete metadata
// as that did.

#include "passes/swift/NamedTypes.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static bool needsSearch(const ConcreteType &Whole) {
  SmallSetVector<const ConcreteType *, 8> Types;
  Types.insert(&Whole);
  for (size_t At = 0; At < Types.size(); ++At) {
    if (!Types[At]->Tables.empty())
      return true;
    Types.insert_range(Types[At]->Arguments);
  }
  return false;
}

void xlto::spellOutNamedTypes(Function &F, Evaluator &Values,
                              Handles &Constants, Rewrites &Log) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || Call->isMustTailCall() ||
        Call->getCalledOperand()->getName() != symbol::InstantiateName)
      continue;
    const ConcreteType *Type = Values.evaluate(Call).metadata();
    if (!Type || !needsSearch(*Type) ||
        !Log.allow("spell out a type in " + F.getName()))
      continue;
    // A placeholder is asked for where it is used, so this use holds its place.
    Call->replaceAllUsesWith(IRBuilder(Call).CreateFreeze(Constants.of(*Type)));
    Call->eraseFromParent();
  }
}
