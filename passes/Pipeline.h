// The order of xlto's passes.

#ifndef XLTO_PASSES_PIPELINE_H
#define XLTO_PASSES_PIPELINE_H

#include "lift/Lift.h"
#include "passes/common/Rewrites.h"

namespace xlto {

struct PassSelection {
  bool Devirtualize = true;
  bool Specialize = true;
  bool DeadTables = true;
  bool DeadFunctions = true;
  bool ColdCode = true;

  bool any() const {
    return Devirtualize || Specialize || DeadTables || DeadFunctions ||
           ColdCode;
  }
  bool removesAll() const { return DeadTables && DeadFunctions; }
  static PassSelection none() { return {false, false, false, false, false}; }
};

struct PassSettings {
  PassSelection Chosen;
  /// The percentage by which specialization may grow the program.
  double Growth = 1.5;
  /// Whether the module is verified after each pass.
  bool Verifies = false;
};

using Warner = std::function<void(const llvm::Twine &)>;

/// Is shown the graph that decides what goes, with the dead still in it.
using GraphObserver = llvm::function_ref<llvm::Error(const Solution &)>;

/// Rewrites `M` and removes what is dead, before LLVM optimizes it. `Observe`
/// may be null.
llvm::Error runPasses(llvm::Module &M, World &Outside,
                      const PassSettings &Settings, Rewrites &Log,
                      const Warner &Warn, GraphObserver Observe);

/// Removes what LLVM's own optimizations have left dead.
void runLatePasses(llvm::Module &M, const World &Outside,
                   const PassSettings &Settings, Rewrites &Log);

/// Ends the process, and names the pass, if it has left `M` invalid.
void verifyAfter(llvm::StringRef Pass, const llvm::Module &M);

} // namespace xlto

#endif
