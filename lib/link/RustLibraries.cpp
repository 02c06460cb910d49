// The `.llvmbc` section of an object holds the module that it was compiled
// from. rustc's own LTO reads the same section, and leaves out the same crate:
// compiler_builtins, which code generation calls when LTO is over.

#include "link/RustLibraries.h"
#include "merge/Mergeable.h"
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

static std::optional<MemoryBufferRef> bitcodeIn(MemoryBufferRef Member) {
  if (identify_magic(Member.getBuffer()) != file_magic::elf_relocatable)
    return std::nullopt;
  auto Object = expectedToOptional(ObjectFile::createELFObjectFile(Member));
  if (!Object)
    return std::nullopt;
  for (const SectionRef &Section : (*Object)->sections()) {
    if (expectedToOptional(Section.getName()) != ".llvmbc")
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
xlto::withEmbeddedBitcode(MemoryBufferRef File, const CommandLine &Line) {
  StringRef Name = sys::path::filename(File.getBufferIdentifier());
  if (!Name.ends_with(".rlib") || Name.starts_with("libcompiler_builtins-") ||
      !Line.has({"plugin-opt=mcpu"}) || !Line.makesWholeProgram())
    return nullptr;
  auto Library = expectedToOptional(Archive::create(File));
  if (!Library || (*Library)->isThin())
    return nullptr;

  std::vector<NewArchiveMember> Members;
  bool HasBitcode = false;
  Error Failure = Error::success();
  for (const Archive::Child &Child : (*Library)->children(Failure)) {
    auto Member = expectedToOptional(Child.getMemoryBufferRef());
    if (!Member) {
      HasBitcode = false;
      break;
    }
    std::optional<MemoryBufferRef> Bitcode = bitcodeIn(*Member);
    HasBitcode |= Bitcode.has_value();
    Members.emplace_back(Bitcode.value_or(*Member));
  }
  // lld reports a damaged archive.
  if (errorToBool(std::move(Failure)) || !HasBitcode)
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
