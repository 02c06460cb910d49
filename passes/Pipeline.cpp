#include "passes/Pipeline.h"
#include "lift/Evidence.h"
#include "passes/Callbacks.h"
#include "passes/ColdCode.h"
#include "passes/DirectCalls.h"
#include "passes/FoldFunctions.h"
#include "passes/InlinedCode.h"
#include "passes/MetadataCaches.h"
#include "passes/Passes.h"
#include "passes/ReferenceCounts.h"
#include "passes/Stack.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;
using namespace xlto;

static ModuleAnalysisManager makeAnalyses(Lifter &Lift, const World &Outside,
                                          bool WithTables) {
  ModuleAnalysisManager Analyses;
  Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  Analyses.registerPass(
      [&] { return WholeProgramAnalysis(Lift, Outside, WithTables); });
  return Analyses;
}

template <typename Pass>
static void runOne(Pass One, Module &M, ModuleAnalysisManager &Analyses) {
  Analyses.invalidate(M, One.run(M, Analyses));
}

/// Solves until the live code shows nothing that the World does not say.
static void gatherEvidence(Module &M, World &Outside,
                           ModuleAnalysisManager &Analyses) {
  while (true) {
    const WholeProgram &Facts = Analyses.getResult<WholeProgramAnalysis>(M);
    if (!noteEvidence(M, *Facts.Swift, Facts.Solved, Outside))
      return;
    Analyses.invalidate(M, PreservedAnalyses::none());
  }
}

static ModulePassManager rewritingPasses(const Options &Opts,
                                         swift::StandardLibrary &Library,
                                         Rewrites &Log) {
  PassSelection Chosen = Opts.Passes;
  ModulePassManager Passes;
  if (Chosen.Devirtualize) {
    Passes.addPass(ExistentialsPass(Log, Library));
    Passes.addPass(DevirtualizePass(Log, Library));
  }
  if (Chosen.Specialize)
    Passes.addPass(SpecializePass(Log, Library, Opts.Growth));
  return Passes;
}

static ModulePassManager removingPasses(PassSelection Chosen, Rewrites &Log) {
  ModulePassManager Passes;
  if (Chosen.DeadTables)
    Passes.addPass(DeadTablesPass(Log));
  if (Chosen.DeadFunctions)
    Passes.addPass(DeadFunctionsPass(Log));
  if (!Passes.isEmpty())
    Passes.addPass(GlobalDCEPass());
  return Passes;
}

Error xlto::runPasses(Module &M, World &Outside, const Options &Opts,
                      Rewrites &Log,
                      const std::function<void(const Twine &)> &Warn,
                      GraphObserver Observe) {
  if (Outside.StripsDebugInfo)
    StripDebugInfo(M);
  Lifter Lift(M, Outside);
  ModuleAnalysisManager Analyses =
      makeAnalyses(Lift, Outside, /*WithTables=*/true);
  ModuleAnalysisManager OfSwift =
      makeAnalyses(Lift, Outside, /*WithTables=*/false);
  if (Opts.Passes.any() || Observe)
    gatherEvidence(M, Outside, Outside.HasSwiftRules ? OfSwift : Analyses);
  StackGuard Stack(M);
  if (Outside.HasSwiftRules && Outside.PatchedSwift.empty()) {
    swift::StandardLibrary Library(Outside.SwiftCore, M, Warn);
    rewritingPasses(Opts, Library, Log).run(M, OfSwift);
    OfSwift.clear();
    if (Opts.Passes.Specialize) {
      runOne(ExclusivityPass(Log, Library), M, Analyses);
      declareCountingEffects(M, Log);
      keepAccessorsApart(M);
    }
  }
  if (Opts.Passes.Devirtualize)
    runOne(DirectCallsPass(Log), M, Analyses);
  if (Opts.Passes.Specialize)
    runOne(CallbacksPass(Log, Opts.Growth), M, Analyses);
  if (Observe)
    if (Error Failure = Observe(Lift.solveInFull(
            *Analyses.getResult<WholeProgramAnalysis>(M).Swift)))
      return Failure;
  if (Opts.Passes.DeadTables)
    rememberReadSlots(Analyses.getResult<WholeProgramAnalysis>(M).Solved,
                      Outside);
  removingPasses(Opts.Passes, Log).run(M, Analyses);
  Stack.limitInlining();
  if (Opts.Passes.ColdCode && Outside.PatchedTables.empty())
    shrinkFailures(M, Log);
  return Error::success();
}

void xlto::runLatePasses(Module &M, const World &Outside, const Options &Opts,
                         Rewrites &Log) {
  Lifter Lift(M, Outside);
  ModuleAnalysisManager Analyses =
      makeAnalyses(Lift, Outside, /*WithTables=*/true);
  if (!Outside.HasSwiftRules) {
    Lift.expectMostToLive();
    removingPasses(Opts.Passes, Log).run(M, Analyses);
    if (Opts.Passes.DeadFunctions)
      foldFunctions(M, Outside, Log);
    if (Opts.Passes.ColdCode && Outside.PatchedTables.empty())
      shrinkCallers(M, Log);
    return;
  }
  Log.takeChanged();
  // Whatever is wrong with the library has been reported already.
  swift::StandardLibrary Library(Outside.SwiftCore, M, [](const Twine &) {});
  bool Specializes = Opts.Passes.Specialize && Outside.PatchedSwift.empty();
  if (Specializes)
    ExclusivityPass(Log, Library).run(M, Analyses);
  removingPasses(Opts.Passes, Log).run(M, Analyses);
  if (Specializes) {
    finishInlinedCode(M, Log);
    cacheMetadata(M, Library, Log);
  }
  if (Opts.Passes.DeadFunctions)
    foldFunctions(M, Outside, Log);
}
