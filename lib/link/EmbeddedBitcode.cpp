#include "link/EmbeddedBitcode.h"
#include "merge/Mergeable.h"
#include "object/Object.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/LTO/LTO.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELFObjectFile.h"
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

/// Whether the object is still as the compiler wrote it. GNU's tools leave a
/// table of section names where Clang's has none, and LLVM's show in the
/// symbols.
static bool standsForCode(MemoryBufferRef Bitcode,
                          const ELFObjectFileBase &Object) {
  auto Input = isReadable(Bitcode)
                   ? expectedToOptional(lto::InputFile::create(Bitcode))
                   : std::nullopt;
  if (!Input || count_if(Object.sections(), [](ELFSectionRef Section) {
                  return Section.getType() == ELF::SHT_STRTAB;
                }) != 1)
    return false;
  StringSet<> Strong;
  for (ELFSymbolRef Symbol : Object.symbols())
    if (Symbol.getBinding() == ELF::STB_GLOBAL &&
        !(expectedToOptional(Symbol.getFlags()).value_or(0) &
          (SymbolRef::SF_Undefined | SymbolRef::SF_Common)))
      Strong.insert(expectedToOptional(Symbol.getName()).value_or(""));
  return all_of((*Input)->symbols(),
                [&](const lto::InputFile::Symbol &Symbol) {
                  return Symbol.isUndefined() || Symbol.isWeak() ||
                         Symbol.isCommon() || Strong.erase(Symbol.getName());
                }) &&
         Strong.empty();
}

std::unique_ptr<MemoryBuffer> xlto::withoutStaleBitcode(MemoryBufferRef File) {
  std::unique_ptr<WritableMemoryBuffer> Copy;
  StringRef Bytes = File.getBuffer();
  if (!Bytes.contains(FatSection))
    return nullptr;
  native::forEachMember(File, [&](MemoryBufferRef Member) {
    // A thin archive's members are files of their own.
    if (Member.getBufferStart() < Bytes.begin() ||
        Member.getBufferEnd() > Bytes.end() ||
        identify_magic(Member.getBuffer()) != file_magic::elf_relocatable)
      return;
    auto Object = expectedToOptional(ObjectFile::createELFObjectFile(Member));
    if (!Object)
      return;
    for (const SectionRef &Section : (*Object)->sections()) {
      if (expectedToOptional(Section.getName()) != FatSection ||
          standsForCode({expectedToOptional(Section.getContents()).value_or(""),
                         Member.getBufferIdentifier()},
                        cast<ELFObjectFileBase>(**Object)))
        continue;
      if (!Copy) {
        Copy = WritableMemoryBuffer::getNewUninitMemBuffer(
            Bytes.size(), File.getBufferIdentifier());
        copy(Bytes, Copy->getBufferStart());
      }
      // lld finds the section by its name, which is the header's first field.
      size_t Header = Section.getRawDataRefImpl().p -
                      reinterpret_cast<uintptr_t>(Bytes.data());
      std::fill_n(Copy->getBufferStart() + Header, sizeof(ELF::Elf32_Word), 0);
    }
  });
  return Copy;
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
