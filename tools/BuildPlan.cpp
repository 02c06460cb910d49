// No flag of the user's may be lost. Setting CFLAGS or RUSTFLAGS would replace
// those in a Makefile or in Cargo's configuration, so each build tool is
// reached another way:
//
//   SwiftPM   has options that only add.
//   CMake     includes a file of xlto's after the project's own set-up.
//   Cargo     runs a stand-in for rustc, which adds flags to Cargo's.
//   the rest  find stand-ins for the C and C++ compilers first on PATH.

#include "tools/BuildPlan.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Threading.h"

using namespace llvm;
using namespace xlto;

namespace {

class Planner {
public:
  Planner(ArrayRef<std::string> Command, StringRef Prefix)
      : Words(Command), Prefix(Prefix) {}

  BuildPlan run() {
    std::string Tool = sys::path::filename(Words.front()).str();
    if (Tool == "swift")
      planSwiftPM();
    else if (Tool == "swiftc")
      Words.insert(Words.end(), {"-lto=llvm-full", "-ld-path=" + linker()});
    else if (Tool == "cmake")
      planCMake();
    else if (Tool == "rustc")
      Words.front() = standInForRustc(Words.front());
    else if (Tool == "cargo")
      planCargo();
    else
      planOther();
    Plan.Commands.insert(Plan.Commands.begin(), Words);
    return std::move(Plan);
  }

private:
  std::string inPrefix(StringRef Path) const {
    return (Prefix + "/" + Path).str();
  }
  std::string linker() const { return inPrefix("bin/ld.xlto"); }
  bool hasWord(ArrayRef<StringRef> Any) const {
    return any_of(Words, [&](StringRef Word) {
      return is_contained(Any, Word.split('=').first);
    });
  }

  void planSwiftPM() {
    Plan.Hint = "`xlto run swift` takes `build`, `run` and `test`.";
    if (Words.size() < 2 ||
        !is_contained({"build", "run", "test"}, StringRef(Words[1])))
      return;
    Plan.Hint = "SwiftPM links only executables and dynamic libraries.";
    std::vector<std::string> Added{"-Xswiftc", "-ld-path=" + linker()};
    if (!hasWord({"--experimental-lto-mode"}))
      Added.insert(Added.begin(), {"--experimental-lto-mode", "full"});
    // Swift 6.3's libXCTest has no search path of its own, so it loads only
    // after Foundation. With LTO, SwiftPM names the two in the other order.
    if (Words[1] == "test")
      Added.insert(Added.end(), {"-Xlinker", "-lFoundation"});
    // What follows the name of the program in `swift run` is the program's.
    Words.insert(Words.begin() + 2, Added.begin(), Added.end());
  }

  /// The value of `-X VALUE` or `-XVALUE` that starts with `Lead`, without it.
  std::optional<std::string> cmakeOption(StringRef Option,
                                         StringRef Lead = "") const {
    std::optional<std::string> Found;
    for (size_t At = 1; At < Words.size(); ++At) {
      StringRef Value = Words[At];
      if (!Value.consume_front(Option))
        continue;
      if (Value.empty() && At + 1 < Words.size())
        Value = Words[++At];
      if (Value.consume_front(Lead))
        Found = Value.str();
    }
    return Found;
  }

  /// From the command line, or else from the cache of an earlier run.
  std::string cmakeVariable(StringRef Name, StringRef Folder) const {
    for (StringRef Next : {"=", ":"})
      if (auto Given = cmakeOption("-D", (Name + Next).str()))
        return Next == "=" ? *Given : StringRef(*Given).split('=').second.str();
    if (auto Cache = MemoryBuffer::getFile(Folder + "/CMakeCache.txt"))
      for (StringRef Line : split((*Cache)->getBuffer(), '\n'))
        if (Line.split(':').first == Name)
          return Line.split('=').second.str();
    return "";
  }

  void planCMake() {
    Plan.Hint = "The build folder must be configured by `xlto run cmake -B "
                "FOLDER`, and for Clang. One that has GCC in its cache needs "
                "--fresh.";
    if (hasWord({"--build", "--install", "--workflow", "--open", "-E", "-P",
                 "--version", "--help"}))
      return;
    for (auto [Variable, Suffix] : {std::pair("CC", ""), {"CXX", "++"}})
      if (!sys::Process::GetEnv(Variable))
        Plan.Environment.emplace_back(Variable,
                                      XLTO_CLANG + std::string(Suffix));

    std::optional<std::string> Folder = cmakeOption("-B");
    constexpr StringLiteral File = "xltoProject.cmake";
    std::string Own =
        cmakeVariable("CMAKE_PROJECT_INCLUDE", Folder.value_or("."));
    if (!Own.empty() && sys::path::filename(Own) != File)
      Words.push_back("-DXLTO_PROJECT_INCLUDE=" + Own);
    Words.push_back("-DCMAKE_PROJECT_INCLUDE=" + inPrefix("lib/cmake/xlto/") +
                    File.str());
    Plan.Notes.push_back(File.str() + " adds -flto and --ld-path=ld.xlto to "
                                      "each target that Clang builds.");
    if (!Folder) {
      Plan.Hint =
          "Now build the project, with `xlto run cmake --build FOLDER`.";
      return;
    }
    Plan.Commands.push_back({Words.front(), "--build", *Folder});
    if (!sys::Process::GetEnv("CMAKE_BUILD_PARALLEL_LEVEL"))
      Plan.Commands.back().push_back(
          "-j" + utostr(hardware_concurrency().compute_thread_count()));
  }

  std::string standInForRustc(const std::string &Real) {
    std::string StandIn = inPrefix("lib/xlto/rustc");
    if (Real != StandIn)
      Plan.Environment.emplace_back("XLTO_RUSTC", Real);
    Plan.Notes.emplace_back("That rustc adds -Clinker-plugin-lto, and links "
                            "through Clang with --ld-path=ld.xlto.");
    return StandIn;
  }

  void planCargo() {
    std::string StandIn =
        standInForRustc(sys::Process::GetEnv("RUSTC").value_or("rustc"));
    Plan.Environment.emplace_back("RUSTC", StandIn);
    Plan.Hint = "Cargo links only programs and dynamic libraries, and xlto "
                "takes only those for Linux.";
  }

  void planOther() {
    constexpr StringLiteral Flags = " -flto -fuse-ld=xlto -Qunused-arguments";
    Plan.Path = {inPrefix("lib/xlto/compilers"), inPrefix("bin")};
    Plan.Notes.emplace_back(
        "On that PATH, cc, c++, gcc, g++, clang and clang++ "
        "are Clang with -flto and --ld-path=ld.xlto.");
    planCargo();
    Plan.Hint = "The build must call its compiler as cc, c++, gcc, g++, clang "
                "or clang++, or else CC and CXX must name Clang.";

    // The user may have chosen a Clang that has no stand-in.
    auto IsClang = [](StringRef Compiler) {
      return Compiler.contains("clang");
    };
    for (const char *Variable : {"CC", "CXX"})
      if (auto Value = sys::Process::GetEnv(Variable); Value && IsClang(*Value))
        Plan.Environment.emplace_back(Variable, *Value + Flags.str());
    for (std::string &Word : drop_begin(Words))
      if (auto [Variable, Value] = StringRef(Word).split('=');
          (Variable == "CC" || Variable == "CXX") && IsClang(Value))
        Word += Flags;
    if (sys::path::filename(Words.front()).starts_with("clang"))
      Words.insert(Words.begin() + 1,
                   {"-flto", "-fuse-ld=xlto", "-Qunused-arguments"});
  }

  std::vector<std::string> Words;
  StringRef Prefix;
  BuildPlan Plan;
};

} // namespace

BuildPlan xlto::planBuild(ArrayRef<std::string> Command, StringRef Prefix) {
  return Planner(Command, Prefix).run();
}

std::string xlto::shellWord(StringRef Word) {
  if (!Word.empty() && all_of(Word, [](char C) {
        return isAlnum(C) || StringRef("-_./=+,:@%").contains(C);
      }))
    return Word.str();
  return "'" + join(split(Word, '\''), "'\\''") + "'";
}

void BuildPlan::print(raw_ostream &OS) const {
  if (!Path.empty())
    OS << "export PATH=" << shellWord(join(Path, ":")) << ":\"$PATH\"\n";
  for (const auto &[Name, Value] : Environment)
    OS << "export " << Name << '=' << shellWord(Value) << '\n';
  ListSeparator And(" &&\n");
  for (const std::vector<std::string> &Words : Commands)
    OS << And << join(map_range(Words, shellWord), " ");
  OS << '\n';
  for (const std::string &Note : Notes)
    OS << "# " << Note << '\n';
}
