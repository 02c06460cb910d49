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
  addLinkOption(Command, R, "bisect", "N",
                "Make only the first N rewrites, and name the last");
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

  CLI::App &Link = *App.add_subcommand("link", "Link bitcode into a program");
  addInputs(Link, R, "Bitcode, objects and libraries");
  addOutput(Link, R, "The program (default: a.out)");
  addRewriteOptions(Link, R);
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
  addInputs(Why, R, "An .xir file, or bitcode");
  addVisibleOptions(Why, R);
  addPassOptions(Why, R);

  CLI11_PARSE(App, Argc, Argv);
  if (R.Output.empty())
    R.Output = Link ? "a.out" : "-";

  llvm::ExitOnError Check("xlto: error: ");
  if (Link)
    return Check(runLink(R, llvm::sys::fs::getMainExecutable(
                                Argv[0], reinterpret_cast<void *>(&run))));
  auto *Command = Opt ? runOpt : Ir ? runIr : Solve ? runSolve : runWhy;
  Check(Command(R));
  return 0;
}

int main(int Argc, char **Argv) {
  llvm::InitLLVM Init(Argc, Argv);
  return run(Argc, Argv);
}
