// ld.xlto: takes an ld.lld command line, with some --xlto- options mixed in.

#include "driver/Crash.h"
#include "driver/Link.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace xlto;

static constexpr StringLiteral Help =
    R"(xlto's options; all others are lld's, listed below:
  --xlto-passes=LIST   Any of devirtualize,specialize,dead-tables,dead-functions,cold-code, or none
  --xlto-keep=GLOB     Keep these symbols, by mangled or readable name
  --xlto-why=GLOB      Print why each match lives, or that it was removed
  --xlto-report=FILE   Write the report as .json, .html or .txt, or - to print it
  --xlto-emit-ir=FILE  Write the graph as .xir
  --xlto-growth=PERCENT
                       Let specialization add this much code (default: 1.5)
  --xlto-drop=rust-backtraces
                       Let a Rust panic print only its message
  --xlto-icu-locales=LIST
                       Keep only these of a static ICU's locales, and their parents
  --xlto-icu-charsets=LIST
                       Keep only these of its tables for charsets, or none
  --xlto-parts=N       Compile the program in N parts, or 1 to keep it whole
  --xlto-bisect=N      Make only the first N rewrites, and name the last
  --xlto-verify=each   Verify the module after each pass

)";

/// jemalloc reads this. A link chases pointers through gigabytes, and with huge
/// pages far fewer miss the processor's cache of addresses. They are slow to
/// clear, so even large ones are used again.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char *const malloc_conf =
    "thp:always,metadata_thp:auto,oversize_threshold:0,narenas:1,bin_shards:1-"
    "4096:4";

/// Returns only if the command line is wrong.
static Error run(StringRef Program, SmallVector<const char *> Words) {
  const Flavor *Driver = nullptr;
  if (Error Failure = takeFlavor(Program, Words).moveInto(Driver))
    return Failure;
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  append_range(Words, optionsInEnvironment(Saver));
  // Like lld, this must first learn how the response files are quoted.
  bool IsWindows =
      any_of(Words, [](StringRef Word) { return Word.starts_with("@"); }) &&
      Driver->Parse(Words).HasWindowsQuoting;
  if (Error Failure = cl::ExpansionContext(
                          Storage, IsWindows ? cl::TokenizeWindowsCommandLine
                                             : cl::TokenizeGNUCommandLine)
                          .expandResponseFiles(Words))
    return Failure;
  if (emulatesWasm(Words))
    Driver = &WasmFlavor;
  Options Opts;
  if (Error Failure = Opts.take(Words))
    return Failure;
  LinkOptions Line = Driver->Parse(Words);
  if (Line.ShowsHelp)
    outs() << Help;
  explainCrashes(Line.Output);
  linkAndExit(*Driver, Words, Line, Opts);
}

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);

  std::string Problem = toString(run(Argv[0], {Argv + 1, Argv + Argc}));
  WithColor::error(errs(), "ld.xlto") << Problem << '\n';
  return 1;
}
