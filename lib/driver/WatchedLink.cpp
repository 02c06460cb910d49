#include "driver/WatchedLink.h"
#include "merge/Mergeable.h"
#include "object/Object.h"
#include "support/Cache.h"
#include "support/System.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace xlto;

/// What a build links for its own use.
static bool isScaffolding(StringRef Program) {
  StringRef Name = sys::path::filename(Program);
  return Program.contains("/CMakeFiles/") ||
         Program.contains("/meson-private/") || Name.starts_with("conftest") ||
         Name.starts_with("build_script_");
}

/// Zero if lld fails.
static uint64_t sizeWithLld(const Flavor &Driver,
                            ArrayRef<const char *> Arguments) {
  auto Folder = expectedToOptional(TemporaryFolder::create(/*IsForLld=*/true));
  if (!Folder)
    return 0;
  std::string Output = Folder->file("out");
  std::string Response = Folder->file("arguments");
  auto Print = [&](raw_ostream &OS) {
    for (StringRef Argument : Arguments) {
      sys::printArg(OS, Argument, /*Quote=*/true);
      OS << '\n';
    }
  };
  if (errorToBool(writeFile(Response, Print)) ||
      sys::ExecuteAndWait(XLTO_LLD, {Driver.Name, "@" + Response, "-o", Output},
                          std::nullopt, {"", "", ""}))
    return 0;
  auto Layout = expectedToOptional(Driver.Measure(Output, {}));
  return Layout ? Layout->LoadedSize : 0;
}

static std::string absolute(StringRef Output) {
  SmallString<128> Path(Output);
  std::ignore = sys::fs::make_absolute(Path);
  sys::path::remove_dots(Path);
  return Path.str().str();
}

WatchedLink::WatchedLink(const Flavor &Driver, const LinkOptions &Line,
                         ArrayRef<const char *> Words)
    : Program(absolute(Line.Output)) {
  if (isScaffolding(Program) || Line.Output == "-" ||
      Program.starts_with("/dev/") || !Line.MakesWholeProgram ||
      Line.ShowsHelp || Line.ShowsVersion)
    return;
  LogPath = sys::Process::GetEnv(RunLogVariable).value_or("");
  if (isWatched() && sys::Process::GetEnv(RunComparesVariable)) {
    enter("linking with lld, to compare");
    SizeWithLld = sizeWithLld(Driver, Words);
  }
  enter("reading the inputs");
}

void WatchedLink::askForCache(const LinkOptions &Line,
                              SmallVectorImpl<const char *> &Arguments) {
  if (!isWatched() || Line.ChoosesCache)
    return;
  if (std::optional<std::string> Folder = cacheFolder("parts")) {
    CacheOption = "--thinlto-cache-dir=" + *Folder;
    Arguments.append(
        {CacheOption.c_str(), "--thinlto-cache-policy=cache_size_bytes=1g"});
  }
}

void WatchedLink::enter(StringRef Phase) const {
  if (isWatched())
    RunEvent{RunEvent::Phase, Program, Phase.str()}.appendTo(LogPath);
}

/// Of the file, or of an archive's first member that is bitcode.
static std::string producerOf(MemoryBufferRef File) {
  std::string Producer;
  native::forEachMember(File, [&](MemoryBufferRef Member) {
    if (Producer.empty() &&
        identify_magic(Member.getBuffer()) == file_magic::bitcode)
      Producer =
          expectedToOptional(getBitcodeProducerString(Member)).value_or("");
  });
  return Producer;
}

void WatchedLink::checkProducer(MemoryBufferRef File) {
  if (!isWatched() || HasNewerBitcode)
    return;
  std::string Producer = producerOf(File);
  unsigned Major = llvmVersionOf(Producer).value_or(0);
  if (Major <= LLVM_VERSION_MAJOR)
    return;
  HasNewerBitcode = true;
  RunEvent{RunEvent::Problem, Program,
           formatv("{0} was compiled with LLVM {1}, which is newer than xlto's "
                   "LLVM {2}. Use a compiler that is built on LLVM {2} or "
                   "older; `clang --version` and `rustc -vV` show theirs.",
                   sys::path::filename(File.getBufferIdentifier()), Major,
                   LLVM_VERSION_MAJOR)}
      .appendTo(LogPath);
}

void WatchedLink::finish(StringRef Output, uint64_t Size, bool HasBitcode,
                         StringRef Outcome) const {
  enter("");
  if (isWatched())
    RunEvent{HasBitcode ? RunEvent::Linked : RunEvent::LinkedWithoutBitcode,
             absolute(Output), Outcome.str(), Size, SizeWithLld}
        .appendTo(LogPath);
}
