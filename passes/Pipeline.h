// The order of xlto's passes.

#ifndef XLTO_PASSES_PIPELINE_H
#define XLTO_PASSES_PIPELINE_H

#include "lift/Lift.h"
#include "passes/Options.h"
#include "passes/Rewrites.h"

namespace xlto {

/// Is shown the graph that decides what goes, with the dead still in it.
using GraphObserver = llvm::function_ref<llvm::Error(const Solution &)>;

/// Rewrites `M` and removes what is dead, before LLVM optimizes it. `Observe`
/// may be null.
llvm::Error runPasses(llvm::Module &M, World &Outside, const Options &Opts,
                      Rewrites &Log,
                      const std::function<void(const llvm::Twine &)> &Warn,
                      GraphObserver Observe);

/// Removes what LLVM's own optimizations have left dead.
void runLatePasses(llvm::Module &M, const World &Outside, const Options &Opts,
                   Rewrites &Log);

} // namespace xlto

#endif
