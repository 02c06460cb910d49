#include "passes/Pipeline.h"
#include "lift/Evidence.h"
#include "passes/common/Stack.h"
#include "passes/remove/Passes.h"
#include "passes/swift/Passes.h"
#include "passes/tables/Passes.h"
#include "query/Calls.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;
using namespace xlto;

void xlto::verifyAfter(StringRef Pass, const Module &M) {
  TimeTraceScope Timer("xlto verify", Pass);
  if (verifyModule(M, &errs()))
    reportFatalInternalError("the module is invalid after the pass " + Pass);
}

namespace {

/// Runs passes, and solves the module when one asks for facts that are stale.
struct Runner {
  Module &M;
  const PassSettings &Settings;
  Rewrites &Log;
  Lifter Lift;
  bool WithTables = true;
  std::optional<WholeProgram> Known;

  const WholeProgram &facts() {
    return Known ? *Known : Known.emplace(Lift.solve(WithTables));
  }

  /// Returns whether the pass made a rewrite.
  bool run(StringRef Name, function_ref<void()> Pass) const {
    PrettyStackTraceFormat Note("Running xlto's pass %s", Name.str().c_str());
    uint64_t Before = Log.made();
    Pass();
    if (Settings.Verifies)
      verifyAfter(Name, M);
    return Log.made() != Before;
  }

  void removeWhatIsDead() {
    if (Settings.Chosen.DeadTables)
      run("dead-tables", [&] {
        cutSwiftTables(M, facts(), Log);
        cutDeadSlots(M, facts().Solved, Log);
        unpin(M, facts(), Log, Globals::Data);
      });
    if (Settings.Chosen.DeadFunctions)
      run("dead-functions",
          [&] { unpin(M, facts(), Log, Globals::Functions); });
    Known.reset();
    ModuleAnalysisManager None;
    if (Settings.Chosen.DeadTables || Settings.Chosen.DeadFunctions)
      run("GlobalDCE", [&] { GlobalDCEPass().run(M, None); });
  }
};

} // namespace

static void rewriteSwift(Runner &R, swift::StandardLibrary &Library) {
  Module &M = R.M;
  Rewrites &Log = R.Log;
  if (R.Settings.Chosen.Devirtualize) {
    R.run("existentials",
          [&] { simplifyExistentials(M, R.facts(), Library, Log); });
    if (R.run("devirtualize",
              [&] { devirtualize(M, R.facts(), Library, Log); }))
      R.Known.reset();
  }
  if (R.Settings.Chosen.Specialize)
    R.run("specialize",
          [&] { specialize(M, R.facts(), Library, Log, R.Settings.Growth); });
}

Error xlto::runPasses(Module &M, World &Outside, const PassSettings &Settings,
                      Rewrites &Log, const Warner &Warn,
                      GraphObserver Observe) {
  if (Outside.StripsDebugInfo)
    StripDebugInfo(M);
  PassSelection Chosen = Settings.Chosen;
  // Swift's own rewrites have no use for the other tables.
  Runner R{M, Settings, Log, {M, Outside}, !Outside.HasSwiftRules};
  if (Chosen.any() || Observe)
    while (noteEvidence(M, R.facts(), Outside))
      R.Known.reset();
  if (R.Known && Outside.HasSwiftRules)
    Outside.LooksUpSymbols = R.Known->Solved.looksUpSymbols();

  StackGuard Stack(M);
  swift::StandardLibrary Library(Outside.SwiftCore, M, Warn);
  if (Outside.allowsSwiftRewrites())
    rewriteSwift(R, Library);
  if (!std::exchange(R.WithTables, true))
    R.Known.reset();
  if (Outside.allowsSwiftRewrites() && Chosen.Specialize) {
    R.run("exclusivity",
          [&] { removeExclusivityChecks(M, R.facts(), Library, Log); });
    R.run("counting", [&] { declareCountingEffects(M, Log); });
    keepAccessorsApart(M);
  }
  if (Chosen.Devirtualize)
    R.run("direct-calls", [&] {
      if (!makeCallsDirect(M, R.facts(), Log))
        R.Known.reset();
    });
  if (Chosen.Specialize)
    R.run("callbacks", [&] {
      specializeCallbacks(M, R.facts().Solved, Log, Settings.Growth);
    });

  if (Observe)
    if (Error Failure = Observe(R.Lift.solveInFull(*R.facts().Swift)))
      return Failure;
  if (Chosen.DeadTables)
    rememberReadSlots(R.facts().Solved, Outside);
  R.removeWhatIsDead();
  Stack.limitInlining();
  if (Chosen.ColdCode && Outside.PatchedTables.empty())
    R.run("cold-code", [&] { shrinkFailures(M, Log); });
  return Error::success();
}

void xlto::runLatePasses(Module &M, const World &Outside,
                         const PassSettings &Settings, Rewrites &Log) {
  PassSelection Chosen = Settings.Chosen;
  Runner R{M, Settings, Log, {M, Outside}};
  if (!Outside.HasSwiftRules)
    R.Lift.expectMostToLive();
  Log.takeChanged();
  // Whatever is wrong with the library has been reported already.
  swift::StandardLibrary Library(Outside.SwiftCore, M, [](const Twine &) {});
  bool Specializes = Chosen.Specialize && Outside.allowsSwiftRewrites();
  if (Specializes)
    R.run("exclusivity",
          [&] { removeExclusivityChecks(M, R.facts(), Library, Log); });
  bool MayBeHooked = Specializes && swift::mayHookRuntime(M, R.facts().Solved);
  R.removeWhatIsDead();
  if (Specializes) {
    R.run("inlined-code", [&] { finishInlinedCode(M, Log); });
    R.run("metadata-caches", [&] { cacheMetadata(M, Library, Log); });
    if (Target::of(M).isWide())
      R.run("fast-paths", [&] { takeFastPaths(M, Outside, MayBeHooked, Log); });
  }
  bool ShrinksSwift = Chosen.ColdCode && Outside.allowsSwiftRewrites();
  if (ShrinksSwift)
    R.run("assignments", [&] { shareAssignments(M, Log); });
  if (Chosen.DeadFunctions)
    R.run("fold", [&] { foldFunctions(M, Outside, Log); });
  if (ShrinksSwift && Outside.Folds != Folding::Refused)
    R.run("merge", [&] { mergeSimilarFunctions(M, Log); });
  if (ShrinksSwift)
    R.run("cold-code", [&] {
      shrinkSwift(M, Log);
      dropLeafFrames(M, Log);
    });
  if (Chosen.ColdCode && !Outside.HasSwiftRules &&
      Outside.PatchedTables.empty())
    R.run("cold-code", [&] { shrinkCallers(M, Log); });
}
