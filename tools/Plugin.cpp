// libxlto.so: xlto's passes inside `opt`, or inside the full LTO of stock lld.
//
// Soundness: a pass sees one module and nothing else of the link. So unless the
// user lists what the outside can see, it sees every symbol that is not
// private, and may hold any code: code that subclasses, conforms, and looks
// types up.

#include "driver/Optimizer.h"
#include "driver/VisibleSymbols.h"
#include "passes/repair/Repairs.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace xlto;

static void diagnose(Module &M, DiagnosticSeverity Severity,
                     const Twine &Message) {
  M.getContext().diagnose(DiagnosticInfoGeneric("xlto: " + Message, Severity));
}

/// lld parses LLVM's options before it loads a plugin, so a plugin's own come
/// from the environment.
static Expected<VisibleSymbols> readOptions(Options &Opts) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  std::vector<std::string> Globs;
  std::vector<std::string> Lists;
  SmallVector<const char *> Rest;
  for (const char *Word : optionsInEnvironment(Saver)) {
    if (StringRef Value = Word; Value.consume_front("--xlto-visible="))
      for (StringRef Glob : split(Value, ','))
        Globs.emplace_back(Glob);
    else if (Value.consume_front("--xlto-visible-list="))
      Lists.emplace_back(Value);
    else
      Rest.push_back(Word);
  }
  if (Error Failure = Opts.take(Rest))
    return Failure;
  if (!Rest.empty())
    return createStringError("unknown option '" + Twine(Rest.front()) + "'");
  if (!Opts.Reports.empty())
    return createStringError("--xlto-report measures the linked program, which "
                             "only ld.xlto can do");
  return VisibleSymbols::read(Globs, Lists);
}

namespace {

/// What the passes at the two ends of a pipeline share.
class Steps {
public:
  void start(Module &M) {
    if (Error Failure = optimize(M)) {
      Xlto.reset();
      diagnose(M, DS_Error, toString(std::move(Failure)));
    }
    repairForOptimization(M);
  }

  void sweep(Module &M) {
    if (Xlto)
      Xlto->sweep(M);
    repairForCodeGeneration(M);
    finish(M);
  }

  void finish(Module &) {
    if (Xlto)
      Xlto->finish();
    Xlto.reset();
  }

private:
  Error optimize(Module &M) {
    Opts = {};
    Expected<VisibleSymbols> Visible = readOptions(Opts);
    if (!Visible)
      return createStringError("XLTO_OPTIONS: " +
                               toString(Visible.takeError()));
    if (Error Failure = repairSwiftBitcode(M))
      return Failure;
    dropInvariantGroups(M);
    Xlto.emplace(Opts,
                 [&M](const Twine &Text) { diagnose(M, DS_Warning, Text); });
    World Outside = Visible->worldOf(M, Xlto->names());
    if (!Visible->isListed()) {
      Outside.UnknownSwiftCode = "the rest of the link is not known";
      Outside.ForeignCode = Outside.UnknownSwiftCode;
      Outside.WalksSections = Outside.UnknownSwiftCode;
    } else if (Outside.Visible.empty()) {
      return createStringError("no definition is listed as visible, so the "
                               "program would have no entry point");
    }
    return Xlto->run(M, std::move(Outside));
  }

  Options Opts;
  std::optional<Optimizer> Xlto;
};

struct XltoPass : PassInfoMixin<XltoPass> {
  std::shared_ptr<Steps> Shared;
  void (Steps::*Step)(Module &);

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    std::invoke(Step, Shared, M);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

} // namespace

static void registerPasses(PassBuilder &Builder) {
  auto Shared = std::make_shared<Steps>();
  Builder.registerPipelineParsingCallback(
      [=](StringRef Name, ModulePassManager &Passes,
          ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "xlto")
          return false;
        Passes.addPass(XltoPass{{}, Shared, &Steps::start});
        Passes.addPass(XltoPass{{}, Shared, &Steps::finish});
        return true;
      });
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(XltoPass{{}, Shared, &Steps::start});
      });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(XltoPass{{}, Shared, &Steps::sweep});
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "xlto", XLTO_VERSION, registerPasses};
}
