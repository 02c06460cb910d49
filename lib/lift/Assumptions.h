// What one solution rules out, for the next round of lifting to build on.

#ifndef XLTO_LIFT_ASSUMPTIONS_H
#define XLTO_LIFT_ASSUMPTIONS_H

#include "abi/swift/Program.h"
#include "image/References.h"
#include "world/World.h"
#include <variant>

namespace xlto {

class Solution;

/// Outlasts changes to the module. Of a new global, nothing is assumed.
class Assumptions {
public:
  /// Rules out nothing.
  Assumptions(const llvm::Module &M, const World &Outside);
  Assumptions(const llvm::Module &M, const World &Outside,
              const swift::Program &Swift, const Solution &From);

  bool isLive(const llvm::GlobalValue &G) const { return !Dead.count(&G); }
  /// Whether code outside the bitcode can get at `G` by its name.
  bool isExposed(const llvm::GlobalValue &G) const {
    return Outside.exposes(G, LooksUpSymbols);
  }
  bool isCalled(const swift::MethodSlot &Slot) const;

  /// Whether `Later` rules out all that this does.
  bool areProvedBy(const Assumptions &Later) const;

  size_t numLiveFunctions() const { return NumLiveFunctions; }

private:
  const World &Outside;
  StableMap<std::monostate> Dead;
  /// In each table, the offsets of the slots that are never called.
  StableMap<llvm::SmallDenseSet<int64_t>> IdleSlots;
  bool LooksUpSymbols;
  size_t NumLiveFunctions = 0;
};

} // namespace xlto

#endif
