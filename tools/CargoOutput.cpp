#include "tools/CargoOutput.h"
#include "tools/Ask.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

/// Cargo makes a hard link, or a copy if it is on another disk.
static bool isSameProgram(StringRef Left, StringRef Right) {
  if (sys::fs::equivalent(Left, Right))
    return true;
  auto First = MemoryBuffer::getFile(Left);
  auto Second = MemoryBuffer::getFile(Right);
  return First && Second && (*First)->getBuffer() == (*Second)->getBuffer();
}

static std::optional<std::string> twinIn(const Twine &Folder,
                                         StringRef Program) {
  std::error_code Failure;
  for (sys::fs::directory_iterator At(Folder, Failure), End;
       !Failure && At != End; At.increment(Failure))
    if (At->path() != Program && isSameProgram(At->path(), Program))
      return At->path();
  return std::nullopt;
}

const CargoOutput::Trees &CargoOutput::trees() {
  if (Known)
    return *Known;
  std::vector<std::string> Words = sameCargo(Command);
  Words.insert(Words.end(),
               {"metadata", "--format-version=1", "--no-deps", "--offline"});
  for (const std::string &Path : valuesOf(Command, {"--manifest-path"}))
    Words.push_back("--manifest-path=" + Path);
  for (const std::string &Path : valuesOf(Command, {"--target-dir"}))
    Words.insert(Words.begin(), {"env", "CARGO_TARGET_DIR=" + Path});
  std::optional<json::Value> Answer =
      expectedToOptional(json::parse(ask(Words)));
  if (const json::Object *Fields = Answer ? Answer->getAsObject() : nullptr)
    return Known.emplace(
        Trees{Fields->getString("build_directory").value_or("").str(),
              Fields->getString("target_directory").value_or("").str()});
  return Known.emplace(Trees{});
}

std::string CargoOutput::finalPathOf(const std::string &Program) {
  StringRef Folder = sys::path::parent_path(Program);
  if (sys::path::filename(Folder) == "deps")
    Folder = sys::path::parent_path(Folder);
  else if (sys::path::filename(Folder) != "examples")
    return Program;
  if (std::optional<std::string> Twin = twinIn(Folder, Program))
    return *Twin;
  // With build.build-dir, the folder has the same place in another tree.
  const auto &[Build, Target] = trees();
  if (Build.empty() || !Folder.consume_front(Build))
    return Program;
  return twinIn(Target + Folder, Program).value_or(Program);
}
