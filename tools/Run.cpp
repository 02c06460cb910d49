#include "driver/RunLog.h"
#include "report/Formats.h"
#include "support/System.h"
#include "tools/BuildPlan.h"
#include "tools/CargoOutput.h"
#include "tools/Commands.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"
#include <future>
#include <map>
#include <set>

using namespace llvm;
using namespace xlto;
using namespace std::chrono_literals;

/// Relative to the current folder, if it lies within that.
static std::string shortPath(StringRef Path) {
  SmallString<128> Here;
  if (!sys::fs::current_path(Here))
    Path.consume_front((Here + "/").str());
  return Path.str();
}

/// The saved link follows the program to where Cargo has put it.
static std::string followCargo(const std::string &Program, CargoOutput &Cargo) {
  std::string Final = Cargo.finalPathOf(Program);
  if (Final == Program ||
      sys::fs::copy_file(Program + SavedLinkSuffix, Final + SavedLinkSuffix))
    return Program;
  return Final;
}

static std::string comparison(const RunEvent &Link) {
  if (!Link.SizeWithLld)
    return "";
  double Change = 100.0 * Link.Size / Link.SizeWithLld - 100;
  if (std::abs(Change) < 0.05)
    return Change == 0 ? ", the same as with lld"
                       : ", about the same as with lld";
  return formatv(", {0:f1}% {1} than with lld ({2})", std::abs(Change),
                 Change < 0 ? "less" : "more", formatBytes(Link.SizeWithLld));
}

namespace {

/// Reads what the links of the build report.
class Watcher {
public:
  explicit Watcher(StringRef LogPath) : LogPath(LogPath) {}

  void poll() {
    auto Log = MemoryBuffer::getFileAsStream(LogPath);
    StringRef Text = Log ? (*Log)->getBuffer() : "";
    for (size_t End; (End = Text.find('\n', Read)) != StringRef::npos;
         Read = End + 1)
      if (StringRef Line = Text.slice(Read, End); Line.consume_front("# "))
        LeftAlone.insert(Line.str());
      else if (Line == "compiled")
        HasCompiled = true;
      else if (std::optional<RunEvent> Event = RunEvent::parse(Line))
        note(std::move(*Event));
  }

  /// The build draws on the terminal too, so each phase gets a line of its own.
  void showPhases() {
    constexpr auto Long = 2s;
    for (auto &[Program, Link] : Running)
      if (!Link.Phase.empty() && Clock::now() - Link.Start >= Long)
        errs() << ("\r\033[Kxlto: " + sys::path::filename(Program) + ": " +
                   std::exchange(Link.Phase, "") + "\n")
                      .str();
  }

  /// Returns whether there was anything to say.
  bool printResults(CargoOutput Cargo) const {
    for (const std::string &Problem : Problems)
      WithColor::warning(errs(), "xlto") << Problem << '\n';
    std::vector<std::string> Results;
    bool LacksBitcode = false;
    for (const auto &[Path, Link] : Linked) {
      if (!sys::fs::exists(Path))
        continue;
      bool HasBitcode = Link.Is == RunEvent::Linked;
      LacksBitcode |= !HasBitcode;
      std::string Text =
          HasBitcode ? Link.Text : "no bitcode reached the linker";
      Results.push_back("xlto: " + shortPath(followCargo(Path, Cargo)) + ": " +
                        formatBytes(Link.Size) + " of code and data" +
                        comparison(Link) + (Text.empty() ? "" : "; " + Text));
    }
    if (LacksBitcode && LeftAlone.empty())
      WithColor::warning(errs(), "xlto")
          << "xlto needs bitcode. Objects from an earlier build are not: clean "
             "the build, as with `make clean`, and run this again. If it is "
             "clean, look for -O0, -fno-lto or a compiler that is not Clang.\n";
    if (LacksBitcode)
      printLeftAlone();
    for (const std::string &Line : Results)
      errs() << Line << '\n';
    return !Problems.empty() || !Results.empty();
  }

  /// Returns whether a stand-in gave a reason.
  bool printLeftAlone() const {
    for (const std::string &Reason : LeftAlone)
      errs() << "xlto: " << Reason << '\n';
    return !LeftAlone.empty();
  }

  /// A build that has done so, and linked nothing, makes only libraries.
  bool hasCompiled() const { return HasCompiled; }

private:
  using Clock = std::chrono::steady_clock;
  struct RunningLink {
    Clock::time_point Start = Clock::now();
    /// Empty once it has been shown.
    std::string Phase;
  };

  void note(RunEvent Event) {
    if (Event.Is == RunEvent::Phase) {
      Running[Event.Program].Phase = Event.Text;
    } else if (Event.Is == RunEvent::Problem) {
      Problems.insert(Event.Text);
    } else {
      Running.erase(Event.Program);
      RunEvent &Last = Linked[Event.Program];
      Last = std::move(Event);
    }
  }

  StringRef LogPath;
  size_t Read = 0;
  std::map<std::string, RunningLink> Running;
  std::map<std::string, RunEvent> Linked;
  std::set<std::string> Problems;
  /// The stand-ins' reasons, which they log as comments.
  std::set<std::string> LeftAlone;
  bool HasCompiled = false;
};

} // namespace

static Expected<int> execute(ArrayRef<std::string> Words, Watcher &Links) {
  ErrorOr<std::string> Program = sys::findProgramByName(Words.front());
  if (!Program)
    return createStringError(Words.front() + " is not on PATH");
  std::string Problem;
  std::future<int> Status = std::async(std::launch::async, [&] {
    return sys::ExecuteAndWait(
        *Program, SmallVector<StringRef>(Words.begin(), Words.end()),
        std::nullopt, {}, 0, 0, &Problem);
  });
  while (errs().is_displayed() &&
         Status.wait_for(100ms) != std::future_status::ready) {
    Links.poll();
    Links.showPhases();
  }
  int Result = Status.get();
  if (Result < 0)
    return createStringError(Twine(Words.front()) + ": " + Problem);
  return Result;
}

Expected<int> xlto::runBuild(const RunRequest &R, StringRef Self) {
  if (R.Command.front().empty())
    return createStringError("the command is empty");
  BuildPlan Plan = planBuild(
      R.Command, sys::path::parent_path(sys::path::parent_path(Self)));
  if (R.OnlyPrints) {
    Plan.print(outs());
    return 0;
  }

  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  // The build's steps run in other folders.
  SmallString<128> LogPath(Folder->file("log"));
  std::ignore = sys::fs::make_absolute(LogPath);
  if (Error Failure = writeFile(LogPath, [&](raw_ostream &OS) {
        if (!Plan.LeftAlone.empty())
          OS << "# " << Plan.LeftAlone << '\n';
      }))
    return Failure;
  Plan.Environment.emplace_back(RunLogVariable, LogPath);
  if (R.Compares)
    Plan.Environment.emplace_back(RunComparesVariable, "1");
  if (!Plan.Path.empty())
    Plan.Environment.emplace_back(
        "PATH", Plan.Path + ":" +
                    sys::Process::GetEnv("PATH").value_or("/usr/bin:/bin"));
  for (const auto &[Name, Value] : Plan.Environment)
    setenv(Name.c_str(), Value.c_str(), /*replace=*/1);

  Watcher Links(LogPath);
  int Status = 0;
  for (const std::vector<std::string> &Words : Plan.Commands)
    if (!Status)
      if (Error Failure = execute(Words, Links).moveInto(Status))
        return Failure;
  Links.poll();
  if (Links.printResults(CargoOutput(R.Command)) || Status)
    return Status;
  if (!Plan.LeftAlone.empty())
    errs() << "xlto: " << Plan.LeftAlone << '\n';
  else if (!Plan.Hint.empty() && !Links.printLeftAlone() &&
           !Links.hasCompiled())
    errs() << "xlto: no program was linked by xlto. That is usual if the build "
              "is up to date: a clean one links again. "
           << Plan.Hint << '\n';
  return Status;
}
