#include "link/Collection.h"
#include "abi/swift/Dialect.h"
#include "abi/swift/Symbols.h"
#include "image/References.h"
#include "world/Trust.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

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

Collection xlto::planCollection(const LinkOptions &Line) {
  std::optional<bool> Asked = Line.Collects;
  // These keep everything, or show relocations that pruning would clear.
  if (Asked == false || Line.IsShared || Line.KeepsRelocations)
    return {};

  bool HasStaticRuntime = false;
  bool HasScript = Line.HasScript;
  for (const LinkOptions::Input &Each : Line.Inputs) {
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
    if (!swift::unknownVersionOf(**File).empty())
      return {};
    HasStaticRuntime |= isReadableArchive(**File);
  }
  // lld would keep every record, even one whose descriptor is cut.
  if (Asked && Line.CollectsBoundedSections)
    return {.IsPossible = true};
  // A script may place sections that nothing refers to.
  if (!HasStaticRuntime || (!Asked && HasScript))
    return {};
  return {true, Asked ? native::Retained::Named : native::Retained::All};
}

DataFiles::DataFiles(const LinkOptions &Line) : MayBeAny(Line.MayRenameData) {
  for (const LinkOptions::Input &Each : Line.Inputs)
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

void xlto::retainNamedSections(Module &M, native::Retained Which) {
  auto IsRetained = [&](StringRef Section) {
    return Which == native::Retained::Named
               ? swift::isNamedByUser(Section)
               : swift::classifySection(Section) == swift::Section::Other &&
                     Section != "llvm.metadata";
  };
  SmallVector<GlobalValue *> Named;
  for (GlobalObject &G : M.global_objects())
    if (!G.isDeclarationForLinker() &&
        (G.hasSection() ? IsRetained(G.getSection()) : hasOwnSection(G)))
      Named.push_back(&G);
  appendToUsed(M, Named);
}
