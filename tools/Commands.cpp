#include "tools/Commands.h"
#include "driver/Optimizer.h"
#include "driver/VisibleSymbols.h"
#include "ir/Text.h"
#include "merge/Standalone.h"
#include "passes/repair/Repairs.h"
#include "report/Formats.h"
#include "report/SavedLink.h"
#include "support/System.h"
#include "tools/RuntimeLibraries.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeWriter.h"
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
  for (const std::vector<std::string> *Group :
       {&std::as_const(Own), &std::as_const(Runtime->Before), &R.Inputs,
        &R.LinkerArguments, &std::as_const(Runtime->After)})
    for (const std::string &Argument : *Group)
      Command.insert(Command.end(), {"-Xlinker", Argument});

  std::string Problem;
  int Status = sys::ExecuteAndWait(
      XLTO_CLANG, SmallVector<StringRef>(Command.begin(), Command.end()),
      std::nullopt, {}, 0, 0, &Problem);
  if (Status < 0)
    return createStringError("cannot run " XLTO_CLANG ": " + Problem);
  return Status;
}

static Expected<std::unique_ptr<Module>>
optimize(const Request &R, const Options &Opts, LLVMContext &Context) {
  Expected<VisibleSymbols> Visible =
      VisibleSymbols::read(R.Visible, R.VisibleLists);
  if (!Visible)
    return Visible.takeError();
  Expected<std::unique_ptr<Module>> M =
      mergeFiles(R.Inputs, Context, repairSwiftBitcode);
  if (!M)
    return M.takeError();

  Optimizer Xlto(Opts, warn);
  World Outside = Visible->worldOf(**M, Xlto.names());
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
  return writeFile(R.Output, [&](raw_ostream &OS) {
    if (R.WritesText)
      (*M)->print(OS, nullptr);
    else
      WriteBitcodeToFile(**M, OS);
  });
}

Error xlto::runIr(const Request &R) {
  Expected<Options> Opts = optionsOf(R);
  if (!Opts)
    return Opts.takeError();
  Opts->Passes.Chosen = PassSelection::none();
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
  return writeFile(R.Output, [&](raw_ostream &OS) {
    for (NodeId Id : G->ids()) {
      OS << (Live.isLive(Id) ? "live " : "dead ");
      printName(OS, (*G)[Id]);
      OS << '\n';
    }
  });
}

static Error answerFrom(const Report &Link, const NamePattern &Pattern,
                        const Request &R, StringRef Where) {
  if (!R.Options.empty() || !R.Visible.empty() || !R.VisibleLists.empty())
    warn(R.Inputs.front() + " is solved already, so only --all has an effect");
  if (printWhy(outs(), Link, Pattern, R.GivesAllReasons))
    return Error::success();
  return createStringError("'" + Pattern.text() + "' matches no symbol in " +
                           Where + suggestNames(Link, Pattern));
}

Expected<int> xlto::runReport(const Request &R) {
  if (R.Inputs.size() != (R.IsDiff ? 2 : 1))
    return createStringError(R.IsDiff ? "--diff takes two reports, old and new"
                                      : "two reports need --diff");
  std::vector<Report> Links;
  for (const std::string &Path : R.Inputs)
    if (Error Failure =
            readSavedLink(Path, warn).moveInto(Links.emplace_back()))
      return Failure;
  const Report &Old = Links.front();
  const Report &New = Links.back();
  if (!R.IsDiff) {
    if (Error Failure = writeReport(R.Output, New))
      return Failure;
    return 0;
  }

  std::optional<uint64_t> Limit;
  if (!R.Limit.empty())
    if (Error Failure = parseLimit(R.Limit, Old.LoadedSize).moveInto(Limit))
      return createStringError("--limit: " + toString(std::move(Failure)));
  if (Error Failure = writeFile(
          R.Output, [&](raw_ostream &OS) { printDiff(OS, Old, New); }))
    return Failure;
  if (!Limit || New.LoadedSize <= Old.LoadedSize + *Limit)
    return 0;
  WithColor::error(errs(), "xlto")
      << New.Program << " grew by " << New.LoadedSize - Old.LoadedSize
      << " bytes, and the limit is " << *Limit << '\n';
  return 2;
}

Error xlto::runWhy(const Request &R) {
  Expected<NamePattern> Pattern = NamePattern::create(R.Subject);
  if (!Pattern)
    return Pattern.takeError();
  StringRef Only = R.Inputs.size() == 1 ? StringRef(R.Inputs.front()) : "";
  if (leadsToSavedLink(Only)) {
    Expected<Report> Link = readSavedLink(Only, warn);
    return Link ? answerFrom(*Link, *Pattern, R, Only) : Link.takeError();
  }
  if (Only.ends_with(".xir")) {
    Expected<Graph> G = readGraph(Only);
    if (!G)
      return G.takeError();
    ReadableNames Names;
    Recorder Record(Names);
    Record.addGraph(CausedGraph(std::move(*G)), nullptr);
    return answerFrom(Record.report(), *Pattern, R, "the bitcode");
  }
  Expected<Options> Opts = optionsOf(R);
  if (!Opts)
    return Opts.takeError();
  Opts->Why.push_back(*Pattern);
  Opts->WhyMustMatch = true;
  Opts->WhyAll = R.GivesAllReasons;
  LLVMContext Context;
  return optimize(R, *Opts, Context).takeError();
}
