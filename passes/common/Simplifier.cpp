#include "passes/common/Simplifier.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace xlto;

struct Simplifier::Pipelines {
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  FunctionPassManager Propagate;
  FunctionPassManager Tidy;
  FunctionPassManager Reoptimize;
  FunctionPassManager HoistChecks;

  /// No analysis is kept, since xlto changes functions behind LLVM's back.
  void run(FunctionPassManager &Pipeline, Function &F) {
    Pipeline.run(F, Functions);
    Functions.clear(F, F.getName());
  }
};

Simplifier::Simplifier() : Passes(std::make_unique<Pipelines>()) {
  PassBuilder &Builder = Passes->Builder;
  Builder.registerModuleAnalyses(Passes->Modules);
  Builder.registerCGSCCAnalyses(Passes->Components);
  Builder.registerFunctionAnalyses(Passes->Functions);
  Builder.registerLoopAnalyses(Passes->Loops);
  Builder.crossRegisterProxies(Passes->Loops, Passes->Functions,
                               Passes->Components, Passes->Modules);
  cantFail(Builder.parsePassPipeline(
      Passes->Propagate, "lower-expect,sroa,early-cse,simplifycfg"));
  cantFail(Builder.parsePassPipeline(
      Passes->Tidy, "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
                    "jump-threading,adce,simplifycfg"));
  cantFail(Builder.parsePassPipeline(
      Passes->Reoptimize,
      "sroa,early-cse<memssa>,jump-threading,loop-mssa(loop-rotate,licm),gvn,"
      "constraint-elimination,dse,"
      "instcombine<no-verify-fixpoint>,simplifycfg"));
  // Peeling shows that each array's count can be read before the loop.
  cantFail(Builder.parsePassPipeline(
      Passes->HoistChecks,
      "loop-mssa(loop-rotate,indvars,simple-loop-unswitch,licm),simplifycfg,"
      "loop(loop-unroll-full),gvn,simplifycfg,"
      "loop-mssa(indvars,simple-loop-unswitch),"
      "instcombine<no-verify-fixpoint>,simplifycfg"));
}

Simplifier::~Simplifier() = default;

void Simplifier::propagate(Function &F) { Passes->run(Passes->Propagate, F); }
void Simplifier::tidy(Function &F) { Passes->run(Passes->Tidy, F); }
void Simplifier::reoptimize(Function &F) { Passes->run(Passes->Reoptimize, F); }
void Simplifier::hoistChecks(Function &F) {
  Passes->run(Passes->HoistChecks, F);
}
