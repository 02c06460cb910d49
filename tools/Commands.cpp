#include "tools/Commands.h"
#include "ir/Text.h"
#include "link/Standalone.h"
#include "passes/Optimizer.h"
#include "passes/SwiftCompatibility.h"
#include "report/Why.h"
#include "tools/RuntimeLibraries.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace xlto;

static void warn(const Twine &Message) {
  WithColor::warning(errs(), "xlto") << Message << '\n';
}

static Expected<std::unique_ptr<MemoryBuffer>> readFile(StringRef Path) {
  auto File = MemoryBuffer::getFileOrSTDIN(Path);
  if (!File)
    return createFileError(Path, File.getError());
  return std::move(*File);
}

static Expected<Options> optionsOf(const Request &R) {
  Options Opts;
  for (const auto &[Name, Value] : R.Options)
    if (Error Failure = Opts.set(Name, Value))
      return createStringError("--" + Name + ": " +
                               toString(std::move(Failure)));
  return Opts;
}

Expected<int> xlto::runLink(const Request &R, StringRef Self) {
  if (Error Failure = optionsOf(R).takeError())
    return Failure;
  // Reading the symbols of bitcode with assembly in it needs its target.
  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  InitializeAllAsmParsers();
  Expected<RuntimeLibraries> Runtime = findRuntimeLibraries(R.Inputs);
  if (!Runtime)
    return Runtime.takeError();

  // clang knows where the C library and the start files are.
  std::vector<std::string> Command{XLTO_CLANG};
  append_range(Command, Runtime->Driver);
  Command.insert(
      Command.end(),
      {"-fuse-ld=lld",
       ("--ld-path=" + sys::path::parent_path(Self) + "/ld.xlto").str(), "-o",
       R.Output});
  std::vector<std::string> Own{"--gc-sections", "--icf=safe"};
  for (const auto &[Name, Value] : R.Options)
    Own.push_back(("--xlto-" + Twine(Name) + "=" + Value).str());
  for (const std::vector<std::string> *Part :
       {&std::as_const(Own), &std::as_const(Runtime->Before), &R.Inputs,
        &R.LinkerArguments, &std::as_const(Runtime->After)})
    for (const std::string &Argument : *Part)
      Command.insert(Command.end(), {"-Xlinker", Argument});

  std::string Problem;
  int Status = sys::ExecuteAndWait(
      XLTO_CLANG, SmallVector<StringRef>(Command.begin(), Command.end()),
      std::nullopt, {}, 0, 0, &Problem);
  if (Status < 0)
    return createStringError("cannot run " XLTO_CLANG ": " + Problem);
  return Status;
}

static Expected<std::vector<NamePattern>> visiblePatterns(const Request &R) {
  std::vector<std::string> Globs = R.Visible;
  for (const std::string &Path : R.VisibleLists) {
    Expected<std::unique_ptr<MemoryBuffer>> List = readFile(Path);
    if (!List)
      return List.takeError();
    for (line_iterator Line(**List, true, '#'); !Line.is_at_end(); ++Line) {
      StringRef Glob = *Line;
      Glob.consume_front("\xEF\xBB\xBF");
      if (Glob = Glob.trim(); !Glob.empty() && !Glob.starts_with("#"))
        Globs.emplace_back(Glob);
    }
  }
  if (R.Visible.empty() && R.VisibleLists.empty())
    Globs.emplace_back("*");

  std::vector<NamePattern> Patterns;
  for (const std::string &Glob : Globs)
    if (Error Failure =
            NamePattern::create(Glob).moveInto(Patterns.emplace_back()))
      return createStringError("--visible: " + toString(std::move(Failure)));
  return Patterns;
}

static Expected<std::unique_ptr<Module>>
optimize(const Request &R, const Options &Opts, LLVMContext &Context) {
  Expected<std::vector<NamePattern>> Patterns = visiblePatterns(R);
  if (!Patterns)
    return Patterns.takeError();
  Expected<std::unique_ptr<Module>> M =
      mergeFiles(R.Inputs, Context, repairSwiftBitcode);
  if (!M)
    return M.takeError();

  Optimizer Xlto(Opts, warn);
  std::vector<StringRef> Names;
  for (const GlobalValue &G : (*M)->global_values())
    Names.push_back(G.getName());
  Xlto.names().add(Names);
  World Outside = closeWorld(**M, [&](StringRef Name) {
    return any_of(*Patterns, [&](const NamePattern &Pattern) {
      return Pattern.matches(Name, Xlto.names());
    });
  });
  if (Outside.Visible.empty())
    warn("no definition is visible, so the program has no entry point");
  if (Error Failure = Xlto.run(**M, std::move(Outside)))
    return Failure;
  Xlto.finish();
  return M;
}

Error xlto::runOpt(const Request &R) {
  Expected<Options> Opts = optionsOf(R);
  if (!Opts)
    return Opts.takeError();
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = optimize(R, *Opts, Context);
  if (!M)
    return M.takeError();
  return writeToOutput(R.Output, [&](raw_ostream &OS) {
    if (R.WritesText)
      (*M)->print(OS, nullptr);
    else
      WriteBitcodeToFile(**M, OS);
    return Error::success();
  });
}

Error xlto::runIr(const Request &R) {
  Expected<Options> Opts = optionsOf(R);
  if (!Opts)
    return Opts.takeError();
  Opts->Passes = PassSelection::none();
  Opts->EmitIR = R.Output;
  LLVMContext Context;
  return optimize(R, *Opts, Context).takeError();
}

static Expected<Graph> readGraph(StringRef Path) {
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  if (!File)
    return File.takeError();
  if (identify_magic((*File)->getBuffer()) == file_magic::bitcode)
    return createStringError(Path +
                             " is bitcode; `xlto ir` makes a graph of it");
  return parseGraph(**File);
}

Error xlto::runSolve(const Request &R) {
  Expected<Graph> G = readGraph(R.Inputs.front());
  if (!G)
    return G.takeError();
  Liveness Live(*G);
  return writeToOutput(R.Output, [&](raw_ostream &OS) {
    for (NodeId Id : G->ids()) {
      OS << (Live.isLive(Id) ? "live " : "dead ");
      printName(OS, (*G)[Id]);
      OS << '\n';
    }
    return Error::success();
  });
}

Error xlto::runWhy(const Request &R) {
  Expected<NamePattern> Pattern = NamePattern::create(R.Subject);
  if (!Pattern)
    return Pattern.takeError();
  if (R.Inputs.size() == 1 && StringRef(R.Inputs.front()).ends_with(".xir")) {
    Expected<Graph> G = readGraph(R.Inputs.front());
    if (!G)
      return G.takeError();
    ReadableNames Names;
    return printWhy(outs(), *G, Liveness(*G), *Pattern, Names);
  }
  Expected<Options> Opts = optionsOf(R);
  if (!Opts)
    return Opts.takeError();
  Opts->Why.push_back(*Pattern);
  Opts->WhyMustMatch = true;
  LLVMContext Context;
  return optimize(R, *Opts, Context).takeError();
}
