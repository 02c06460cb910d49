// Estimates how often code runs, from its profile or else from its shape.

#ifndef XLTO_QUERY_HEAT_H
#define XLTO_QUERY_HEAT_H

#include "lift/Lift.h"

namespace xlto {

bool hasLoop(const llvm::Function &F);

/// Those that run only for a failure, or while an exception unwinds.
llvm::DenseSet<const llvm::Function *> findRareFunctions(llvm::Module &M);

/// Whether `F` makes a call on every path, and in every loop.
bool alwaysCalls(const llvm::Function &F);

/// How often each block runs for one call of its function.
class BlockHeat {
public:
  explicit BlockHeat(llvm::Function &F);

  double of(const llvm::BasicBlock &Block) const {
    return Relative.lookup(&Block);
  }

private:
  llvm::DenseMap<const llvm::BasicBlock *, double> Relative;
};

class Heat {
public:
  /// Code that runs this often is worth some size.
  static constexpr double Hot = 4;
  /// Estimates grow no further, so that a branch marked unlikely stays cold.
  static constexpr double Max = 1000;

  Heat(llvm::Module &M, const Solution &Solved);

  /// How often `F` is called.
  double of(const llvm::Function &F) const { return Calls.lookup_or(&F, 1); }

  /// Whether `F` has a loop, or calls a function that does.
  bool loops(const llvm::Function &F);

private:
  llvm::DenseMap<const llvm::Function *, double> Calls;
  llvm::DenseMap<const llvm::Function *, bool> Loops;
};

} // namespace xlto

#endif
