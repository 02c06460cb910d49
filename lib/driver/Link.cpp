// The whole link. `Link::run` tells it, and the rest are its phases.

#include "driver/Link.h"
#include "abi/swift/Dialect.h"
#include "abi/swift/Symbols.h"
#include "abi/swift/model/StandardLibrary.h"
#include "driver/LinkMap.h"
#include "driver/Optimizer.h"
#include "driver/WatchedLink.h"
#include "link/Collection.h"
#include "link/EmbeddedBitcode.h"
#include "link/Reproducer.h"
#include "link/Survey.h"
#include "link/ThinModules.h"
#include "link/Unoptimized.h"
#include "lld/Common/ErrorHandler.h"
#include "object/Savings.h"
#include "object/wasm/Editor.h"
#include "parts/ParkedDescriptors.h"
#include "parts/Parts.h"
#include "passes/repair/Repairs.h"
#include "report/Formats.h"
#include "report/SavedLink.h"
#include "support/Cache.h"
#include "world/Trust.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace xlto;

static_assert(Options::MaxParts < SpareTasks, "the shared part needs one too");

namespace {

/// What is known once lld has chosen the inputs.
struct Surveyed {
  ArrayRef<MemoryBufferRef> Files;
  /// What the bitcode leaves undefined, if there is native Swift code.
  std::vector<std::string> Needed;
  /// Set if the bitcode is to make a whole program.
  std::optional<World> Outside;
  bool HasBitcode, IsAllMerged = false;
  /// Whether it is all for a debugger, so that no pass runs.
  bool IsUnoptimized = false;
};

struct Link {
  LinkPhases run();
  std::unique_ptr<MemoryBuffer> open(MemoryBufferRef File);
  Expected<Surveyed> survey(const Resolved &At);
  void noteDefinitions(MutableArrayRef<BitcodeInput> Inputs);
  Error repair(Module &M, const Surveyed &Seen);
  void finish(Module &M, bool IsFinal) const;
  Error checkIcu(ArrayRef<MemoryBufferRef> Files) const;
  void prune(MutableArrayRef<std::string> Tasks, const Surveyed &Seen);
  void addSavings(StringRef Output, StringRef MapText,
                  ArrayRef<MemoryBufferRef> Files);
  Error report(StringRef Output, const Surveyed &Seen);

  const Flavor &Driver;
  const LinkOptions &Line;
  Options &Opts;
  Collection Plan;
  LinkMap &Map;
  WatchedLink &Watch;
  bool HasRustLibrary;
  DataFiles Data{Line};
  native::Inputs Native{Plan.Implied, Opts.Icu};
  ThinModules Thin;
  ParkedDescriptors Parked;
  /// What LTO has made, if the report needs it.
  std::vector<std::string> Made;
  Parts Split{Line, Opts.Parts};
  Optimizer Xlto{Opts, [](const Twine &Message) { lld::warn(Message); }};
};

} // namespace

LinkPhases Link::run() {
  // lld has opened each file, through `open`, and its symbol table is final.
  Resolved *Chosen = co_await LinkPhases::Until<Resolved>();
  if (!Chosen)
    co_return Error::success();
  Expected<Surveyed> Seen = survey(*Chosen);
  if (!Seen)
    co_return Seen.takeError();

  // Dead code goes before LLVM spends time on it.
  if (Merged *At = co_await LinkPhases::Until<Merged>()) {
    if (Error Failure = repair(At->M, *Seen))
      co_return Failure;
    Watch.enter("finding what lives");
    if (Seen->Outside)
      if (Error Failure = Xlto.run(At->M, *Seen->Outside))
        co_return Failure;
    repairForOptimization(At->M);
    if (Seen->IsAllMerged)
      Split.plan(At->M, At->Settings);
    if (Split.isPlanned() && Xlto.knowsItsSwift() &&
        Opts.Passes.Chosen.removesAll())
      Parked.park(At->M);
    Watch.enter("optimizing");
  }

  // LLVM's inlining has left more that is dead.
  if (Optimized *At = co_await LinkPhases::Until<Optimized>()) {
    Parked.restore();
    if (Seen->Outside)
      Xlto.sweep(At->M);
    finish(At->M, /*IsFinal=*/!Split.isPlanned());
    Watch.enter("generating code");
  }

  if (Compiling *At = co_await LinkPhases::Until<Compiling>();
      At && Split.isPlanned()) {
    At->IsDone = true;
    if (Error Failure = Split.compile(At->M, At->Lto))
      co_return Failure;
  }

  // Only now is each reference to native code known.
  if (Generated *At = co_await LinkPhases::Until<Generated>())
    prune(At->Objects, *Seen);

  Written *Output = co_await LinkPhases::Until<Written>();
  if (Error Failure = report(Output->Path, *Seen))
    co_return createStringError("--xlto-report: " +
                                toString(std::move(Failure)));
  co_return Error::success();
}

static bool readsRustBitcode(const LinkOptions &Line, const Options &Opts) {
  return Opts.Passes.Chosen.removesAll() &&
         (Opts.NamesPasses || !Line.IsUnoptimized);
}

std::unique_ptr<MemoryBuffer> Link::open(MemoryBufferRef File) {
  if (Data.mayInclude(File))
    return nullptr;
  Watch.checkProducer(File);
  std::unique_ptr<MemoryBuffer> Changed;
  if (readsRustBitcode(Line, Opts))
    Changed = withRustBitcode(File, Line, HasRustLibrary);
  if (!Changed && Line.TakesFatObjects)
    Changed = withoutStaleBitcode(File);
  if (Plan.IsPossible)
    if (auto Rewritten =
            Native.replace(Changed ? Changed->getMemBufferRef() : File))
      return Rewritten;
  return Changed;
}

Error Link::checkIcu(ArrayRef<MemoryBufferRef> Files) const {
  if (Error Failure = Native.checkIcu())
    return Failure;
  // XLTO_OPTIONS reaches every link of a build, and most have no Foundation.
  if (Opts.Icu && !Native.hasFilteredIcu() &&
      any_of(Files, [](MemoryBufferRef File) {
        return sys::path::filename(File.getBufferIdentifier())
            .starts_with(swift::library::Foundation);
      }))
    lld::warn(
        Twine(Opts.Icu.Locales ? "--xlto-icu-locales" : "--xlto-icu-charsets") +
        " has no effect, as this link does not prune a static ICU");
  return Error::success();
}

Expected<Surveyed> Link::survey(const Resolved &At) {
  TimeTraceScope Timer("xlto survey");
  auto [Files, Inputs] = At;
  if (Error Failure = checkSwiftInputs(Inputs))
    return Failure;
  if (Error Failure = checkIcu(Files))
    return Failure;
  Surveyed Seen{.Files = Files, .HasBitcode = !Inputs.empty()};
  if (Native.hasSwift()) {
    Xlto.expectNativeCode();
    for (BitcodeInput &Input : Inputs)
      for (const lto::InputFile::Symbol &Symbol : Input.File->symbols())
        if (Symbol.isUndefined())
          Seen.Needed.push_back(Symbol.getName().str());
  }
  for (MemoryBufferRef File : make_filter_range(Files, native::isSwiftCore)) {
    Xlto.names().useToolchainOf(File.getBufferIdentifier());
    Xlto.noteSwiftRuntime(File);
  }
  Seen.IsUnoptimized = !Opts.NamesPasses && isAllUnoptimized(Line, Inputs);
  if (Seen.IsUnoptimized)
    Opts.Passes.Chosen = PassSelection::none();
  if (Inputs.empty() || !Line.MakesWholeProgram) {
    if (Error Failure = Xlto.skip())
      return Failure;
    return Seen;
  }

  if (Line.HasFinalDefinitions)
    for (BitcodeInput &Input : Inputs)
      for (lto::SymbolResolution &Each : Input.Resolutions)
        Each.FinalDefinitionInLinkageUnit = Each.Prevailing;
  Split.noteInputs(Inputs);
  // Modules that are written again lose their producers.
  bool HasOneProducer = haveOneProducer(Inputs);
  // Swift's modules need the repairs that the merged one gets.
  if (!Seen.IsUnoptimized || any_of(Inputs, hasSwiftSymbols))
    if (Error Failure = Thin.makeFull(Inputs, Line.StripsDebugInfo))
      return Failure;
  Seen.IsAllMerged = none_of(
      Inputs, [](const BitcodeInput &Input) { return isThin(*Input.File); });
  if (Seen.IsAllMerged)
    Xlto.expectAllBitcode();
  Seen.Outside = surveyLink(Line, Files, Inputs);
  Seen.Outside->HasOneCompiler = HasOneProducer;
  noteDefinitions(Inputs);
  return Seen;
}

/// LTO discards some dead symbols before it merges, too early for --xlto-keep
/// and the report to see them in the module.
void Link::noteDefinitions(MutableArrayRef<BitcodeInput> Inputs) {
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

Error Link::repair(Module &M, const Surveyed &Seen) {
  if (isReproducing() && Seen.Outside && swift::containsSwift(M))
    swift::StandardLibrary(Seen.Outside->SwiftCore, M, [](const Twine &) {
    }).archive(addToReproducer);

  if (Error Failure = repairSwiftBitcode(M))
    return Failure;
  dropInvariantGroups(M);
  return Error::success();
}

/// A module that is still to be split is not final.
void Link::finish(Module &M, bool IsFinal) const {
  if (Plan.Implied)
    retainNamedSections(M, *Plan.Implied);
  if (IsFinal)
    repairForCodeGeneration(M);
}

/// An ELF object is patched in its own bytes, but a view of another is a copy.
static void commit(const native::Linked &Pruned,
                   MutableArrayRef<std::string> Tasks) {
  for (const native::LinkedObject &Each : Pruned.Objects) {
    const native::WasmView *View = Each.Elf.wasm();
    if (!View)
      continue;
    if (Each.IsPatchable)
      for (object::WasmObjectFile *Parsed : parsedByLld(View->file().getData()))
        View->commit(*Parsed);
    for (std::string &Bytes : Tasks)
      if (Each.IsGenerated && Bytes.data() == View->file().getData().data()) {
        auto Copy = native::openWasm(Bytes);
        View->commit(*Copy);
        Bytes = native::WasmEditor(*Copy).write();
      }
  }
}

void Link::prune(MutableArrayRef<std::string> Tasks, const Surveyed &Seen) {
  Watch.enter("writing");
  SmallVector<StringRef> Objects;
  copy_if(Tasks, std::back_inserter(Objects),
          [](StringRef Bytes) { return !Bytes.empty(); });
  for (StringRef Object : Objects)
    Xlto.trimGenerated(Object);
  if (Opts.wantsReport())
    Made.assign(Objects.begin(), Objects.end());
  if (Native.hasSwift()) {
    std::optional<native::Linked> All;
    if (Xlto.knowsItsSwift() && !Seen.IsUnoptimized)
      All = gatherNativeLink(Line, Seen.Files, Native, Objects, Seen.Needed,
                             Xlto.looksUpSymbols());
    Xlto.runOnNative(All ? &*All : nullptr);
    if (All)
      commit(*All, Tasks);
  }
  if (Seen.Outside || Native.hasSwift())
    Xlto.finish();
}

/// An option that the user has given or refused is not offered.
void Link::addSavings(StringRef Output, StringRef MapText,
                      ArrayRef<MemoryBufferRef> Files) {
  TimeTraceScope Timer("xlto savings");
  Recorder &Record = *Xlto.recorder();
  SmallVector<StringRef> Objects(Made.begin(), Made.end());
  Record.addSaving(exportBy(Line), native::savedByHiding(Output));
  if (!Line.ChoosesPacking)
    Record.addSaving(Cause::NotPacked, native::savedByPacking(Output));
  if (Line.Folds == Folding::NotSaid)
    Record.addSaving(Cause::NotFolded, native::savedByFolding(Output, Objects));
  if (!Line.Collects && !Plan.Implied)
    Record.addSaving(Cause::NotCollected, native::savedByCollecting(
                                              Output, MapText, Files, Objects));
}

Error Link::report(StringRef Output, const Surveyed &Seen) {
  if (Output.empty() && !Opts.Reports.empty())
    lld::warn("--xlto-report: lld writes no program, so there is no report");
  if (Output.empty() || !Opts.wantsReport())
    return Error::success();
  StringSet<> Runtimes;
  for (MemoryBufferRef File : Seen.Files)
    if (is_contained({native::Trust::System, native::Trust::Swift},
                     native::trustOf(File)))
      Runtimes.insert(sys::path::filename(File.getBufferIdentifier()));
  Recorder &Record = *Xlto.recorder();
  std::string MapText = Map.map();
  addSavings(Output, MapText, Seen.Files);
  if (Error Failure = Record.addOutput(
          Output, Driver.Measure,
          {.Map = MapText, .Former = &Split.formerNames()}, Runtimes))
    return Failure;
  for (const std::string &Path : Opts.Reports)
    if (Error Failure = writeReport(Path, Record.report()))
      return Failure;
  if (Opts.SavesLink)
    if (Error Failure = saveLink(Output, Record.report()))
      return Failure;
  Watch.finish(Output, Record.report().LoadedSize, Seen.HasBitcode,
               Seen.IsUnoptimized
                   ? "it is not optimized, so xlto left it to lld"
                   : describeOutcome(Record.report()));
  return Error::success();
}

/// Two builds of one version may repair code differently.
static std::string identityOfLinker() {
  return XLTO_VERSION + identityOf(sys::fs::getMainExecutable("", nullptr));
}

void xlto::linkAndExit(const Flavor &Driver, ArrayRef<const char *> Words,
                       const LinkOptions &Line, Options Opts) {
  WatchedLink Watch(Driver, Line, Words);
  Opts.SavesLink = Watch.isWatched();
  Collection Plan =
      Opts.Passes.Chosen.removesAll() ? planCollection(Line) : Collection{};
  LinkMap Map(Line);
  SmallVector<const char *> ForLld(Words);
  if (Plan.Implied)
    ForLld.append({"--gc-sections", "-zstart-stop-gc"});
  bool HasRustLibrary =
      readsRustBitcode(Line, Opts) && hasRustStaticLibrary(Line);
  if (HasRustLibrary && &Driver == &ElfFlavor)
    ForLld.push_back(KeepPersonality);
  if (Line.MayShortenNumbers && Opts.Passes.Chosen.removesAll())
    ForLld.push_back("--compress-relocations");
  if (Line.ExpectsPlugin)
    ForLld.push_back("--fat-lto-objects");
  if (Opts.wantsReport())
    Map.askForMap(ForLld);
  Watch.askForCache(Line, ForLld);
  noteCommandLineChanges(Opts.Taken, ForLld.size() - Words.size());

  Link Whole{Driver, Line, Opts, Plan, Map, Watch, HasRustLibrary};
  LinkPhases Steps = Whole.run();
  runLld(
      Driver, ForLld, Steps,
      {.Open = [&](MemoryBufferRef File) { return Whole.open(File); },
       .Finish = [&](Module &M) { Whole.finish(M, /*IsFinal=*/true); },
       .CacheSalt = formatv("{0} {1}{2}", identityOfLinker(),
                            Plan.Implied ? 1 + to_underlying(*Plan.Implied) : 0,
                            Line.CodeOptions)});
  Map.removeMap();
  lld::exitLld(lld::errorCount() ? 1 : 0);
}
