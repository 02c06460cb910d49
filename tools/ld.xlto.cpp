// ld.xlto: takes an ld.lld command line, with some --xlto- options mixed in.

#include "abi/swift/Dialect.h"
#include "link/Survey.h"
#include "link/ThinModules.h"
#include "lld/Common/ErrorHandler.h"
#include "passes/Optimizer.h"
#include "passes/SwiftCompatibility.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace xlto;

namespace {

/// The whole link, as lld walks through it.
class Link : public LinkObserver {
public:
  Link(ArrayRef<const char *> Arguments, const Options &Opts)
      : Arguments(Arguments), Opts(Opts),
        Xlto(Opts, [](const Twine &Message) { lld::warn(Message); }) {}

  Error resolved(ArrayRef<MemoryBufferRef> Files,
                 MutableArrayRef<BitcodeInput> Inputs) override {
    // These make a part of a program, or no code at all.
    IsWhole = !Inputs.empty() &&
              !hasOption(Arguments,
                         {"r", "i", "relocatable", "thinlto-index-only",
                          "thinlto-distributor", "thinlto-emit-index-files",
                          "thinlto-single-module"});
    if (!IsWhole)
      return Xlto.skip();

    if (Error Failure = Thin.makeFull(Inputs))
      return Failure;
    Outside = surveyLink(Arguments, Files, Inputs);
    for (MemoryBufferRef File : Files)
      if (sys::path::stem(File.getBufferIdentifier()) == "libswiftCore")
        Xlto.names().useToolchainOf(File.getBufferIdentifier());
    noteDefinitions(Inputs);
    return Error::success();
  }

  Error merged(Module &M) override {
    for (const Function &F : M)
      if (Error Failure = swift::checkConvention(F))
        return Failure;
    lowerSwiftTypeMetadata(M);
    return IsWhole ? Xlto.run(M, std::move(Outside), Defined)
                   : Error::success();
  }

  Error optimized(Module &M, bool IsMerged) override {
    if (IsWhole && IsMerged) {
      Xlto.sweep(M);
      Xlto.finish();
    }
    relaxAsyncTailCalls(M);
    return Error::success();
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
  Optimizer Xlto;
  ThinModules Thin;
  World Outside;
  bool IsWhole = false;
  BumpPtrAllocator Storage;
  StringSaver Saver{Storage};
  std::vector<StringRef> Defined;
};

} // namespace

/// Moves xlto's options out of the command line, and leaves lld's.
static Error takeOptions(SmallVectorImpl<const char *> &Arguments,
                         Options &Opts) {
  SmallVector<const char *> Rest;
  for (size_t At = 0; At < Arguments.size(); ++At) {
    StringRef Argument = Arguments[At];
    if (!Argument.consume_front("--xlto-")) {
      Rest.push_back(Arguments[At]);
      continue;
    }
    auto [Name, Value] = Argument.split('=');
    if (!is_contained(Options::Names, Name))
      return createStringError("unknown option '--xlto-" + Name +
                               "'; xlto has --xlto-" +
                               join(ArrayRef(Options::Names), ", --xlto-"));
    if (!Argument.contains('=') && At + 1 < Arguments.size())
      Value = Arguments[++At];
    if (Error Failure = Opts.set(Name, Value))
      return createStringError("--xlto-" + Name + ": " +
                               toString(std::move(Failure)));
  }
  Arguments = Rest;
  return Error::success();
}

static Error expandResponseFiles(SmallVectorImpl<const char *> &Arguments,
                                 BumpPtrAllocator &Storage) {
  SmallVector<StringRef> Words(Arguments.begin(), Arguments.end());
  bool IsWindows = StringRef(join(Words, "=")).contains("-rsp-quoting=windows");
  return cl::ExpansionContext(Storage, IsWindows
                                           ? cl::TokenizeWindowsCommandLine
                                           : cl::TokenizeGNUCommandLine)
      .expandResponseFiles(Arguments);
}

static constexpr StringLiteral Help =
    R"(xlto's options; all others are ld.lld's, listed below:
  --xlto-passes=LIST   Any of devirtualize,specialize,dead-tables,dead-functions, or none
  --xlto-keep=GLOB     Keep these symbols, by mangled or readable name
  --xlto-why=GLOB      Print why each match lives, or that it was removed
  --xlto-emit-ir=FILE  Write the graph as .xir
  --xlto-bisect=N      Make only the first N rewrites, and name the last

)";

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  BumpPtrAllocator Storage;
  SmallVector<const char *> Arguments(Argv + 1, Argv + Argc);
  // rustc names the flavor when it runs lld directly.
  if (Arguments.size() >= 2 && StringRef(Arguments[0]) == "-flavor")
    Arguments.erase(Arguments.begin(), Arguments.begin() + 2);

  Options Opts;
  Error Failure = expandResponseFiles(Arguments, Storage);
  if (!Failure)
    Failure = takeOptions(Arguments, Opts);
  if (Failure) {
    WithColor::error(errs(), "ld.xlto") << toString(std::move(Failure)) << '\n';
    return 1;
  }
  if (hasOption(Arguments, {"help"}))
    outs() << Help;

  Link Steps(Arguments, Opts);
  lld::exitLld(runLld(Arguments, Steps) ? 0 : 1);
}
