#include "link/Collection.h"
#include "world/World.h"
#include "object/Object.h"
#include "world/Trust.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

/// Whether the file is a script with one of these commands.
static bool says(MemoryBufferRef File, ArrayRef<StringRef> Commands) {
  bool Found = false;
  if (isScript(File))
    forEachWord(File.getBuffer(),
                [&](StringRef Word) { Found |= is_contained(Commands, Word); });
  return Found;
}

/// Whether xlto can split its objects, as it cannot those of other machines.
static bool isReadableArchive(MemoryBufferRef File) {
  bool IsReadable = identify_magic(File.getBuffer()) == file_magic::archive;
  native::forEachMember(File, [&](MemoryBufferRef Member) {
    IsReadable &= native::openObject(Member.getBuffer()).has_value();
  });
  return IsReadable;
}

Collection xlto::planCollection(const CommandLine &Line) {
  std::optional<bool> Asked = Line.choice("gc-sections");
  // These keep everything, or show relocations that pruning would clear.
  if (Asked == false || Line.has({"relocatable", "shared", "emit-relocs"}))
    return {};

  bool HasStaticRuntime = false;
  bool HasScript = Line.has({"script", "default-script"});
  for (const CommandLine::Input &Each : Line.inputs()) {
    // A pipe can be read only once.
    if (Each.IsData || !sys::fs::is_regular_file(Each.Path))
      continue;
    auto File = MemoryBuffer::getFile(Each.Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
    if (!File)
      continue;
    HasScript |= says(**File, {"SECTIONS", "INCLUDE", "TARGET"});
    if (!native::isSwiftCore(**File))
      continue;
    if (!native::unknownVersionOf(**File).empty())
      return {};
    HasStaticRuntime |= isReadableArchive(**File);
  }
  // lld would keep every record, even one whose descriptor is cut.
  if (Asked && Line.keyword("start-stop-gc") != false)
    return {.IsPossible = true};
  // A script may place sections that nothing refers to.
  if (!HasStaticRuntime || (!Asked && HasScript))
    return {};
  return {true, Asked ? native::Retained::Named : native::Retained::All};
}

DataFiles::DataFiles(const CommandLine &Line) {
  if (!is_contained(Line.values("format"), "binary"))
    return;
  // These open files under other names than the command line has.
  MayBeAny = Line.has({"script", "default-script", "chroot", "remap-inputs",
                       "remap-inputs-file"});
  for (const CommandLine::Input &Each : Line.inputs())
    if (Each.IsData)
      Paths.insert(sys::path::filename(Each.Path));
}

bool DataFiles::mayInclude(MemoryBufferRef File) {
  if (Paths.contains(sys::path::filename(File.getBufferIdentifier())))
    return true;
  // As in TARGET(binary).
  MayBeAny |= says(File, {"TARGET"});
  return MayBeAny;
}
