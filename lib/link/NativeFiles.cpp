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
      "libc",       "libc_nonshared", "libdl",   "libm",      "libmvec",
      "libpthread", "librt",          "libutil", "libgcc",    "libgcc_eh",
      "libgcc_s",   "libstdc++",      "libc++",  "libc++abi", "libunwind",
      "libatomic",  "libclang_rt"};
  return is_contained(Stems, FileName.split('.').first) ||
         FileName.starts_with("libm-") || FileName.starts_with("ld-linux") ||
         (FileName.starts_with("libstd-") && FileName.ends_with(".rlib"));
}

static bool isInSystemFolder(StringRef Path) {
  SmallString<128> Plain(Path);
  sys::path::remove_dots(Plain, /*remove_dot_dot=*/true);
  return any_of(std::array{"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"},
                [&](StringRef Folder) { return Plain.starts_with(Folder); });
}

/// rustc writes an object that only names the symbols to be kept.
static bool hasNoContents(MemoryBufferRef File) {
  std::optional<native::Object> Object = native::Object::read(File.getBuffer());
  return Object && none_of(Object->sections(), [](const native::Section &S) {
           return native::isLoaded(S) && S.sh_size &&
                  S.sh_type != ELF::SHT_NOTE;
         });
}

World::Provider xlto::kindOfProvider(MemoryBufferRef File) {
  StringRef Name = sys::path::filename(File.getBufferIdentifier());
  bool IsSystem = isInSystemFolder(File.getBufferIdentifier());
  bool IsStartup = Name.ends_with(".o") && Name.contains("crt") &&
                   (IsSystem || Name.starts_with("crt") ||
                    Name.drop_front().starts_with("crt1."));
  if (IsStartup || Name.starts_with("libcompiler_builtins-") ||
      hasNoContents(File))
    return World::Provider::Runtime;
  bool IsC = IsSystem;
  if (IsSystem)
    forEachNativeSymbol(File, [&](const NativeSymbol &Symbol) {
      IsC &= !Symbol.Name.starts_with("_Z") && !Symbol.Name.starts_with("_R") &&
             !Symbol.Name.starts_with("__gxx_");
    });
  return IsC ? World::Provider::SystemC : World::Provider::Foreign;
}
