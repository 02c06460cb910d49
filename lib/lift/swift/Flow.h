// Which class or protocol each value of the program belongs to.

#ifndef XLTO_LIFT_SWIFT_FLOW_H
#define XLTO_LIFT_SWIFT_FLOW_H

#include "lift/Lift.h"
#include "lift/swift/Origins.h"

namespace xlto::swift {

class Flow {
public:
  /// Follows values through the code that `Earlier` takes to be live.
  Flow(llvm::Module &M, const Program &P, const Assumptions &Earlier);

  Shapes of(llvm::Value *V) const { return element(V, 0); }

private:
  friend class FlowSolver;

  /// A value, or one element of it if it is a struct or a vector. A function
  /// stands for its result.
  using Cell = std::pair<const llvm::Value *, unsigned>;

  Shapes element(llvm::Value *V, unsigned Index) const;
  Shapes ofConstant(llvm::Constant *C) const;

  const llvm::DataLayout &DL;
  mutable Origins Known;
  llvm::DenseSet<const llvm::Function *> Followed;
  llvm::DenseMap<Cell, Shapes> Cells;
};

} // namespace xlto::swift

#endif
