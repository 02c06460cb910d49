#include "passes/Pipeline.h"
#include "passes/Callbacks.h"
#include "passes/ColdCode.h"
#include "passes/DirectCalls.h"
#include "passes/FoldFunctions.h"
#include "passes/InlinedCode.h"
#include "passes/MetadataCaches.h"
#include "passes/Passes.h"
#include "passes/ReferenceCounts.h"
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

Error xlto::runPasses(Module &M, const World &Outside, const Options &Opts,
                      Rewrites &Log,
                      const std::function<void(const Twine &)> &Warn,
                      GraphObserver Observe) {
  if (Outside.StripsDebugInfo)
    StripDebugInfo(M);
  Lifter Lift(M, Outside);
  ModuleAnalysisManager Analyses =
      makeAnalyses(Lift, Outside, /*WithTables=*/true);
  if (Outside.HasSwiftRules) {
    ModuleAnalysisManager OfSwift =
        makeAnalyses(Lift, Outside, /*WithTables=*/false);
    swift::StandardLibrary Library(Outside.SwiftCore, M, Warn);
    rewritingPasses(Opts, Library, Log).run(M, OfSwift);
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
  removingPasses(Opts.Passes, Log).run(M, Analyses);
  if (Opts.Passes.ColdCode)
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
    if (Opts.Passes.ColdCode)
      shrinkCallers(M, Log);
    return;
  }
  Log.takeChanged();
  // Whatever is wrong with the library has been reported already.
  swift::StandardLibrary Library(Outside.SwiftCore, M, [](const Twine &) {});
  if (Opts.Passes.Specialize)
    ExclusivityPass(Log, Library).run(M, Analyses);
  removingPasses(Opts.Passes, Log).run(M, Analyses);
  if (Opts.Passes.Specialize) {
    finishInlinedCode(M, Log);
    cacheMetadata(M, Library, Log);
  }
  if (Opts.Passes.DeadFunctions)
    foldFunctions(M, Outside, Log);
}
