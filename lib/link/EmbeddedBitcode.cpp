#include "link/EmbeddedBitcode.h"
#include "merge/Mergeable.h"
#include "object/Object.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/RuntimeLibcalls.h"
#include "llvm/LTO/LTO.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace llvm;
using namespace llvm::object;
using namespace xlto;

static constexpr StringLiteral RustSection = ".llvmbc";

/// An object that links must not turn into bitcode that does not.
static bool isReadable(MemoryBufferRef Bitcode) {
  std::optional<unsigned> Major = llvmVersionOf(
      expectedToOptional(getBitcodeProducerString(Bitcode)).value_or(""));
  return Major && *Major <= LLVM_VERSION_MAJOR;
}

static std::optional<MemoryBufferRef> bitcodeIn(StringRef Wanted,
                                                MemoryBufferRef Member) {
  if (!is_contained({file_magic::elf_relocatable, file_magic::wasm_object},
                    identify_magic(Member.getBuffer())))
    return std::nullopt;
  auto Object = expectedToOptional(ObjectFile::createObjectFile(Member));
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

/// Null for a damaged archive, which lld reports.
static std::unique_ptr<MemoryBuffer>
rewriteMembers(MemoryBufferRef File, native::MemberRewrite Change) {
  SmallVector<char, 0> Bytes;
  raw_svector_ostream OS(Bytes);
  if (errorToBool(native::writeRewritten(File, Change, OS)))
    return nullptr;
  return std::make_unique<SmallVectorMemoryBuffer>(
      std::move(Bytes), File.getBufferIdentifier(),
      /*RequiresNullTerminator=*/false);
}

std::unique_ptr<MemoryBuffer>
xlto::withBitcodeFrom(StringRef Section, MemoryBufferRef File,
                      function_ref<bool(StringRef Member)> Takes) {
  auto BitcodeOf = [&](MemoryBufferRef Member) {
    return !Takes || Takes(Member.getBufferIdentifier())
               ? bitcodeIn(Section, Member)
               : std::nullopt;
  };
  bool HasBitcode = false;
  native::forEachMember(File, [&](MemoryBufferRef Member) {
    HasBitcode = HasBitcode || BitcodeOf(Member);
  });
  if (!HasBitcode)
    return nullptr;
  return rewriteMembers(File, [&](MemoryBufferRef Member) {
    return BitcodeOf(Member).value_or(Member).getBuffer().str();
  });
}

/// Whether code may use the symbol though its bitcode does not.
static bool mayBeAddedByCompiler(StringRef Name) {
  static const StringSet<> Known = [] {
    StringSet<> All{"_GLOBAL_OFFSET_TABLE_", "__tls_get_addr",
                    "_TLS_MODULE_BASE_"};
    for (RTLIB::LibcallImpl Call : RTLIB::libcall_impls())
      All.insert(RTLIB::RuntimeLibcallsInfo::getLibcallImplName(Call));
    // LLVM's optimizer turns printf into these.
    All.insert_range(std::array{"puts", "putchar", "fputc", "fputs", "fwrite",
                                "bcmp", "memchr", "strlen", "stpcpy",
                                "calloc"});
    return All;
  }();
  return Known.contains(Name);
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
  StringSet<> Defined, Used;
  for (ELFSymbolRef Symbol : Object.symbols()) {
    uint32_t Flags = expectedToOptional(Symbol.getFlags()).value_or(0);
    if (Symbol.getBinding() == ELF::STB_GLOBAL &&
        !(Flags & SymbolRef::SF_Common))
      (Flags & SymbolRef::SF_Undefined ? Used : Defined)
          .insert(expectedToOptional(Symbol.getName()).value_or(""));
  }
  for (const lto::InputFile::Symbol &Symbol : (*Input)->symbols()) {
    Used.erase(Symbol.getName());
    if (!Symbol.isUndefined() && !Symbol.isWeak() && !Symbol.isCommon() &&
        !Defined.erase(Symbol.getName()))
      return false;
  }
  return Defined.empty() && all_of(Used.keys(), mayBeAddedByCompiler);
}

/// The offset of the header of the object's bitcode, if that is stale.
static std::optional<size_t> findStaleBitcode(MemoryBufferRef Member) {
  if (identify_magic(Member.getBuffer()) != file_magic::elf_relocatable)
    return std::nullopt;
  auto Object = expectedToOptional(ObjectFile::createELFObjectFile(Member));
  if (!Object)
    return std::nullopt;
  for (const SectionRef &Section : (*Object)->sections())
    if (expectedToOptional(Section.getName()) == FatSection &&
        !standsForCode({expectedToOptional(Section.getContents()).value_or(""),
                        Member.getBufferIdentifier()},
                       cast<ELFObjectFileBase>(**Object)))
      return Section.getRawDataRefImpl().p -
             reinterpret_cast<uintptr_t>(Member.getBufferStart());
  return std::nullopt;
}

std::unique_ptr<MemoryBuffer> xlto::withoutStaleBitcode(MemoryBufferRef File) {
  bool IsStale = false;
  native::forEachMember(File, [&](MemoryBufferRef Member) {
    IsStale = IsStale || findStaleBitcode(Member);
  });
  if (!IsStale)
    return nullptr;
  return rewriteMembers(File, [](MemoryBufferRef Member) {
    std::string Bytes = Member.getBuffer().str();
    // lld finds the section by its name, which is the header's first field.
    if (std::optional<size_t> Header = findStaleBitcode(Member))
      Bytes.replace(*Header, sizeof(ELF::Elf32_Word), sizeof(ELF::Elf32_Word),
                    '\0');
    return Bytes;
  });
}

/// rustc's own LTO leaves out compiler_builtins too, as code generation calls
/// it when LTO is over.
static bool isRustCode(StringRef Member) {
  return Member.ends_with(".rcgu.o") &&
         !Member.starts_with("compiler_builtins-");
}

/// Whether it is a static library of rustc's, and it or the link is meant for
/// LTO. Its own crate comes first, and the standard library follows.
static bool isRustLibraryForLto(MemoryBufferRef File, const LinkOptions &Line) {
  std::optional<bool> Found;
  if (identify_magic(File.getBuffer()) == file_magic::archive)
    native::forEachMember(File, [&](MemoryBufferRef Member) {
      if (!Found)
        Found = isRustCode(Member.getBufferIdentifier()) &&
                (identify_magic(Member.getBuffer()) == file_magic::bitcode ||
                 Line.IsFromDriverWithLto);
    });
  return Found == true;
}

bool xlto::hasRustStaticLibrary(const LinkOptions &Line) {
  return Line.MakesWholeProgram &&
         any_of(Line.Inputs, [&](const LinkOptions::Input &Each) {
           if (Each.IsData || !StringRef(Each.Path).ends_with(".a") ||
               !sys::fs::is_regular_file(Each.Path))
             return false;
           auto File = MemoryBuffer::getFile(Each.Path, /*IsText=*/false,
                                             /*RequiresNullTerminator=*/false);
           return File && isRustLibraryForLto(**File, Line);
         });
}

std::unique_ptr<MemoryBuffer> xlto::withRustBitcode(MemoryBufferRef File,
                                                    const LinkOptions &Line,
                                                    bool TakesStaticLibraries) {
  bool IsWanted = File.getBufferIdentifier().ends_with(".rlib")
                      ? Line.IsFromDriverWithLto
                      : TakesStaticLibraries && isRustLibraryForLto(File, Line);
  return IsWanted && Line.MakesWholeProgram
             ? withBitcodeFrom(RustSection, File, isRustCode)
             : nullptr;
}
