// xlto: the standalone driver.

#include "tools/Commands.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include <CLI/CLI.hpp>

using namespace xlto;

static void addLinkOption(CLI::App &Command, Request &R,
                          const std::string &Name, const std::string &Type,
                          const std::string &Help) {
  auto Store = [&R, Name](const std::vector<std::string> &Values) {
    for (const std::string &Value : Values)
      R.Options.emplace_back(Name, Value);
  };
  Command
      .add_option_function<std::vector<std::string>>(
          "--" + Name + ",--xlto-" + Name, Store, Help)
      ->type_name(Type)
      ->allow_extra_args(false);
}

static void addKeepOption(CLI::App &Command, Request &R) {
  addLinkOption(Command, R, "keep", "GLOB",
                "Keep these symbols, by mangled or readable name");
}

static void addPassOptions(CLI::App &Command, Request &R) {
  addKeepOption(Command, R);
  addLinkOption(Command, R, "passes", "LIST",
                "Any of devirtualize,specialize,dead-tables,dead-functions,"
                "cold-code, or none (default: all)");
}

static void addRewriteOptions(CLI::App &Command, Request &R) {
  addPassOptions(Command, R);
  addLinkOption(Command, R, "why", "GLOB",
                "Print why each match lives, or that it was removed");
  addLinkOption(Command, R, "emit-ir", "FILE", "Write the graph as .xir");
  addLinkOption(Command, R, "growth", "PERCENT",
                "Let specialization add this much code (default: 1.5)");
  addLinkOption(Command, R, "drop", "rust-backtraces",
                "Let a Rust panic print only its message");
  addLinkOption(Command, R, "bisect", "N",
                "Make only the first N rewrites, and name the last");
  addLinkOption(Command, R, "verify", "each",
                "Verify the module after each pass");
}

static void addVisibleOptions(CLI::App &Command, Request &R) {
  Command
      .add_option("--visible", R.Visible,
                  "The symbols that the outside can see, such as main "
                  "(default: all that are not private)")
      ->type_name("GLOB,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  Command
      .add_option("--visible-list", R.VisibleLists,
                  "The same, one on each line")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

static CLI::Option *addInputs(CLI::App &Command, Request &R,
                              const std::string &Help) {
  return Command.add_option("inputs", R.Inputs, Help)
      ->type_name("FILE")
      ->required();
}

static CLI::Option *addOutput(CLI::App &Command, Request &R,
                              const std::string &Help) {
  return Command.add_option("-o,--output", R.Output, Help)->type_name("FILE");
}

static int run(int Argc, char **Argv) {
  CLI::App App("A whole-program link-time optimizer", "xlto");
  App.set_version_flag("--version", "xlto " XLTO_VERSION);
  App.require_subcommand(1);
  App.failure_message([](const CLI::App *, const CLI::Error &Failure) {
    return "xlto: error: " + std::string(Failure.what()) + "; see --help\n";
  });
  Request R;

  RunRequest Build;
  CLI::App &Run = *App.add_subcommand(
      "run", "Run a build, such as `xlto run make`, and link it with xlto");
  Run.add_flag("--print", Build.OnlyPrints, "Only show what would be run");
  Run.add_flag("--compare,!--no-compare", Build.Compares,
               "Link each program with lld as well, to compare sizes");
  Run.add_option("command", Build.Command, "The build's own command line")
      ->type_name("WORD")
      ->required();
  Run.positionals_at_end();

  CLI::App &Link = *App.add_subcommand("link", "Link bitcode into a program");
  addInputs(Link, R, "Bitcode, objects and libraries");
  addOutput(Link, R, "The program (default: a.out)");
  addRewriteOptions(Link, R);
  addLinkOption(Link, R, "report", "FILE",
                "Write the report as .json, .html or .txt, or - to print it");
  addLinkOption(Link, R, "parts", "N",
                "Compile the program in N parts, or 1 to keep it whole");
  Link.add_option("-X,--linker", R.LinkerArguments,
                  "Pass an argument to the linker, as in --linker=-lz")
      ->type_name("ARGUMENT")
      ->allow_extra_args(false);

  CLI::App &Opt = *App.add_subcommand("opt", "Merge and optimize bitcode");
  addInputs(Opt, R, "Bitcode or LLVM assembly");
  addOutput(Opt, R, "The merged module, or - for standard output")->required();
  Opt.add_flag("-S,--text", R.WritesText, "Write LLVM assembly");
  addVisibleOptions(Opt, R);
  addRewriteOptions(Opt, R);

  CLI::App &Ir =
      *App.add_subcommand("ir", "Print the graph of bitcode as .xir");
  addInputs(Ir, R, "Bitcode or LLVM assembly");
  addOutput(Ir, R, "The graph (default: standard output)");
  addVisibleOptions(Ir, R);
  addKeepOption(Ir, R);

  CLI::App &Solve = *App.add_subcommand("solve", "Say what lives in a graph");
  addInputs(Solve, R, "An .xir file")->expected(1);
  addOutput(Solve, R, "The list (default: standard output)");

  CLI::App &Why = *App.add_subcommand("why", "Explain why something lives");
  Why.add_option("name", R.Subject, "A mangled or readable name")
      ->type_name("GLOB")
      ->required();
  addInputs(
      Why, R,
      "A program from `xlto run`, a .json report, an .xir file, or bitcode");
  Why.add_flag("--all", R.GivesAllReasons, "Give every independent reason");
  addVisibleOptions(Why, R);
  addPassOptions(Why, R);

  CLI::App &Report =
      *App.add_subcommand("report", "Show what takes the space in a program");
  addInputs(Report, R, "A program from `xlto run`, or a .json report")
      ->expected(1, 2);
  addOutput(Report, R,
            "An .html, .json or .txt file (default: standard output)");
  CLI::Option *Diff =
      Report.add_flag("--diff", R.IsDiff, "Compare an old link with a new one");
  Report
      .add_option("--limit", R.Limit,
                  "Exit with 2 if code and data grew by more, as in 10K or 2%")
      ->type_name("SIZE")
      ->needs(Diff);

  CLI11_PARSE(App, Argc, Argv);
  if (R.Output.empty())
    R.Output = Link ? "a.out" : "-";

  llvm::ExitOnError Check("xlto: error: ");
  std::string Self =
      llvm::sys::fs::getMainExecutable(Argv[0], reinterpret_cast<void *>(&run));
  if (Run)
    return Check(runBuild(Build, Self));
  if (Link)
    return Check(runLink(R, Self));
  if (Report)
    return Check(runReport(R));
  auto *Command = Opt ? runOpt : Ir ? runIr : Solve ? runSolve : runWhy;
  Check(Command(R));
  return 0;
}

int main(int Argc, char **Argv) {
  llvm::InitLLVM Init(Argc, Argv);
  return run(Argc, Argv);
}
