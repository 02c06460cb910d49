#include "image/LibraryImage.h"
#include "object/Object.h"
#include "llvm/BinaryFormat/Magic.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

Expected<LibraryImage> LibraryImage::open(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  LibraryImage Library;
  Library.File = std::move(*File);
  if (Error Failure = identify_magic(Library.file()) == file_magic::archive
                          ? Library.readArchive()
                          : Library.readShared())
    return createFileError(Path, std::move(Failure));
  return Library;
}

Error LibraryImage::readShared() {
  Expected<ElfFile> Parsed = ElfFile::create(file());
  if (!Parsed)
    return Parsed.takeError();
  const Machine *Code = Machine::of(Parsed->getHeader());
  if (!Code)
    return createStringError(
        "not a shared library for a machine that xlto knows");
  Elf::ShdrRange Headers;
  if (Error Failure = Parsed->sections().moveInto(Headers))
    return Failure;
  for (const Elf::Shdr &Each : Headers)
    if (isLoaded(Each) && Each.sh_type != ELF::SHT_NOBITS)
      Sections.push_back(
          {Each.sh_addr, file().substr(Each.sh_offset, Each.sh_size),
           expectedToOptional(Parsed->getSectionName(Each)).value_or(""),
           isCode(Each)});
  sort(Sections, [](const Section &A, const Section &B) {
    return std::pair(A.Start, A.Bytes.size()) <
           std::pair(B.Start, B.Bytes.size());
  });

  const auto *Table = find_if(Headers, [](const Elf::Shdr &Each) {
    return Each.sh_type == ELF::SHT_DYNSYM;
  });
  if (Table == Headers.end())
    return createStringError("it exports nothing");
  Elf::SymRange Symbols;
  StringRef Names;
  if (Error Failure = Parsed->symbols(Table).moveInto(Symbols))
    return Failure;
  if (Error Failure = Parsed->getStringTableForSymtab(*Table).moveInto(Names))
    return Failure;
  std::vector<int64_t> Addresses;
  for (const Elf::Sym &Symbol : Symbols) {
    StringRef Name;
    if (Error Failure = Symbol.getName(Names).moveInto(Name))
      return Failure;
    Addresses.push_back(Symbol.isDefined() ? Exports[Name] = Symbol.st_value
                                           : import(Name));
    if (Symbol.isDefined() && Symbol.getType() == ELF::STT_OBJECT)
      DataNames[Symbol.st_value] = Name;
  }

  for (const Elf::Shdr &Each : Headers) {
    Elf::RelaRange Relocations;
    if (Each.sh_type == ELF::SHT_RELA)
      if (Error Failure = Parsed->relas(Each).moveInto(Relocations))
        return Failure;
    for (const Elf::Rela &R : Relocations) {
      RelocationKind Kind = Code->classify(R.getType(/*isMips64EL=*/false));
      if (Kind == RelocationKind::Rebased)
        Pointers[R.r_offset] = R.r_addend;
      else if ((Kind == RelocationKind::Absolute ||
                Kind == RelocationKind::Cell) &&
               symbolOf(R) < Symbols.size())
        Pointers[R.r_offset] = Addresses[symbolOf(R)] + addendOf(R);
    }
  }
  return Error::success();
}

int64_t LibraryImage::import(StringRef Name) {
  // No pointer into one symbol leads as far as the next.
  constexpr int64_t Gap = int64_t{1} << 20;
  int64_t Start =
      Imports.try_emplace(Name, MaxObjectSize / 2 + Imports.size() * Gap)
          .first->second;
  DataNames[Start] = Name;
  return Start;
}

void LibraryImage::forEachSection(
    StringRef Name, function_ref<void(Address, uint64_t)> Visit) const {
  for (const Section &Each : Sections)
    if (Each.Name == Name)
      Visit(at(Each.Start), Each.Bytes.size());
}

void LibraryImage::forEachMention(function_ref<void(StringRef)> Visit) const {
  auto Mention = [&](int64_t Offset) {
    StringRef Name = nameAt(Offset);
    if (Address Pointee = pointerAt(Offset); Name.empty() && Pointee)
      Name = nameAt(Pointee.Offset);
    if (!Name.empty())
      Visit(Name);
  };
  for_each(Mentioned, Mention);
  for (const Section &Each : Sections) {
    if (!Each.IsCode)
      continue;
    const Machine &Code =
        *Machine::of(*reinterpret_cast<const Elf::Ehdr *>(file().data()));
    std::array<std::optional<uint64_t>, MaxRegisters + 1> Pages;
    for (uint64_t At = 0; At < Each.Bytes.size();) {
      std::optional<Decoded> I = Code.decode(Each.Bytes, At, Each.Start);
      At += I ? I->Size : 1;
      if (!I)
        continue;
      const Move &M = I->Does.front();
      if (I->Target && !I->FindsPage)
        Mention(*I->Target);
      else if (Pages[M.Base] && M.Is != Move::Other)
        Mention(*Pages[M.Base] + M.Offset);
      if (M.Value != NoRegister && M.Written[M.Value])
        Pages[M.Value] = I->FindsPage ? I->Target : std::nullopt;
    }
  }
}

StringRef LibraryImage::bytesAt(int64_t Offset) const {
  auto After = partition_point(Sections, [&](const Section &Each) {
    return Each.Start <= static_cast<uint64_t>(Offset);
  });
  return After == Sections.begin()
             ? ""
             : After[-1].Bytes.substr(Offset - After[-1].Start);
}

Address LibraryImage::relativePointerAt(int64_t Offset) const {
  // In WebAssembly, a pointer to a function is never relative.
  if (Address Absolute = pointerAt(Offset))
    return Absolute;
  auto Distance = static_cast<int32_t>(wordAt(bytesAt(Offset), 0));
  return Distance ? at(Offset + Distance) : Address{};
}
