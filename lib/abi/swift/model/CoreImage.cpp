#include "abi/swift/model/CoreImage.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace llvm::object;
using namespace xlto::swift;

Expected<CoreImage> CoreImage::open(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  CoreImage Image;
  Image.File = std::move(*File);
  if (Error Failure = Image.read())
    return createFileError(Path, std::move(Failure));
  return Image;
}

Error CoreImage::read() {
  Expected<ELF64LEFile> Elf = ELF64LEFile::create(file());
  if (!Elf)
    return Elf.takeError();
  if (!Elf->getHeader().checkMagic() ||
      Elf->getHeader().e_machine != ELF::EM_X86_64)
    return createStringError("not a shared library for x86-64");
  ELF64LE::PhdrRange Headers;
  ELF64LE::ShdrRange Sections;
  if (Error Failure = Elf->program_headers().moveInto(Headers))
    return Failure;
  if (Error Failure = Elf->sections().moveInto(Sections))
    return Failure;
  for (const ELF64LE::Phdr &Header : Headers)
    if (Header.p_type == ELF::PT_LOAD)
      Segments.emplace_back(Header.p_vaddr,
                            file().substr(Header.p_offset, Header.p_filesz));

  const auto *Table = find_if(Sections, [](const ELF64LE::Shdr &Section) {
    return Section.sh_type == ELF::SHT_DYNSYM;
  });
  if (Table == Sections.end())
    return createStringError("it exports nothing");
  ELF64LE::SymRange Symbols;
  StringRef Names;
  if (Error Failure = Elf->symbols(Table).moveInto(Symbols))
    return Failure;
  if (Error Failure = Elf->getStringTableForSymtab(*Table).moveInto(Names))
    return Failure;
  for (const ELF64LE::Sym &Symbol : Symbols) {
    StringRef Name;
    if (Error Failure = Symbol.getName(Names).moveInto(Name))
      return Failure;
    if (!Symbol.isDefined())
      continue;
    Exports[Name] = Symbol.st_value;
    if (Name.ends_with("Mn") || Name.ends_with("Mp") || Name.ends_with("WV"))
      DescriptorNames[Symbol.st_value] = Name;
  }

  for (const ELF64LE::Shdr &Section : Sections) {
    ELF64LE::RelaRange Relocations;
    if (Section.sh_type == ELF::SHT_RELA)
      if (Error Failure = Elf->relas(Section).moveInto(Relocations))
        return Failure;
    for (const ELF64LE::Rela &R : Relocations) {
      uint32_t Kind = R.getType(/*isMips64EL=*/false);
      uint32_t Symbol = R.getSymbol(/*isMips64EL=*/false);
      if (Kind == ELF::R_X86_64_RELATIVE)
        Pointers[R.r_offset] = R.r_addend;
      else if ((Kind == ELF::R_X86_64_64 || Kind == ELF::R_X86_64_GLOB_DAT) &&
               Symbol < Symbols.size() && Symbols[Symbol].isDefined())
        Pointers[R.r_offset] = Symbols[Symbol].st_value + R.r_addend;
    }
  }
  return Error::success();
}

std::optional<uint64_t> CoreImage::exported(StringRef Name) const {
  auto Entry = Exports.find(Name);
  return Entry == Exports.end() ? std::nullopt : std::optional(Entry->second);
}

StringRef CoreImage::bytesAt(uint64_t At) const {
  for (auto [Start, Bytes] : Segments)
    if (At >= Start && At - Start < Bytes.size())
      return Bytes.drop_front(At - Start);
  return {};
}

std::optional<uint64_t> CoreImage::pointerAt(uint64_t At) const {
  auto Entry = Pointers.find(At);
  return Entry == Pointers.end() ? std::nullopt : std::optional(Entry->second);
}
