#include "object/Symbols.h"
#include "object/wasm/View.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::object;
using namespace xlto;
using namespace xlto::native;

static void visitObject(MemoryBufferRef File, StringRef Origin,
                        function_ref<void(const GlobalSymbol &)> Visit) {
  file_magic Kind = identify_magic(File.getBuffer());
  if (auto Wasm = Kind == file_magic::wasm_object ? openWasm(File.getBuffer())
                                                  : nullptr)
    for (SymbolRef Each : Wasm->symbols())
      if (const WasmSymbol &Symbol = Wasm->getWasmSymbol(Each);
          !Symbol.isBindingLocal())
        Visit({Symbol.Info.Name, Symbol.isDefined(), Origin,
               Symbol.isBindingWeak()});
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
      Visit({Name->split('@').first, !(*Flags & SymbolRef::SF_Undefined),
             Origin, Symbol.getBinding() == ELF::STB_WEAK});
  }
}

void native::forEachSymbol(MemoryBufferRef File,
                           function_ref<void(const GlobalSymbol &)> Visit) {
  StringRef Name = sys::path::filename(File.getBufferIdentifier());
  bool IsArchive = identify_magic(File.getBuffer()) == file_magic::archive;
  forEachMember(File, [&](MemoryBufferRef Member) {
    visitObject(Member,
                IsArchive
                    ? (Name + "(" +
                       sys::path::filename(Member.getBufferIdentifier()) + ")")
                          .str()
                    : Name.str(),
                Visit);
  });
}
