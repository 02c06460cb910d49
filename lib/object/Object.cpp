#include "object/Object.h"
#include "object/wasm/View.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Path.h"
#include <deque>

using namespace llvm;
using namespace llvm::object;
using namespace xlto;
using namespace xlto::native;

template <typename From, typename To>
static bool take(Expected<From> Value, To &Into) {
  return !errorToBool(std::move(Value).moveInto(Into));
}

static bool hasContents(const Section &S) {
  return S.sh_type != ELF::SHT_NOBITS && S.sh_type != ELF::SHT_NULL;
}

std::optional<ElfFile> native::openObject(StringRef Bytes) {
  if (identify_magic(Bytes) != file_magic::elf_relocatable)
    return std::nullopt;
  auto File = expectedToOptional(ElfFile::create(Bytes));
  return File && Machine::of(File->getHeader()) ? File : std::nullopt;
}

std::optional<Object> Object::read(StringRef Bytes) {
  if (identify_magic(Bytes) == file_magic::wasm_object)
    return WasmView::read(Bytes);
  std::optional<ElfFile> File = openObject(Bytes);
  Object Result;
  Result.Bytes = Bytes;
  Result.Code = File ? Machine::of(File->getHeader()) : nullptr;
  if (!File || !Result.readSections(*File) || !Result.readTables(*File) ||
      !Result.hasValidEntries())
    return std::nullopt;
  return Result;
}

bool Object::readSections(const ElfFile &File) {
  // Undefined symbols count as lying in the first section.
  if (!take(File.sections(), Sections) || Sections.empty() ||
      Sections[0].sh_type != ELF::SHT_NULL || Sections[0].sh_flags ||
      !take(File.getSectionStringTable(Sections), SectionNames))
    return false;
  uint64_t Total = 0;
  for (const Section &S : Sections) {
    ArrayRef<uint8_t> Contents;
    if (S.sh_name >= SectionNames.size() || S.sh_size >= MaxObjectSize ||
        (isLoaded(S) && S.sh_flags & ELF::SHF_COMPRESSED) ||
        (hasContents(S) && !take(File.getSectionContents(S), Contents)))
      return false;
    Total += Contents.size();
  }
  // Sections that share their bytes would multiply the work.
  return Total <= Bytes.size();
}

bool Object::readTables(const ElfFile &File) {
  Relocations.resize(Sections.size());
  BitVector IsRelocated(Sections.size());
  bool HasSymbols = false;
  for (const Section &S : Sections) {
    bool IsRead = S.sh_type != ELF::SHT_CREL;
    if (S.sh_type == ELF::SHT_SYMTAB) {
      IsRead = !std::exchange(HasSymbols, true) &&
               take(File.symbols(&S), Symbols) &&
               take(File.getStringTableForSymtab(S), SymbolNames);
    } else if (S.sh_type == ELF::SHT_SYMTAB_SHNDX) {
      IsRead = take(File.getSHNDXTable(S), LargeIndices);
    } else if (S.sh_type == ELF::SHT_RELA) {
      if (S.sh_info >= Sections.size() || IsRelocated[S.sh_info])
        return false;
      IsRelocated.set(S.sh_info);
      IsRead = take(File.relas(S), Relocations[S.sh_info]);
    } else if (S.sh_type == ELF::SHT_REL) {
      IsRead = S.sh_info < Sections.size() && !isLoaded(Sections[S.sh_info]);
    }
    if (!IsRead)
      return false;
  }
  return true;
}

bool Object::hasValidEntries() const {
  for (auto [Index, S] : enumerate(Symbols)) {
    if (S.st_name >= SymbolNames.size() ||
        (S.st_shndx == ELF::SHN_XINDEX && Index >= LargeIndices.size()) ||
        sectionOf(Index) >= Sections.size())
      return false;
    // An absolute symbol can have any value.
    if (sectionOf(Index) &&
        (S.st_value >= MaxObjectSize || S.st_size >= MaxObjectSize))
      return false;
  }
  for (auto [Target, List] : zip(Sections, Relocations))
    for (const Relocation &R : List) {
      // One that only keeps its symbol alive takes no bytes.
      bool IsInside = kindOf(R) == RelocationKind::None
                          ? R.r_offset <= Target.sh_size
                          : R.r_offset < Target.sh_size;
      if (symbolOf(R) >= Symbols.size() ||
          !(IsInside || Target.sh_flags & ELF::SHF_COMPRESSED))
        return false;
    }
  return true;
}

StringRef Object::contentsOf(const Section &S) const {
  return hasContents(S) ? Bytes.substr(S.sh_offset, S.sh_size) : "";
}

unsigned Object::sectionOf(unsigned SymbolIndex) const {
  unsigned Index = Symbols[SymbolIndex].st_shndx;
  if (Index == ELF::SHN_XINDEX)
    return LargeIndices[SymbolIndex];
  return Index < ELF::SHN_LORESERVE ? Index : 0;
}

bool native::forEachMember(MemoryBufferRef File,
                           function_ref<void(MemoryBufferRef)> Visit) {
  if (identify_magic(File.getBuffer()) != file_magic::archive) {
    Visit(File);
    return true;
  }
  auto Library = expectedToOptional(Archive::create(File));
  if (!Library)
    return false;
  bool IsWhole = true;
  Error Failure = Error::success();
  for (const Archive::Child &Member : (*Library)->children(Failure))
    if (auto Bytes = expectedToOptional(Member.getMemoryBufferRef()))
      Visit(*Bytes);
    else
      IsWhole = false;
  return !errorToBool(std::move(Failure)) && IsWhole;
}

std::string native::unknownMachineOf(MemoryBufferRef File) {
  std::string Name;
  forEachMember(File, [&](MemoryBufferRef Member) {
    if (Member.getBuffer().starts_with(ELF::ElfMagic) &&
        Member.getBufferSize() >= sizeof(Elf::Ehdr) &&
        !Machine::of(
            *reinterpret_cast<const Elf::Ehdr *>(Member.getBufferStart())))
      if (auto Other =
              expectedToOptional(ObjectFile::createELFObjectFile(Member)))
        Name = Triple::getArchTypeName((*Other)->getArch());
  });
  return Name;
}

bool native::isAlwaysKept(const Section &S, StringRef Name) {
  return S.sh_flags & ELF::SHF_GNU_RETAIN ||
         (S.sh_type != ELF::SHT_PROGBITS && S.sh_type != ELF::SHT_NOBITS) ||
         any_of(
             ArrayRef<StringRef>{".init", ".fini", ".ctors", ".dtors", ".jcr"},
             [&](StringRef Stem) { return Name.starts_with(Stem); });
}

Error native::writeRewritten(MemoryBufferRef File, MemberRewrite Change,
                             raw_ostream &OS) {
  std::deque<std::string> Storage;
  std::vector<NewArchiveMember> Members;
  // The members of a thin archive last only as long as this visit.
  if (!forEachMember(File, [&](MemoryBufferRef Member) {
        Members.emplace_back(
            MemoryBufferRef(Storage.emplace_back(Change(Member)),
                            Storage.emplace_back(sys::path::filename(
                                Member.getBufferIdentifier()))));
      }))
    return createStringError("the archive is damaged");
  if (identify_magic(File.getBuffer()) != file_magic::archive) {
    OS << Members.front().Buf->getBuffer();
    return Error::success();
  }
  // lld reads the members' own symbol tables.
  return writeArchiveToStream(OS, Members, SymtabWritingMode::NoSymtab,
                              object::Archive::K_GNU, /*Deterministic=*/true,
                              /*Thin=*/false);
}
