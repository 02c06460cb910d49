// Bounds a recursion through descriptors, which may lead to ever more types.

#ifndef XLTO_ABI_SWIFT_MODEL_DESCENT_H
#define XLTO_ABI_SWIFT_MODEL_DESCENT_H

#include "llvm/Support/SaveAndRestore.h"

namespace xlto::swift {

class Descent {
public:
  /// The steps that one outermost question may take. A limit on depth alone
  /// would leave time exponential in it.
  static constexpr unsigned MaxSteps = 10000;

  explicit Descent(unsigned MaxDepth) : MaxDepth(MaxDepth) {}

  bool isExhausted() const {
    return Depth == MaxDepth || (Depth && Steps == MaxSteps);
  }

  /// Goes one level down, for as long as the result lasts.
  [[nodiscard]] llvm::SaveAndRestore<unsigned> step() {
    assert(!isExhausted());
    Steps = Depth ? Steps + 1 : 1;
    return {Depth, Depth + 1};
  }

private:
  unsigned MaxDepth;
  unsigned Depth = 0;
  unsigned Steps = 0;
};

} // namespace xlto::swift

#endif
