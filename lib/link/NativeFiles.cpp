#include "link/NativeFiles.h"
#include "native/Object.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::object;
using namespace xlto;

static void visitObject(MemoryBufferRef File, StringRef Origin,
                        function_ref<void(const NativeSymbol &)> Visit) {
  file_magic Kind = identify_magic(File.getBuffer());
  if (Kind != file_magic::elf_relocatable &&
      Kind != file_magic::elf_shared_object)
    return;
  auto Object = expectedToOptional(ObjectFile::createELFObjectFile(File));
  if (!Object)
    return;
  auto &Elf = cast<ELFObjectFileBase>(**Object);
  for (ELFSymbolRef Symbol : Kind == file_magic::elf_relocatable
                                 ? Elf.symbols()
                                 : Elf.getDynamicSymbolIterators()) {
    if (Symbol.getBinding() == ELF::STB_LOCAL)
      continue;
    auto Name = expectedToOptional(Symbol.getName());
    auto Flags = expectedToOptional(Symbol.getFlags());
    if (Name && Flags)
      Visit({*Name, !(*Flags & SymbolRef::SF_Undefined), Origin});
  }
}

void xlto::forEachNativeSymbol(MemoryBufferRef File,
                               function_ref<void(const NativeSymbol &)> Visit) {
  StringRef Name = sys::path::filename(File.getBufferIdentifier());
  bool IsArchive = identify_magic(File.getBuffer()) == file_magic::archive;
  native::forEachMember(File, [&](MemoryBufferRef Member) {
    visitObject(Member,
                IsArchive
                    ? (Name + "(" + Member.getBufferIdentifier() + ")").str()
                    : Name.str(),
                Visit);
  });
}

bool xlto::isSystemRuntimeFile(StringRef FileName) {
  static constexpr StringLiteral Stems[] = {
      "ld-linux-x86-64", "libc",       "libc_nonshared", "libdl",   "libm",
      "libmvec",         "libpthread", "librt",          "libutil", "libgcc",
      "libgcc_eh",       "libgcc_s",   "libstdc++",      "libc++",  "libc++abi",
      "libunwind",       "libatomic",  "libclang_rt"};
  return is_contained(Stems, FileName.split('.').first) ||
         FileName.starts_with("libm-") ||
         (FileName.starts_with("libstd-") && FileName.ends_with(".rlib"));
}
