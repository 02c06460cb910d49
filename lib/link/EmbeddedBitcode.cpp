#include "link/EmbeddedBitcode.h"
#include "merge/Mergeable.h"
#include "object/Object.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace llvm;
using namespace llvm::object;
using namespace xlto;

/// An object that links must not turn into bitcode that does not.
static bool isReadable(MemoryBufferRef Bitcode) {
  std::optional<unsigned> Major = llvmVersionOf(
      expectedToOptional(getBitcodeProducerString(Bitcode)).value_or(""));
  return Major && *Major <= LLVM_VERSION_MAJOR;
}

static std::optional<MemoryBufferRef> bitcodeIn(StringRef Wanted,
                                                MemoryBufferRef Member) {
  if (identify_magic(Member.getBuffer()) != file_magic::elf_relocatable)
    return std::nullopt;
  auto Object = expectedToOptional(ObjectFile::createELFObjectFile(Member));
  if (!Object)
    return std::nullopt;
  for (const SectionRef &Section : (*Object)->sections()) {
    if (expectedToOptional(Section.getName()) != Wanted)
      continue;
    MemoryBufferRef Bitcode(
        expectedToOptional(Section.getContents()).value_or(""),
        Member.getBufferIdentifier());
    if (isReadable(Bitcode))
      return Bitcode;
  }
  return std::nullopt;
}

std::unique_ptr<MemoryBuffer>
xlto::withBitcodeFrom(StringRef Section, MemoryBufferRef File,
                      function_ref<bool(StringRef Member)> Takes) {
  if (std::optional<MemoryBufferRef> Bitcode = bitcodeIn(Section, File))
    return MemoryBuffer::getMemBufferCopy(Bitcode->getBuffer(),
                                          Bitcode->getBufferIdentifier());
  if (identify_magic(File.getBuffer()) != file_magic::archive)
    return nullptr;
  auto Library = expectedToOptional(Archive::create(File));
  if (!Library || (*Library)->isThin())
    return nullptr;

  std::vector<NewArchiveMember> Members;
  bool HasBitcode = false;
  bool IsWhole = native::forEachMember(File, [&](MemoryBufferRef Member) {
    std::optional<MemoryBufferRef> Bitcode;
    if (!Takes || Takes(Member.getBufferIdentifier()))
      Bitcode = bitcodeIn(Section, Member);
    HasBitcode |= Bitcode.has_value();
    Members.emplace_back(Bitcode.value_or(Member));
  });
  // lld reports a damaged archive.
  if (!IsWhole || !HasBitcode)
    return nullptr;

  SmallVector<char, 0> Bytes;
  raw_svector_ostream OS(Bytes);
  if (errorToBool(writeArchiveToStream(OS, Members, SymtabWritingMode::NoSymtab,
                                       Archive::K_GNU, /*Deterministic=*/true,
                                       /*Thin=*/false)))
    return nullptr;
  return std::make_unique<SmallVectorMemoryBuffer>(
      std::move(Bytes), File.getBufferIdentifier(),
      /*RequiresNullTerminator=*/false);
}

/// rustc's own LTO leaves out compiler_builtins too, as code generation calls
/// it when LTO is over.
static bool isRustCode(StringRef Member) {
  return Member.ends_with(".rcgu.o") &&
         !Member.starts_with("compiler_builtins-");
}

/// Whether it is a static library that rustc made for the linker's LTO. It then
/// holds the standard library too, as native objects.
static bool isRustLibraryForLto(MemoryBufferRef File) {
  bool Found = false;
  if (identify_magic(File.getBuffer()) == file_magic::archive)
    native::forEachMember(File, [&](MemoryBufferRef Member) {
      Found |= isRustCode(Member.getBufferIdentifier()) &&
               identify_magic(Member.getBuffer()) == file_magic::bitcode;
    });
  return Found;
}

std::unique_ptr<MemoryBuffer> xlto::withRustBitcode(MemoryBufferRef File,
                                                    const LinkOptions &Line) {
  bool IsWanted = File.getBufferIdentifier().ends_with(".rlib")
                      ? Line.IsFromRustWithLto
                      : isRustLibraryForLto(File);
  return IsWanted && Line.MakesWholeProgram
             ? withBitcodeFrom(".llvmbc", File, isRustCode)
             : nullptr;
}
