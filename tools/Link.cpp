// The whole link. lld resolves the command line, xlto surveys the World and has
// LTO merge the bitcode, the optimizer rewrites it, and lld takes it back for
// LLVM's own optimizations and code generation.

#include "tools/Link.h"
#include "abi/swift/Dialect.h"
#include "abi/swift/Symbols.h"
#include "link/NativeLink.h"
#include "link/RustLibraries.h"
#include "link/Survey.h"
#include "link/ThinModules.h"
#include "lld/Common/ErrorHandler.h"
#include "passes/Optimizer.h"
#include "passes/SwiftCompatibility.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;

static Error checkSwiftInput(const lto::InputFile &File) {
  if (none_of(File.symbols(), [](const lto::InputFile::Symbol &Symbol) {
        return swift::isMangled(Symbol.getName());
      }))
    return Error::success();
  Expected<std::vector<BitcodeModule>> Parts =
      getBitcodeModuleList(File.getFileBuffer());
  if (!Parts)
    return Parts.takeError();
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = Parts->front().getLazyModule(
      Context, /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/false);
  return M ? swift::checkConventions(**M) : M.takeError();
}

/// Without `--gc-sections`, the user's program would have kept these.
static void retainNamedSections(Module &M) {
  SmallVector<GlobalValue *> Named;
  for (GlobalObject &G : M.global_objects())
    if (!G.isDeclaration() && swift::isNamedByUser(G.getSection()))
      Named.push_back(&G);
  appendToUsed(M, Named);
}

namespace {

class Link : public LinkObserver {
public:
  Link(ArrayRef<const char *> Arguments, const Options &Opts, Collection Plan)
      : Arguments(Arguments), Opts(Opts), Plan(Plan), Native(Plan.IsImplied),
        Xlto(Opts, [](const Twine &Message) { lld::warn(Message); }) {}

  std::unique_ptr<MemoryBuffer> opened(MemoryBufferRef File) override {
    if (Opts.Passes.DeadTables && Opts.Passes.DeadFunctions)
      if (auto Bitcode = withEmbeddedBitcode(File, Arguments))
        return Bitcode;
    return Plan.IsPossible ? Native.replace(File) : nullptr;
  }

  Error resolved(ArrayRef<MemoryBufferRef> Files,
                 MutableArrayRef<BitcodeInput> Inputs) override {
    for (BitcodeInput &Input : Inputs)
      if (Error Failure = checkSwiftInput(*Input.File))
        return createStringError(Input.File->getName() + ": " +
                                 toString(std::move(Failure)));

    this->Files = Files;
    if (Native.hasSwift()) {
      Xlto.expectNativeCode();
      for (BitcodeInput &Input : Inputs)
        for (const lto::InputFile::Symbol &Symbol : Input.File->symbols())
          if (Symbol.isUndefined())
            BitcodeSymbols.push_back(Symbol.getName().str());
    }
    for (MemoryBufferRef File : Files)
      if (sys::path::stem(File.getBufferIdentifier()) == "libswiftCore")
        Xlto.names().useToolchainOf(File.getBufferIdentifier());

    IsWhole = !Inputs.empty() && makesWholeProgram(Arguments);
    if (!IsWhole)
      return Xlto.skip();

    if (Error Failure = Thin.makeFull(Inputs))
      return Failure;
    Outside = surveyLink(Arguments, Files, Inputs);
    noteDefinitions(Inputs);
    return Error::success();
  }

  Error merged(Module &M) override {
    if (Error Failure = repairSwiftBitcode(M))
      return Failure;
    return IsWhole ? Xlto.run(M, std::move(Outside), Defined)
                   : Error::success();
  }

  void optimized(Module &M, bool IsMerged) override {
    if (IsWhole && IsMerged)
      Xlto.sweep(M);
    if (Plan.IsImplied)
      retainNamedSections(M);
    relaxAsyncTailCalls(M);
  }

  void generated(ArrayRef<StringRef> Objects, bool IsComplete) override {
    if (Native.hasSwift())
      Xlto.runOnNative(IsComplete ? gatherNativeLink(Arguments, Files, Native,
                                                     Objects, BitcodeSymbols)
                                  : std::nullopt);
    if (IsWhole || Native.hasSwift())
      Xlto.finish();
  }

private:
  /// LTO discards some dead symbols before it merges, too early for --xlto-keep
  /// and --xlto-why to see them in the module.
  void noteDefinitions(MutableArrayRef<BitcodeInput> Inputs) {
    if (Opts.Keep.empty() && Opts.Why.empty())
      return;
    std::vector<lto::SymbolResolution *> Resolutions;
    for (BitcodeInput &Input : Inputs) {
      if (isThin(*Input.File))
        continue;
      for (auto [Symbol, Resolution] :
           zip(Input.File->symbols(), Input.Resolutions))
        if (Resolution.Prevailing && !Symbol.getIRName().empty()) {
          Defined.push_back(Saver.save(Symbol.getIRName()));
          Resolutions.push_back(&Resolution);
        }
    }
    Xlto.names().add(Defined);
    for (auto [Name, Resolution] : zip(Defined, Resolutions))
      Resolution->VisibleToRegularObj |= Xlto.keeps(Name);
  }

  ArrayRef<const char *> Arguments;
  const Options &Opts;
  Collection Plan;
  native::Inputs Native;
  ArrayRef<MemoryBufferRef> Files;
  std::vector<std::string> BitcodeSymbols;
  Optimizer Xlto;
  ThinModules Thin;
  World Outside;
  bool IsWhole = false;
  BumpPtrAllocator Storage;
  StringSaver Saver{Storage};
  std::vector<StringRef> Defined;
};

} // namespace

void xlto::linkAndExit(ArrayRef<const char *> Arguments, const Options &Opts) {
  Collection Plan;
  if (Opts.Passes.DeadTables && Opts.Passes.DeadFunctions)
    Plan = planCollection(Arguments);
  SmallVector<const char *> ForLld(Arguments);
  if (Plan.IsImplied)
    ForLld.append({"--gc-sections", "-zstart-stop-gc"});
  Link Steps(Arguments, Opts, Plan);
  lld::exitLld(runLld(ForLld, Steps) ? 0 : 1);
}
