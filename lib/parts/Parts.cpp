// The parts are ThinLTO modules, and go to the engine that lld has set up from
// --thinlto-jobs, --thinlto-cache-dir and --thinlto-distributor. There is no
// thin link: inlining is over, so no part imports from another, and a part's
// place in the cache depends on that part alone.
//
// The number of parts follows from the program, and never from the machine or
// those options, so the output is the same everywhere.

#include "parts/Parts.h"
#include "abi/swift/Dialect.h"
#include "link/ThinModules.h"
#include "merge/Mergeable.h"
#include "support/System.h"
#include "llvm/Analysis/ModuleSummaryAnalysis.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TimeProfiler.h"
#include <deque>

using namespace llvm;
using namespace xlto;

void Parts::noteInputs(ArrayRef<BitcodeInput> Inputs) {
  for (const BitcodeInput &Input : Inputs) {
    HasThinInputs = HasThinInputs || isThin(*Input.File);
    for (auto [Symbol, Resolution] :
         zip(Input.File->symbols(), Input.Resolutions))
      if (Resolution.Prevailing && !Resolution.VisibleToRegularObj &&
          !Resolution.LinkerRedefined)
        Unique.insert(Symbol.getIRName());
  }
}

unsigned Parts::chooseCount(const Module &M) const {
  // A part takes about half a second.
  constexpr uint64_t InstructionsInPart = 8'000;
  constexpr uint64_t Large = 48'000;
  constexpr uint64_t LeastIfLarge = 8;
  uint64_t Instructions = 0;
  for (const Function &F : M)
    Instructions += F.getInstructionCount();
  if (Instructions < Large)
    return HasThinInputs ? 2 : 1;
  // Rounded, so that an edit seldom changes it.
  return std::clamp<uint64_t>(bit_floor(Instructions / InstructionsInPart),
                              LeastIfLarge, SpareTasks - 1);
}

void Parts::plan(Module &M, lto::Config &Settings) {
  // These write a file for the module, or split it in lld's own way.
  if (Settings.CGFileType != CodeGenFileType::ObjectFile ||
      Settings.AlwaysEmitRegularLTOObj || !Settings.RemarksFilename.empty() ||
      Line.NeedsOneModule)
    return;
  Count = Asked ? *Asked : chooseCount(M);
  // An emulated thread-local variable can have no alias.
  if (isPlanned() && (!canSplit(M) || Settings.Options.EmulatedTLS))
    Count = 1;
  if (!isPlanned())
    return;
  // LLVM would verify the module twice. The parts do that the second time.
  if (!std::exchange(Settings.DisableVerify, true) && verifyModule(M, &errs()))
    reportFatalInternalError("xlto's passes left an invalid module");
  Deferred = DeferredPasses::of(Settings, swift::containsSwift(M));
  if (Deferred)
    M.getContext().setOptPassGate(*Deferred);
}

/// Their calls need a repair that only this process makes.
static GlobalSet findAsyncFunctions(const Module &M) {
  GlobalSet Found;
  for (const Function &F : M)
    if (any_of(instructions(F), [](const Instruction &I) {
          const auto *Call = dyn_cast<CallInst>(&I);
          return Call && Call->getCallingConv() == CallingConv::SwiftTail;
        }))
      Found.insert(&F);
  return Found;
}

namespace {

/// Thin modules, with all that an engine reads while it compiles them.
class ThinJobs {
public:
  Error add(Module &Part, const Twine &Path, bool NeedsFile) {
    TimeTraceScope Timer("xlto write a part");
    Job &J = Jobs.emplace_back();
    J.Path = Path.str();
    ProfileSummaryInfo Profile(Part);
    ModuleSummaryIndex Summary =
        buildModuleSummaryIndex(Part, nullptr, &Profile);
    BitcodeWriter Writer(J.Bytes);
    Writer.writeModule(Part, /*ShouldPreserveUseListOrder=*/false, &Summary,
                       /*GenerateHash=*/true);
    Writer.writeStrtab();

    auto List = getBitcodeModuleList({J.Bytes, J.Path});
    if (!List)
      return List.takeError();
    Modules.insert({J.Path, List->front()});
    if (Error Failure = List->front().readSummary(Index, J.Path))
      return Failure;
    return NeedsFile ? save(J) : Error::success();
  }

  /// The shared part is compiled by `Local`, and the others by `Lto.Engine`.
  Error run(const Backend &Lto, const lto::ThinBackend &Local,
            const Triple &Target) {
    for (const Job &J : Jobs)
      Defined.try_emplace(J.Path);
    Index.collectDefinedGVSummariesPerModule(Defined);
    auto Make = [&](lto::ThinBackend Kind) {
      return Kind(Lto.Settings, Index, Defined, Lto.AddStream, Lto.Cache);
    };
    std::unique_ptr<lto::ThinBackendProc> Engine = Make(Lto.Engine);
    Engine->setup(Jobs.size() - 1, Lto.FirstSpareTask + 1, Target);
    auto Here = Local.isValid() ? Make(Local) : nullptr;

    std::vector<BitcodeModule *> All;
    for (auto &[Path, Part] : Modules)
      All.push_back(&Part);
    Error Failure = Error::success();
    for (int At : lto::generateModulesOrdering(All)) {
      auto &Runner = At == SharedPart && Here ? *Here : *Engine;
      Failure =
          joinErrors(std::move(Failure),
                     Runner.start(Lto.FirstSpareTask + At, *All[At], NoImports,
                                  NoExports, NoLinkages, Modules));
    }
    Failure = joinErrors(std::move(Failure), Engine->wait());
    return joinErrors(std::move(Failure),
                      Here ? Here->wait() : Error::success());
  }

private:
  struct Job {
    std::string Path;
    SmallString<0> Bytes;
    FileRemover Remover;
  };

  static Error save(Job &J) {
    sys::RemoveFileOnSignal(J.Path);
    J.Remover.setFile(J.Path);
    return writeFile(J.Path, [&](raw_ostream &OS) { OS << J.Bytes; });
  }

  std::deque<Job> Jobs;
  MapVector<StringRef, BitcodeModule> Modules;
  ModuleSummaryIndex Index{/*HaveGVs=*/false};
  DenseMap<StringRef, GVSummaryMapTy> Defined;
  FunctionImporter::ImportIDTable ImportIds;
  FunctionImporter::ImportMapTy NoImports{ImportIds};
  FunctionImporter::ExportSetTy NoExports;
  std::map<GlobalValue::GUID, GlobalValue::LinkageTypes> NoLinkages;
};

} // namespace

Error Parts::compile(Module &M, const Backend &Lto) {
  bool IsDistributed = Line.IsDistributed;
  SplitModule Split = splitModule(
      M, Count, IsDistributed ? findAsyncFunctions(M) : GlobalSet(), Unique);
  Former = std::move(Split.Former);

  // --save-temps names its files after a part, and two links may distribute
  // theirs at once.
  std::string Stem = Line.Output + ".part";
  if (IsDistributed)
    Stem += "." + std::to_string(sys::Process::getProcessId());
  ThinJobs Jobs;
  for (auto [At, Part] : enumerate(Split.Parts))
    if (Error Failure = Jobs.add(*Part, Stem + "." + Twine(At) + ".bc",
                                 IsDistributed && At != SharedPart))
      return Failure;

  TimeTraceScope Timer("xlto compile the parts");
  // Last, or what the deferred passes break would become wrong code in silence.
  Lto.Settings.OptPipeline =
      Deferred ? (Deferred->pipeline() + ",verify").str() : "verify";
  Lto.Settings.RunCSIRInstr = false;
  DeferredVerification UntilTheEnd;
  return Jobs.run(Lto,
                  IsDistributed ? lto::createInProcessThinBackend(
                                      Lto.Engine.getParallelism())
                                : lto::ThinBackend(),
                  M.getTargetTriple());
}
