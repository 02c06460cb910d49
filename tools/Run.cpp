#include "driver/RunLog.h"
#include "report/Formats.h"
#include "tools/BuildPlan.h"
#include "tools/Commands.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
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

/// Cargo links `deps/name-HASH`, and then gives that file its real name one
/// folder up. The saved link follows it there.
static std::string followCargo(const std::string &Program) {
  StringRef Folder = sys::path::parent_path(Program);
  if (sys::path::filename(Folder) == "deps")
    Folder = sys::path::parent_path(Folder);
  else if (sys::path::filename(Folder) != "examples")
    return Program;
  std::error_code Failure;
  for (sys::fs::directory_iterator At(Folder, Failure), End;
       !Failure && At != End; At.increment(Failure))
    if (At->path() != Program && sys::fs::equivalent(At->path(), Program) &&
        !sys::fs::copy_file(Program + SavedLinkSuffix,
                            At->path() + SavedLinkSuffix))
      return At->path();
  // A library that stays behind is a macro, for the compiler's own use.
  return Program.ends_with(".so") &&
                 Folder != sys::path::parent_path(Program) &&
                 sys::fs::exists(Folder + "/.cargo-lock")
             ? ""
             : Program;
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
      if (std::optional<RunEvent> Event =
              RunEvent::parse(Text.slice(Read, End)))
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
  bool printResults() const {
    for (const std::string &Problem : Problems)
      WithColor::warning(errs(), "xlto") << Problem << '\n';
    std::vector<std::string> Results;
    bool LacksBitcode = false;
    for (const auto &[Path, Link] : Linked) {
      std::string Program = sys::fs::exists(Path) ? followCargo(Path) : "";
      if (Program.empty())
        continue;
      bool HasBitcode = Link.Is == RunEvent::Linked;
      LacksBitcode |= !HasBitcode;
      Results.push_back("xlto: " + shortPath(Program) + ": " +
                        formatBytes(Link.Size) + " of code and data" +
                        comparison(Link) +
                        (HasBitcode ? "" : "; no bitcode reached the linker"));
    }
    if (LacksBitcode)
      WithColor::warning(errs(), "xlto")
          << "xlto needs bitcode. Objects from an earlier build are not: clean "
             "the build, as with `make clean`, and run this again. If it is "
             "clean, look for -fno-lto or a compiler that is not Clang.\n";
    for (const std::string &Line : Results)
      errs() << Line << '\n';
    return !Problems.empty() || !Results.empty();
  }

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

  SmallString<128> LogPath;
  if (std::error_code Failure =
          sys::fs::createTemporaryFile("xlto", "log", LogPath))
    return createStringError("cannot write a temporary file: " +
                             Failure.message());
  FileRemover RemoveLog(LogPath);
  sys::RemoveFileOnSignal(LogPath);
  Plan.Environment.emplace_back(RunLogVariable, LogPath);
  if (R.Compares)
    Plan.Environment.emplace_back(RunComparesVariable, "1");
  if (std::optional<std::string> Rest = sys::Process::GetEnv("PATH"))
    Plan.Path.push_back(*Rest);
  Plan.Environment.emplace_back("PATH", join(Plan.Path, ":"));
  for (const auto &[Name, Value] : Plan.Environment)
    setenv(Name.c_str(), Value.c_str(), /*replace=*/1);

  Watcher Links(LogPath);
  int Status = 0;
  for (const std::vector<std::string> &Words : Plan.Commands)
    if (!Status)
      if (Error Failure = execute(Words, Links).moveInto(Status))
        return Failure;
  Links.poll();
  if (!Links.printResults() && !Status)
    errs() << "xlto: no program was linked by xlto. If the build was up to "
              "date, clean it first. "
           << Plan.Hint << '\n';
  return Status;
}
