// What a call passes that its callee could be specialized for.

#ifndef XLTO_PASSES_SWIFT_SPECIALIZE_BINDINGS_H
#define XLTO_PASSES_SWIFT_SPECIALIZE_BINDINGS_H

#include "abi/swift/model/Evaluator.h"

namespace xlto {

/// What is known of each parameter.
using Bindings = std::vector<swift::Known>;

/// Whether there is more in them than closures and other plain constants.
bool hasTypes(const Bindings &Bound);

class Binder {
public:
  explicit Binder(swift::Evaluator &Values) : Values(Values) {}

  /// Leaves out what the callee ignores or knows already.
  Bindings of(llvm::CallInst &Call);

  /// Records a fact about a parameter of a copy.
  void assume(llvm::Argument &Parameter, const swift::Known &Fact);
  bool isAssumed(const llvm::Function &Copy, unsigned Index) const {
    return Assumed.contains({&Copy, Index});
  }

private:
  bool isOfGenericClass(const swift::ConcreteType *Class);
  bool isWorthBinding(const swift::Known &Fact, const llvm::Function &Callee);

  swift::Evaluator &Values;
  llvm::DenseSet<std::pair<const llvm::Function *, unsigned>> Assumed;
};

} // namespace xlto

#endif
