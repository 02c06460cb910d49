#include "image/SharedLibrary.h"
#include "object/Object.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

Expected<SharedLibrary> SharedLibrary::open(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  SharedLibrary Library;
  Library.File = std::move(*File);
  if (Error Failure = Library.read())
    return createFileError(Path, std::move(Failure));
  return Library;
}

Error SharedLibrary::read() {
  Expected<ElfFile> Parsed = ElfFile::create(file());
  if (!Parsed)
    return Parsed.takeError();
  const Machine *Code = Machine::of(Parsed->getHeader());
  if (!Code)
    return createStringError(
        "not a shared library for a machine that xlto knows");
  Elf::PhdrRange Headers;
  Elf::ShdrRange Sections;
  if (Error Failure = Parsed->program_headers().moveInto(Headers))
    return Failure;
  if (Error Failure = Parsed->sections().moveInto(Sections))
    return Failure;
  for (const Elf::Phdr &Header : Headers)
    if (Header.p_type == ELF::PT_LOAD)
      Segments.emplace_back(Header.p_vaddr,
                            file().substr(Header.p_offset, Header.p_filesz));

  const auto *Table = find_if(Sections, [](const Elf::Shdr &Section) {
    return Section.sh_type == ELF::SHT_DYNSYM;
  });
  if (Table == Sections.end())
    return createStringError("it exports nothing");
  Elf::SymRange Symbols;
  StringRef Names;
  if (Error Failure = Parsed->symbols(Table).moveInto(Symbols))
    return Failure;
  if (Error Failure = Parsed->getStringTableForSymtab(*Table).moveInto(Names))
    return Failure;
  for (const Elf::Sym &Symbol : Symbols) {
    StringRef Name;
    if (Error Failure = Symbol.getName(Names).moveInto(Name))
      return Failure;
    if (!Symbol.isDefined())
      continue;
    Exports[Name] = Symbol.st_value;
    if (Symbol.getType() == ELF::STT_OBJECT)
      DataNames[Symbol.st_value] = Name;
  }

  for (const Elf::Shdr &Section : Sections) {
    Elf::RelaRange Relocations;
    if (Section.sh_type == ELF::SHT_RELA)
      if (Error Failure = Parsed->relas(Section).moveInto(Relocations))
        return Failure;
    for (const Elf::Rela &R : Relocations) {
      RelocationKind Kind = Code->classify(R.getType(/*isMips64EL=*/false));
      uint32_t Symbol = R.getSymbol(/*isMips64EL=*/false);
      if (Kind == RelocationKind::Rebased)
        Pointers[R.r_offset] = R.r_addend;
      else if ((Kind == RelocationKind::Absolute ||
                Kind == RelocationKind::Cell) &&
               Symbol < Symbols.size() && Symbols[Symbol].isDefined())
        Pointers[R.r_offset] = Symbols[Symbol].st_value + R.r_addend;
    }
  }
  return Error::success();
}

StringRef SharedLibrary::bytesAt(int64_t Offset) const {
  for (auto [Start, Bytes] : Segments)
    if (uint64_t Inside = Offset - Start; Inside < Bytes.size())
      return Bytes.drop_front(Inside);
  return {};
}

Address SharedLibrary::relativePointerAt(int64_t Offset) const {
  auto Distance = static_cast<int32_t>(wordAt(bytesAt(Offset), 0));
  return Distance ? at(Offset + Distance) : Address{};
}
