// No flag of the user's may be lost. Setting CFLAGS or RUSTFLAGS would replace
// those in a Makefile or in Cargo's configuration, so each build tool is
// reached another way:
//
//   SwiftPM   has options that only add.
//   CMake     includes a file of xlto's, which gives each target a launcher.
//   Cargo     runs a stand-in for rustc, which adds flags to Cargo's.
//   the rest  find stand-ins for the C and C++ compilers first on PATH.
//
// The launcher and the stand-ins see each command whole, so they decide what it
// gets. They are in tools/stand-ins.

#include "tools/BuildPlan.h"
#include "tools/Ask.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Threading.h"

using namespace llvm;
using namespace xlto;

static std::string environment(StringRef Name) {
  return sys::Process::GetEnv(Name).value_or("");
}

/// Splits as a shell does, but expands and runs nothing.
static std::vector<std::string> wordsOf(StringRef Text) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

/// What xlto-cc takes as --clang, or nothing unless the words run a Clang for
/// Linux or WebAssembly.
static std::string clangVersionOf(std::vector<std::string> Compiler) {
  Compiler.emplace_back("--version");
  std::string Answer = ask(Compiler);
  StringRef Rest = StringRef(Answer).split("clang version ").second;
  std::string Major = Rest.take_while(isDigit).str();
  if (Rest.contains("Target: wasm") && !Rest.contains("-emscripten"))
    return Major + "-wasm";
  return Rest.contains("linux") ? Major : "";
}

/// The file to which PATH leads that name, or nothing if it is the system's.
static std::string ownProgram(StringRef Name) {
  ErrorOr<std::string> Found = sys::findProgramByName(Name);
  SmallString<128> Real;
  if (Found && !sys::fs::equivalent(*Found, "/usr/bin/" + Name))
    std::ignore = sys::fs::real_path(*Found, Real);
  return Real.str().str();
}

namespace {

class Planner {
public:
  Planner(ArrayRef<std::string> Command, StringRef Prefix)
      : Words(Command), Prefix(Prefix),
        Tool(sys::path::filename(Command.front())) {}

  BuildPlan run() {
    if (Tool == "swift")
      planSwiftPM();
    else if (Tool == "swiftc")
      planSwiftc();
    else if (Tool == "cmake")
      planCMake();
    else if (Tool == "rustc")
      Words.front() = standInForRustc(Words.front());
    else if (Tool == "cargo")
      planCargo();
    else
      planOther();
    if (mayLinkNothing())
      Plan.Hint.clear();
    Plan.Commands.insert(Plan.Commands.begin(), Words);
    return std::move(Plan);
  }

private:
  std::string inPrefix(const Twine &Path) const {
    return (Prefix + "/" + Path).str();
  }
  std::string linker() const { return inPrefix("bin/ld.xlto"); }
  std::string wasmLinkerFlag() const {
    return "-B" + inPrefix("lib/xlto/wasm");
  }
  std::string standIn(StringRef Name) const {
    return inPrefix("lib/xlto/compilers/" + Name);
  }
  bool hasWord(ArrayRef<StringRef> Any) const {
    return any_of(Words, [&](StringRef Word) {
      return is_contained(Any, Word.split('=').first);
    });
  }
  std::string lastValueOf(ArrayRef<StringRef> Names,
                          const std::string &Default = "") const {
    std::vector<std::string> Values = valuesOf(Words, Names);
    return Values.empty() ? Default : Values.back();
  }

  /// Whether the command names a step that tests, installs or only answers.
  bool mayLinkNothing() const {
    return hasWord({"--install", "--show-bin-path", "--version", "--help"}) ||
           any_of(drop_begin(Words), [](StringRef Word) {
             return Word.find_first_of("/=") == StringRef::npos &&
                    (Word.contains("test") || Word.contains("check") ||
                     Word.contains("install") || Word.ends_with("clean") ||
                     Word.ends_with("config"));
           });
  }

  /// Whether swiftc, given these flags, optimizes and leaves the choice of a
  /// linker to xlto. If not, the plan says why.
  bool suitsSwift(ArrayRef<std::string> Flags, bool Optimizes) {
    for (StringRef Flag : Flags) {
      if (is_contained({"-O", "-Osize", "-Ounchecked", "-Onone"}, Flag))
        Optimizes = Flag != "-Onone";
      if ((Flag.starts_with("-use-ld=") || Flag.starts_with("-ld-path=")) &&
          !Flag.ends_with("lld") && !Flag.ends_with("xlto")) {
        Plan.LeftAlone =
            "The build chooses its own linker, " + Flag.str() +
            ". xlto takes the place of only the default one, or of lld.";
        return false;
      }
    }
    if (!Optimizes)
      Plan.LeftAlone = "Unoptimized code is left alone. To use xlto, build "
                       "with -c release, or with -O.";
    return Optimizes;
  }

  /// Before 6.2, swiftc may leave bitcode out of a link for WebAssembly. The
  /// objects are then pruned as they are.
  bool swiftLinksBitcodeFor(StringRef Target) {
    std::string Answer =
        Target.contains("wasm") ? ask({Words.front(), "--version"}) : "";
    if (!StringRef(Answer).contains("Swift version 6.0") &&
        !StringRef(Answer).contains("Swift version 6.1"))
      return true;
    Plan.LeftAlone = "For WebAssembly, xlto takes bitcode from Swift 6.2 on. "
                     "Until then it only prunes the objects and the runtime.";
    return false;
  }

  /// LTO would rename an object, or put bitcode in assembly's or an archive's
  /// place.
  bool swiftcCanUseBitcode() const {
    if (hasWord({"-lto", "-emit-bc"}) ||
        (hasWord({"-c", "-emit-object"}) && hasWord({"-o"})))
      return true;
    std::vector<std::string> Question = Words;
    Question.emplace_back("-driver-print-actions");
    std::string Answer = ask(Question);
    return StringRef(Answer).contains(": link, ") && !hasWord({"-static"});
  }

  void planSwiftc() {
    if (!swiftcCanUseBitcode())
      return;
    bool OnlyLinks =
        none_of(Words, [](StringRef Word) { return Word.ends_with(".swift"); });
    if (!suitsSwift(Words, OnlyLinks || hasWord({"-lto"})))
      return;
    std::string Target = lastValueOf({"-target"});
    if (!hasWord({"-lto"}) && swiftLinksBitcodeFor(Target))
      Words.emplace_back("-lto=llvm-full");
    if (Target.starts_with("wasm"))
      Words.insert(Words.end(), {"-Xclang-linker", wasmLinkerFlag()});
    else
      Words.push_back("-ld-path=" + linker());
  }

  bool usesSwiftBuild() const {
    std::string Chosen = lastValueOf({"--build-system"});
    if (!Chosen.empty())
      return Chosen == "swiftbuild";
    return StringRef(ask({Words.front(), "build", "--help"}))
        .contains("swiftbuild)");
  }

  void planSwiftPM() {
    if (Words.size() < 2 ||
        !is_contained({"build", "run", "test"}, StringRef(Words[1])))
      return;
    bool HasMode = hasWord({"--experimental-lto-mode"});
    bool IsRelease =
        is_contained(valuesOf(Words, {"-c", "--configuration"}), "release");
    if (!suitsSwift(valuesOf(Words, {"-Xswiftc"}), IsRelease || HasMode))
      return;
    if (Words[1] == "build")
      Plan.Hint = "SwiftPM links only executables and dynamic libraries.";
    std::vector<std::string> Added;
    std::string Target = join(
        valuesOf(Words, {"--swift-sdk", "--triple", "--destination"}), " ");
    // An SDK's name need not tell its target. Each flag is for one kind of
    // link.
    if (!StringRef(Target).contains("wasm"))
      Added = {"-Xswiftc", "-ld-path=" + linker()};
    if (!Target.empty())
      Added.insert(Added.end(), {"-Xswiftc", "-Xclang-linker", "-Xswiftc",
                                 wasmLinkerFlag()});
    if (!HasMode && swiftLinksBitcodeFor(Target))
      Added.insert(Added.begin(), {"--experimental-lto-mode", "full"});
    // Swift 6.3's libXCTest has no search path of its own, so it loads only
    // after Foundation. With LTO, SwiftPM names the two in the other order.
    if (Words[1] == "test")
      Added.insert(Added.end(), {"-Xlinker", "-lFoundation"});
    // What follows the name of the program in `swift run` is the program's.
    Words.insert(Words.begin() + 2, Added.begin(), Added.end());
    if (!usesSwiftBuild())
      return;
    std::string Scratch =
        lastValueOf({"--scratch-path", "--build-path"},
                    lastValueOf({"--package-path"}, ".") + "/.build");
    Words.insert(Words.begin(),
                 {inPrefix("lib/xlto/swiftbuild"), Scratch + "/xlto"});
    Plan.Notes.emplace_back("That script has Swift Build link with ld.xlto.");
  }

  /// CMake takes `-B FOLDER`, `-BFOLDER` and `-B=FOLDER`.
  std::string cmakeFolder() const {
    std::string Folder;
    for (size_t At = 1; At < Words.size(); ++At)
      if (StringRef Value = Words[At]; Value.consume_front("-B")) {
        if (Value.empty() && At + 1 < Words.size())
          Value = Words[++At];
        else
          Value.consume_front("=");
        Folder = Value.str();
      }
    return Folder;
  }

  /// xltoCache.cmake cannot see a preset's variables, so CMake is asked.
  void keepIncludeOfPreset() {
    std::string Preset = lastValueOf({"--preset"});
    if (Preset.empty())
      return;
    std::vector<std::string> Question = Words;
    erase(Question, "--fresh");
    Question.emplace_back("-N");
    std::string Answer = ask(Question);
    for (StringRef Line : split(Answer, '\n'))
      if (auto [Name, Value] = Line.trim().split('=');
          Name.split(':').first == "CMAKE_PROJECT_INCLUDE_BEFORE")
        Words.push_back("-DXLTO_PROJECT_INCLUDE=" + Value.trim('"').str());
  }

  /// Empty if CMake should find the compiler that the user has put on PATH.
  std::string compilerForCMake(StringRef Name, StringRef Suffix) const {
    std::string Own = ownProgram(Name);
    if (Own.empty())
      return XLTO_CLANG + Suffix.str();
    // Given a cache's link, the stand-in runs Clang through that cache.
    bool IsCache =
        is_contained({"ccache", "sccache", "distcc"}, sys::path::filename(Own));
    return IsCache ? standIn(Name) : "";
  }

  void chooseCompilersForCMake() {
    // A compiler for one language is a choice of toolchain for both.
    std::string Chosen = environment("CC") + environment("CXX");
    if (!Chosen.empty() && !StringRef(Chosen).contains("clang"))
      return;
    for (auto [Variable, Name, Suffix] :
         {std::tuple("CC", "cc", ""), {"CXX", "c++", "++"}})
      if (std::string Compiler = compilerForCMake(Name, Suffix);
          environment(Variable).empty() && !Compiler.empty())
        Plan.Environment.emplace_back(Variable, Compiler);
  }

  void planCMake() {
    if (hasWord({"--open", "-E", "-P"}))
      return;
    Plan.Hint = "The folder must be configured by `xlto run cmake`, and for "
                "Clang. One that has GCC in its cache needs --fresh.";
    if (hasWord({"--build", "--install", "--workflow", "--version", "--help"}))
      return;
    chooseCompilersForCMake();
    std::string Folder = cmakeFolder();
    keepIncludeOfPreset();
    Words.insert(Words.end(),
                 {"-C", inPrefix("lib/cmake/xlto/xltoCache.cmake")});
    Plan.Notes.emplace_back("xltoCache.cmake has each command of Clang's run "
                            "by xlto-cc, which adds -flto and ld.xlto.");
    if (Folder.empty()) {
      Plan.Hint.clear();
      return;
    }
    Plan.Commands.push_back({Words.front(), "--build", Folder});
    if (environment("CMAKE_BUILD_PARALLEL_LEVEL").empty())
      Plan.Commands.back().push_back(
          "-j" + utostr(hardware_concurrency().compute_thread_count()));
  }

  std::string standInForRustc(const std::string &Real) {
    std::string StandIn = inPrefix("lib/xlto/rustc");
    if (Real != StandIn)
      Plan.Environment.emplace_back("XLTO_RUSTC", Real);
    Plan.Notes.emplace_back("That rustc has optimized programs linked from "
                            "bitcode, by ld.xlto.");
    return StandIn;
  }

  /// The rustc that Cargo would run.
  std::string cargosRustc() const {
    if (std::string Chosen = environment("RUSTC"); !Chosen.empty())
      return Chosen;
    if (Tool != "cargo" && !sys::fs::exists("Cargo.toml"))
      return "rustc";
    // `cargo config` is not stable yet. It prints `KEY = "VALUE" # ORIGIN`.
    std::vector<std::string> Question = sameCargo(Words);
    Question.insert(Question.begin(), {"env", "RUSTC_BOOTSTRAP=1"});
    Question.insert(Question.end(), {"-Zunstable-options", "config", "get",
                                     "--show-origin", "build.rustc"});
    std::string Answer = ask(Question);
    auto [Value, Origin] = StringRef(Answer).split(" = ").second.split(" # ");
    SmallString<128> Path(Value.trim("\"'"));
    if (Path.empty())
      return "rustc";
    // A relative path starts from the folder that holds `.cargo`.
    if (Path.str().contains('/')) {
      if (Origin.starts_with('/'))
        sys::path::make_absolute(
            sys::path::parent_path(sys::path::parent_path(Origin)), Path);
      std::ignore = sys::fs::make_absolute(Path);
    }
    return Path.str().str();
  }

  /// An alias or a plug-in may choose any profile, so those do not count.
  bool usesDevProfile() const {
    auto IsRelease = [](StringRef Word) {
      return Word == "--release" ||
             (Word.consume_front("-") && Word.ltrim("qv").starts_with('r'));
    };
    auto Own = make_range(Words.begin(), find(Words, "--"));
    auto Step = find_if(drop_begin(Own), [](StringRef Word) {
      return isAlpha(Word.empty() ? '-' : Word.front());
    });
    return Tool == "cargo" && Step != Own.end() &&
           is_contained({"build", "b", "check", "c", "clippy", "doc", "d",
                         "run", "r", "rustc", "test", "t"},
                        StringRef(*Step)) &&
           none_of(Own, IsRelease) &&
           is_contained({"dev", "test"},
                        StringRef(lastValueOf({"--profile"}, "dev")));
  }

  void planCargo() {
    std::string StandIn = standInForRustc(cargosRustc());
    Plan.Environment.emplace_back("RUSTC", StandIn);
    // Cargo would file each rustc's answers under the one stand-in.
    Plan.Environment.emplace_back("CARGO_CACHE_RUSTC_INFO", "0");
    if (usesDevProfile())
      Plan.Environment.emplace_back("XLTO_CARGO_DEV", "1");
    if (hasWord({"build", "b", "rustc"}))
      Plan.Hint = "Cargo links only programs and dynamic libraries, and xlto "
                  "takes only those for Linux or WebAssembly.";
  }

  /// The command's words, and those of any script that it gives a shell.
  bool mentions(ArrayRef<StringRef> Any) const {
    return any_of(Words, [&](StringRef Script) {
      return any_of(wordsOf(Script), [&](StringRef Word) {
        Word = Word.rtrim(";&|)");
        return is_contained(Any, Word.starts_with('-')
                                     ? Word.split('=').first
                                     : sys::path::filename(Word));
      });
    });
  }

  /// Whether the command records its compilers, for a later build to use.
  bool configures() const {
    if (Tool == "meson")
      return !hasWord({"compile", "test", "install"});
    return mentions({"configure", "Configure", "autogen.sh", "meson"});
  }

  /// Autoconf takes no quotes in CC, so an odd path is left to PATH.
  std::string spell(StringRef Name) const {
    std::string Path = standIn(Name);
    if (Tool == "meson" || shellWord(Path) == Path)
      return shellWord(Path);
    return Name.str();
  }

  /// What a compiler's name in CC or CXX becomes, if it has a stand-in.
  std::string resolve(StringRef Name) const {
    // Whoever names GCC wants it, here and in a folder that records it.
    if (Name == "gcc" || Name == "g++")
      if (ErrorOr<std::string> Found = sys::findProgramByName(Name);
          Found && clangVersionOf({*Found}).empty())
        return shellWord(*Found);
    return configures() ? spell(Name) : Name.str();
  }

  /// What a value of CC or CXX becomes. It may hold a launcher and flags.
  std::string throughXlto(StringRef Compiler) const {
    SmallVector<StringRef> Parts;
    SplitString(Compiler, Parts);
    for (StringRef Part : Parts) {
      if (Part.contains("/lib/xlto/") || Part == "xlto-cc")
        return Compiler.str();
      if (!Part.contains('/') && sys::fs::is_regular_file(standIn(Part)))
        return std::string(Compiler.begin(), Part.begin()) + resolve(Part) +
               std::string(Part.end(), Compiler.end());
    }
    std::string Version = clangVersionOf(wordsOf(Compiler));
    if (Version.empty())
      return Compiler.str();
    return spell("xlto-cc") + " --clang=" + Version + " " + Compiler.str();
  }

  /// What a configure step would have chosen, by the stand-in's full name, so
  /// that the folder builds the same way without `xlto run`.
  std::string defaultCompiler(StringRef Name) const {
    // Meson looks for a cache only if it is given no compiler.
    if (mentions({"meson"}))
      for (StringRef Cache : {"sccache", "ccache"})
        if (sys::findProgramByName(Cache))
          return Cache.str() + " " + spell(Name);
    return spell(Name);
  }

  void planCompilers() {
    // Given --host, configure looks for the cross compiler by itself.
    bool NeedsDefaults =
        configures() &&
        !mentions({"--host", "--cross-prefix", "--cross-compile-prefix"}) &&
        environment("CROSS_COMPILE").empty();
    for (auto [Variable, Name, Gnu] :
         {std::tuple("CC", "cc", "gcc"), {"CXX", "c++", "g++"}})
      if (std::string Value = environment(Variable); !Value.empty())
        Plan.Environment.emplace_back(Variable, throughXlto(Value));
      else if (NeedsDefaults)
        // Autoconf tries GNU's name first.
        Plan.Environment.emplace_back(
            Variable,
            defaultCompiler(
                !ownProgram(Gnu).empty() && !mentions({"meson"}) ? Gnu : Name));
    if (NeedsDefaults && mentions({"meson"}) && environment("AR").empty())
      Plan.Environment.emplace_back("AR", spell("llvm-ar"));
    for (std::string &Word : drop_begin(Words))
      if (auto [Variable, Value] = StringRef(Word).split('=');
          (Variable == "CC" || Variable == "CXX") && !Value.empty())
        Word = Variable.str() + "=" + throughXlto(Value);

    // The command may itself be a Clang that has no stand-in.
    if (Tool.starts_with("clang") && !sys::fs::exists(standIn(Words.front())))
      if (std::string Version = clangVersionOf({Words.front()});
          !Version.empty())
        Words.insert(Words.begin(), {standIn("xlto-cc"), "--clang=" + Version});
  }

  void planOther() {
    Plan.Path = inPrefix("lib/xlto/compilers");
    Plan.Notes.emplace_back("On that PATH, cc, c++, gcc, g++, clang and "
                            "clang++ are Clang with -flto and ld.xlto.");
    planCargo();
    planCompilers();
    // Any other command may well be a script that configures or tests.
    bool Builds = is_contained({"make", "gmake", "ninja"}, Tool) ||
                  (Tool == "meson" && hasWord({"compile"}));
    Plan.Hint = Builds ? "The build must call its compiler as cc, c++, gcc, "
                         "g++, clang or clang++, or else CC and CXX must name "
                         "Clang."
                       : "";
  }

  std::vector<std::string> Words;
  StringRef Prefix;
  StringRef Tool;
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
    OS << "export PATH=" << shellWord(Path) << ":\"$PATH\"\n";
  for (const auto &[Name, Value] : Environment)
    OS << "export " << Name << '=' << shellWord(Value) << '\n';
  ListSeparator And(" &&\n");
  for (const std::vector<std::string> &Words : Commands)
    OS << And << join(map_range(Words, shellWord), " ");
  OS << '\n';
  for (const std::string &Note : Notes)
    OS << "# " << Note << '\n';
}
