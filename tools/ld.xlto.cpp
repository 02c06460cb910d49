// ld.xlto: takes an ld.lld command line, with some --xlto- options mixed in.

#include "driver/Link.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace xlto;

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
  --xlto-passes=LIST   Any of devirtualize,specialize,dead-tables,dead-functions,cold-code, or none
  --xlto-keep=GLOB     Keep these symbols, by mangled or readable name
  --xlto-why=GLOB      Print why each match lives, or that it was removed
  --xlto-report=FILE   Write the report as .json, .html or .txt, or - to print it
  --xlto-emit-ir=FILE  Write the graph as .xir
  --xlto-growth=PERCENT
                       Let specialization add this much code (default: 1.5)
  --xlto-parts=N       Compile the program in N parts, or 1 to keep it whole
  --xlto-bisect=N      Make only the first N rewrites, and name the last
  --xlto-verify=each   Verify the module after each pass

)";

static constexpr const char *CrashAdvice =
    R"(ld.xlto: internal error. To report it, link again with
  XLTO_OPTIONS=--reproduce=/tmp/link.tar
in the environment, and send that archive, which holds your program's code.
`ld.xlto @response.txt` in its folder replays the link.
)";

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  setBugReportMsg(CrashAdvice);
  BumpPtrAllocator Storage;
  SmallVector<const char *> Arguments(Argv + 1, Argv + Argc);
  // rustc names the flavor when it runs lld directly.
  if (Arguments.size() >= 2 && StringRef(Arguments[0]) == "-flavor")
    Arguments.erase(Arguments.begin(), Arguments.begin() + 2);

  StringSaver Saver(Storage);
  append_range(Arguments, optionsInEnvironment(Saver));

  Options Opts;
  Error Failure = expandResponseFiles(Arguments, Storage);
  if (!Failure)
    Failure = Opts.take(Arguments);
  if (Failure) {
    WithColor::error(errs(), "ld.xlto") << toString(std::move(Failure)) << '\n';
    return 1;
  }
  CommandLine Line(Arguments);
  if (Line.has({"help"}))
    outs() << Help;

  linkAndExit(Line, Opts);
}
