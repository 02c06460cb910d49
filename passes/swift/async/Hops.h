// Drops the hops to the executor that is current already.

#ifndef XLTO_PASSES_SWIFT_ASYNC_HOPS_H
#define XLTO_PASSES_SWIFT_ASYNC_HOPS_H

#include "lift/Lift.h"
#include "passes/common/Rewrites.h"
#include "passes/swift/async/DirectForm.h"
#include "llvm/ADT/MapVector.h"

namespace xlto::async {

/// Whether a task may prefer an executor, or the global one may be replaced.
/// Then no hop is known to do nothing.
bool mayChooseExecutors(const llvm::Module &M, const Solution &Solved);

/// Where a function in its direct form is known to run.
class Executors {
public:
  Executors(llvm::Function &F, const Markers &Marks);

  bool isGlobalAt(llvm::Instruction &Suspension) const {
    return Before.lookup(&Suspension) == Global;
  }

  /// Returns whether there was any such hop.
  bool dropIdleHops(Rewrites &Log);
  /// Skips a hop to the global executor on those paths that are there already.
  /// Returns whether there was any. This analysis is then out of date.
  bool guardHops(Rewrites &Log) const;
  /// Tells the callers of the function, if it returns on the global executor.
  void publish() const;

  /// Promises that every call of `F` is made on the global executor.
  static void assumeGlobalOnEntry(llvm::Function &F);

private:
  /// An executor is named by its first word. Null is an unknown one.
  llvm::Value *after(const llvm::Instruction &Suspension) const;

  llvm::Function &F;
  const Markers &Marks;
  llvm::Value *Global;
  /// For each suspension and return.
  llvm::MapVector<llvm::Instruction *, llvm::Value *> Before;
};

} // namespace xlto::async

#endif
