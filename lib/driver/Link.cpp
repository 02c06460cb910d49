// The whole link. lld resolves the command line, xlto surveys the World and has
// LTO merge the bitcode, the optimizer rewrites it, and lld takes it back for
// LLVM's own optimizations and code generation.

#include "driver/Link.h"
#include "image/References.h"
#include "abi/swift/Dialect.h"
#include "abi/swift/Symbols.h"
#include "abi/swift/model/StandardLibrary.h"
#include "link/Collection.h"
#include "link/NativeLink.h"
#include "link/Reproducer.h"
#include "link/RustLibraries.h"
#include "link/Survey.h"
#include "link/ThinModules.h"
#include "lld/Common/ErrorHandler.h"
#include "world/Trust.h"
#include "parts/Parts.h"
#include "driver/Optimizer.h"
#include "passes/repair/Repairs.h"
#include "report/Formats.h"
#include "driver/LinkOutput.h"
#include "driver/WatchedLink.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;

static_assert(Options::MaxParts < SpareTasks, "the shared part needs one too");

static Error checkSwiftInput(const lto::InputFile &File) {
  if (none_of(File.symbols(), [](const lto::InputFile::Symbol &Symbol) {
        return swift::isMangled(Symbol.getName());
      }))
    return Error::success();
  Expected<std::vector<BitcodeModule>> Parts =
      getBitcodeModuleList(File.getFileBuffer());
  if (!Parts)
    return Parts.takeError();
  if (!swift::mayHaveForeignConvention(Parts->front()))
    return Error::success();
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = Parts->front().getLazyModule(
      Context, /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/false);
  return M ? swift::checkConventions(**M) : M.takeError();
}

static Error checkSwiftInputs(ArrayRef<BitcodeInput> Inputs) {
  std::vector<std::string> Problems(Inputs.size());
  parallelFor(0, Inputs.size(), [&](size_t At) {
    Problems[At] = toString(checkSwiftInput(*Inputs[At].File));
  });
  for (auto [Input, Problem] : zip(Inputs, Problems))
    if (!Problem.empty())
      return createStringError(Input.File->getName() + ": " + Problem);
  return Error::success();
}

static bool haveOneProducer(ArrayRef<BitcodeInput> Inputs) {
  return all_equal(map_to_vector(Inputs, [](const BitcodeInput &Input) {
    return expectedToOptional(
        getBitcodeProducerString(Input.File->getFileBuffer()));
  }));
}

/// Without `--gc-sections`, the user's program would have kept these.
static void retainNamedSections(Module &M, native::Retained Which) {
  auto IsRetained = [&](StringRef Section) {
    return Which == native::Retained::Named
               ? swift::isNamedByUser(Section)
               : swift::classifySection(Section) == swift::Section::Other &&
                     Section != "llvm.metadata";
  };
  SmallVector<GlobalValue *> Named;
  for (GlobalObject &G : M.global_objects())
    if (!G.isDeclarationForLinker() &&
        (G.hasSection() ? IsRetained(G.getSection()) : hasOwnSection(G)))
      Named.push_back(&G);
  appendToUsed(M, Named);
}

namespace {

class Link : public LinkObserver {
public:
  Link(const CommandLine &Line, const Options &Opts, Collection Plan,
       const LinkOutput &Output, WatchedLink &Watch)
      : Line(Line), Data(Line), Opts(Opts), Plan(Plan), Output(Output),
        Watch(Watch), Native(Plan.Implied),
        Split(Line, Output.path(), Opts.Parts),
        Xlto(Opts, [](const Twine &Message) { lld::warn(Message); }) {}

  std::unique_ptr<MemoryBuffer> opened(MemoryBufferRef File) override {
    if (Data.mayInclude(File))
      return nullptr;
    Watch.checkProducer(File);
    if (Opts.Passes.Chosen.removesAll())
      if (auto Bitcode = withEmbeddedBitcode(File, Line))
        return Bitcode;
    return Plan.IsPossible ? Native.replace(File) : nullptr;
  }

  Error resolved(ArrayRef<MemoryBufferRef> Files,
                 MutableArrayRef<BitcodeInput> Inputs) override {
    TimeTraceScope Timer("xlto survey");
    IsResolved = true;
    HasBitcode = !Inputs.empty();
    if (Error Failure = checkSwiftInputs(Inputs))
      return Failure;

    this->Files = Files;
    if (Native.hasSwift()) {
      Xlto.expectNativeCode();
      for (BitcodeInput &Input : Inputs)
        for (const lto::InputFile::Symbol &Symbol : Input.File->symbols())
          if (Symbol.isUndefined())
            BitcodeSymbols.push_back(Symbol.getName().str());
    }
    for (MemoryBufferRef File : Files)
      if (native::isSwiftCore(File)) {
        Xlto.names().useToolchainOf(File.getBufferIdentifier());
        Xlto.noteSwiftRuntime(native::unknownVersionOf(File));
      }

    IsWhole = !Inputs.empty() && Line.makesWholeProgram();
    if (!IsWhole)
      return Xlto.skip();

    Split.noteInputs(Inputs);
    // Modules that are written again lose their producers.
    bool HasOneProducer = haveOneProducer(Inputs);
    if (Error Failure = Thin.makeFull(Inputs, Line.stripsDebugInfo()))
      return Failure;
    IsAllMerged = none_of(
        Inputs, [](const BitcodeInput &Input) { return isThin(*Input.File); });
    Outside = surveyLink(Line, Files, Inputs);
    Outside.HasOneCompiler = HasOneProducer;
    noteDefinitions(Inputs);
    return Error::success();
  }

  Error merged(Module &M, lto::Config &Settings) override {
    if (isReproducing() && swift::containsSwift(M))
      swift::StandardLibrary(Outside.SwiftCore, M, [](const Twine &) {
      }).archive(addToReproducer);
    if (Error Failure = repairSwiftBitcode(M))
      return Failure;
    dropInvariantGroups(M);
    Watch.enter("finding what lives");
    if (Error Failure =
            IsWhole ? Xlto.run(M, std::move(Outside)) : Error::success())
      return Failure;
    repairForOptimization(M);
    if (IsAllMerged)
      Split.plan(M, Settings);
    Watch.enter("optimizing");
    return Error::success();
  }

  void optimized(Module &M, bool IsMerged) override {
    if (IsWhole && IsMerged) {
      Xlto.sweep(M);
      Watch.enter("generating code");
    }
    if (Plan.Implied)
      retainNamedSections(M, *Plan.Implied);
    if (!IsMerged || !Split.isPlanned())
      repairForCodeGeneration(M);
  }

  Expected<bool> compile(Module &M, const Backend &Lto) override {
    if (!Split.isPlanned())
      return false;
    if (Error Failure = Split.compile(M, Lto))
      return Failure;
    return true;
  }

  std::string cacheSalt() const override {
    std::string Salt =
        formatv("{0} {1}", XLTO_VERSION,
                Plan.Implied ? 1 + static_cast<int>(*Plan.Implied) : 0);
    for (StringRef Argument : Line.words())
      if (Argument.contains("-thinlto-remote-compiler"))
        Salt += Argument;
    return Salt;
  }

  void generated(ArrayRef<StringRef> Objects) override {
    Watch.enter("writing");
    if (Native.hasSwift())
      Xlto.runOnNative(
          Xlto.knowsItsSwift()
              ? gatherNativeLink(Line, Files, Native, Objects, BitcodeSymbols)
              : std::nullopt);
    if (IsWhole || Native.hasSwift())
      Xlto.finish();
  }

  /// Once lld has written the output.
  Error writeReports() {
    // lld may only have printed its version.
    if (Opts.Reports.empty() || !IsResolved)
      return Error::success();
    Recorder &Record = *Xlto.recorder();
    if (Error Failure =
            Record.addOutput(Output.path(), Output.map(), Split.formerNames()))
      return Failure;
    for (const std::string &Path : Opts.Reports)
      if (Error Failure = writeReport(Path, Record.report()))
        return Failure;
    Watch.finish(Record.report().LoadedSize, HasBitcode);
    return Error::success();
  }

private:
  /// LTO discards some dead symbols before it merges, too early for --xlto-keep
  /// and the report to see them in the module.
  void noteDefinitions(MutableArrayRef<BitcodeInput> Inputs) {
    if (Opts.Keep.empty() && !Xlto.recorder())
      return;
    std::vector<StringRef> Defined;
    std::vector<lto::SymbolResolution *> Resolutions;
    for (BitcodeInput &Input : Inputs) {
      if (isThin(*Input.File))
        continue;
      size_t First = Defined.size();
      for (auto [Symbol, Resolution] :
           zip(Input.File->symbols(), Input.Resolutions))
        if (Resolution.Prevailing && !Symbol.getIRName().empty()) {
          Defined.push_back(Symbol.getIRName());
          Resolutions.push_back(&Resolution);
        }
      if (Recorder *Record = Xlto.recorder())
        Record->addInput(Input.File->getName(), Input.File->getFileBuffer(),
                         ArrayRef(Defined).drop_front(First));
    }
    Xlto.names().add(Defined);
    for (auto [Name, Resolution] : zip(Defined, Resolutions))
      Resolution->VisibleToRegularObj |= Xlto.keeps(Name);
  }

  const CommandLine &Line;
  DataFiles Data;
  const Options &Opts;
  Collection Plan;
  const LinkOutput &Output;
  WatchedLink &Watch;
  native::Inputs Native;
  Parts Split;
  ArrayRef<MemoryBufferRef> Files;
  std::vector<std::string> BitcodeSymbols;
  Optimizer Xlto;
  ThinModules Thin;
  World Outside;
  bool IsWhole = false;
  bool IsAllMerged = false;
  bool IsResolved = false;
  bool HasBitcode = false;
};

} // namespace

void xlto::linkAndExit(const CommandLine &Line, Options Opts) {
  LinkOutput Output(Line);
  WatchedLink Watch(Line, Output.path());
  if (Watch.isWatched())
    Opts.Reports.push_back((Output.path() + SavedLinkSuffix).str());

  Collection Plan;
  if (Opts.Passes.Chosen.removesAll())
    Plan = planCollection(Line);
  SmallVector<const char *> ForLld(Line.words());
  if (Plan.Implied)
    ForLld.append({"--gc-sections", "-zstart-stop-gc"});
  if (!Opts.Reports.empty())
    Output.askForMap(ForLld);
  noteCommandLineChanges(Opts.Taken, ForLld.size() - Line.words().size());

  Link Steps(Line, Opts, Plan, Output, Watch);
  if (runLld(ForLld, Steps))
    if (Error Failure = Steps.writeReports())
      lld::error("--xlto-report: " + toString(std::move(Failure)));
  Output.removeMap();
  lld::exitLld(lld::errorCount() ? 1 : 0);
}
