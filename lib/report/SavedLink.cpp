#include "report/SavedLink.h"
#include "object/Output.h"
#include "report/Formats.h"
#include "support/System.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

Error xlto::saveLink(StringRef Program, const Report &R) {
  return writeFile((Program + SavedLinkSuffix).str(), [&](raw_ostream &OS) {
    printJson(OS, R, /*IsDiscreet=*/true);
  });
}

/// Empty for a pipe, which can be read only once.
static std::string startOf(const Twine &Path) {
  constexpr uint64_t Enough = 64;
  uint64_t Size = 0;
  if (!sys::fs::is_regular_file(Path) || sys::fs::file_size(Path, Size))
    return "";
  auto File = MemoryBuffer::getFileSlice(Path, std::min(Size, Enough), 0);
  return File ? (*File)->getBuffer().str() : "";
}

static bool isProgram(StringRef Start) {
  return is_contained({file_magic::elf_executable,
                       file_magic::elf_shared_object, file_magic::wasm_object},
                      file_magic::Impl(identify_magic(Start)));
}

/// libtool leaves a script or a `.la` file in the place of what it links.
static bool mayBeWrapper(StringRef Path) {
  return Path.ends_with(".la") || StringRef(startOf(Path)).starts_with("#!");
}

bool xlto::leadsToSavedLink(StringRef Path) {
  std::string Start = startOf(Path);

  return Path.ends_with_insensitive(".json") ||
         StringRef(Start).ltrim().starts_with("{") || isProgram(Start) ||
         mayBeWrapper(Path);
}

/// Empty if there is none with a saved link.
static std::string findProgram(StringRef Path) {
  SmallVector<std::string> Places{Path.str()};
  if (SmallString<128> Real;
      mayBeWrapper(Path) && !sys::fs::real_path(Path, Real)) {
    std::string Folder = (sys::path::parent_path(Real) + "/.libs/").str();
    StringRef Name = sys::path::filename(Real);
    Places = {(Folder + Name).str(), (Folder + "lt-" + Name).str(),
              (Folder + sys::path::stem(Real) + ".so").str()};
  }
  for (const std::string &Place : Places) {
    if (SmallString<128> Real; !sys::fs::real_path(Place, Real) &&
                               sys::fs::exists(Real + SavedLinkSuffix))
      return Real.str().str();
    if (sys::fs::exists(Place + SavedLinkSuffix))
      return Place;
  }
  return "";
}

static Expected<Report> readReport(StringRef Path) {
  Expected<std::string> Text = readText(Path);
  if (!Text)
    return Text.takeError();
  return parseJson({*Text, Path});
}

Expected<Report> xlto::readSavedLink(StringRef Path,
                                     function_ref<void(const Twine &)> Warn) {
  if (!isProgram(startOf(Path)) && !mayBeWrapper(Path))
    return readReport(Path);
  std::string Program = findProgram(Path);
  if (Program.empty())
    return createStringError(
        Path + (mayBeWrapper(Path) ? " is a script, and leads to" : " has") +
        " no saved link; build it with `xlto run`, or give "
        "--xlto-report=FILE.json");
  std::string Saved = (Program + SavedLinkSuffix).str();
  Expected<Report> Link = readReport(Saved);
  bool IsWasm = identify_magic(startOf(Program)) == file_magic::wasm_object;
  if (auto Now = expectedToOptional(IsWasm ? measureWasm(Program)
                                           : measureOutput(Program));
      Link && Now && Now->LoadedSize != Link->LoadedSize)
    Warn(Path + " has changed since " + sys::path::filename(Saved) +
         " was written");
  return Link;
}
