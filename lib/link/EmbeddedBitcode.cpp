#include "link/EmbeddedBitcode.h"
#include "merge/Mergeable.h"
#include "object/Object.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"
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

std::unique_ptr<MemoryBuffer> xlto::withBitcodeFrom(StringRef Section,
                                                    MemoryBufferRef File) {
  if (std::optional<MemoryBufferRef> Bitcode = bitcodeIn(Section, File))
    return MemoryBuffer::getMemBuffer(*Bitcode,
                                      /*RequiresNullTerminator=*/false);
  if (identify_magic(File.getBuffer()) != file_magic::archive)
    return nullptr;
  auto Library = expectedToOptional(Archive::create(File));
  if (!Library || (*Library)->isThin())
    return nullptr;

  std::vector<NewArchiveMember> Members;
  bool HasBitcode = false;
  bool IsWhole = native::forEachMember(File, [&](MemoryBufferRef Member) {
    std::optional<MemoryBufferRef> Bitcode = bitcodeIn(Section, Member);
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

/// rustc's own LTO reads the same section, and leaves out the same crate:
/// compiler_builtins, which code generation calls when LTO is over.
std::unique_ptr<MemoryBuffer> xlto::withRustBitcode(MemoryBufferRef File,
                                                    const LinkOptions &Line) {
  StringRef Name = sys::path::filename(File.getBufferIdentifier());
  if (!Name.ends_with(".rlib") || Name.starts_with("libcompiler_builtins-") ||
      !Line.IsFromRustWithLto || !Line.MakesWholeProgram)
    return nullptr;
  return withBitcodeFrom(".llvmbc", File);
}
