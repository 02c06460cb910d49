#include "driver/WatchedLink.h"
#include "merge/Mergeable.h"
#include "object/Object.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileUtilities.h"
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
static uint64_t sizeWithLld(ArrayRef<const char *> Arguments) {
  SmallString<128> Output;
  SmallString<128> Response;
  std::error_code Failure = sys::fs::createTemporaryFile("xlto", "out", Output);
  FileRemover RemoveOutput(Output);
  if (!Failure)
    Failure = sys::fs::createTemporaryFile("xlto", "rsp", Response);
  FileRemover RemoveResponse(Response);

  std::string Words;
  raw_string_ostream OS(Words);
  for (StringRef Argument : Arguments) {
    sys::printArg(OS, Argument, /*Quote=*/true);
    OS << '\n';
  }
  if (Failure || sys::writeFileWithEncoding(Response, Words) ||
      sys::ExecuteAndWait(XLTO_LLD,
                          {"ld.lld", ("@" + Response).str(), "-o", Output},
                          std::nullopt, {"", "", ""}))
    return 0;
  auto Layout = expectedToOptional(measureOutput(Output));
  return Layout ? Layout->LoadedSize : 0;
}

static std::string absolute(StringRef Output) {
  SmallString<128> Path(Output);
  std::ignore = sys::fs::make_absolute(Path);
  sys::path::remove_dots(Path);
  return Path.str().str();
}

WatchedLink::WatchedLink(const LinkOptions &Line, ArrayRef<const char *> Words)
    : Program(absolute(Line.Output)) {
  if (isScaffolding(Program) || Line.Output == "-" ||
      Program.starts_with("/dev/") || !Line.MakesWholeProgram ||
      Line.ShowsHelp || Line.ShowsVersion)
    return;
  LogPath = sys::Process::GetEnv(RunLogVariable).value_or("");
  if (isWatched() && sys::Process::GetEnv(RunComparesVariable)) {
    enter("linking with lld, to compare");
    SizeWithLld = sizeWithLld(Words);
  }
  enter("reading the inputs");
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

void WatchedLink::finish(StringRef Output, uint64_t Size,
                         bool HasBitcode) const {
  enter("");
  if (isWatched())
    RunEvent{HasBitcode ? RunEvent::Linked : RunEvent::LinkedWithoutBitcode,
             absolute(Output), "", Size, SizeWithLld}
        .appendTo(LogPath);
}
