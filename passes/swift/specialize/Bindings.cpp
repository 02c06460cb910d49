#include "passes/swift/specialize/Bindings.h"
#include "abi/swift/Async.h"
#include "abi/swift/Symbols.h"
#include "passes/common/Copyable.h"
#include "passes/swift/async/DirectForm.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

bool xlto::hasTypes(const Bindings &Bound) {
  return any_of(Bound, [](const Known &Fact) {
    return Fact && Fact.Is != Known::Global;
  });
}

bool Binder::isOfGenericClass(const ConcreteType *Class) {
  for (; Class; Class = Values.model().superclassOf(*Class))
    if (!Class->Arguments.empty())
      return Values.model().data().isInProgram(Class->Decl->Descriptor);
  return false;
}

bool Binder::isWorthBinding(const Known &Fact, const Function &Callee) {
  if (Fact.Is == Known::Object)
    return isOfGenericClass(Fact.Type);
  // swiftc merges functions that differ in their types, and passes what it
  // takes to make those.
  if (GlobalValue *G = Fact.At.start())
    return G->getParent() == Callee.getParent() && isSwiftCode(Callee) &&
           (isa<Function>(G) ||
            (async::maySuspend(Callee) && readAsyncRecord(G)) ||
            hasSuffix(*G, suffix::NameCache) ||
            hasSuffix(*G, suffix::TableCache) ||
            hasSuffix(*G, suffix::ConformanceDescriptor));
  return Fact.Is == Known::Metadata || Fact.Is == Known::Table ||
         Fact.Is == Known::Context;
}

Bindings Binder::of(CallInst &Call) {
  Function &Callee = *Call.getCalledFunction();
  Bindings Bound(Call.arg_size());
  if (Callee.isDeclaration() ? !isMangled(Callee.getName()) : Callee.isVarArg())
    return Bound;
  for (auto [Index, Fact] : enumerate(Bound)) {
    Value *Argument = Call.getArgOperand(Index);
    if (!Argument->getType()->isPointerTy() ||
        (!Callee.isDeclaration() && Callee.getArg(Index)->use_empty()) ||
        isAssumed(Callee, Index))
      continue;
    Fact = Values.evaluate(Argument);
    if (!Fact && Index)
      Fact = Values.evaluateContext(Call.getArgOperand(Index - 1), Argument);
    if (!isWorthBinding(Fact, Callee))
      Fact = {};
  }
  return Bound;
}

void Binder::assume(Argument &Parameter, const Known &Fact) {
  Values.assume(Parameter, Fact);
  Assumed.insert({Parameter.getParent(), Parameter.getArgNo()});
}
