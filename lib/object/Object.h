// A relocatable ELF object for x86-64, checked once so that it can be indexed.

#ifndef XLTO_OBJECT_OBJECT_H
#define XLTO_OBJECT_OBJECT_H

#include "image/ConstantData.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto::native {

using Section = llvm::object::ELF64LE::Shdr;
using Symbol = llvm::object::ELF64LE::Sym;
using Relocation = llvm::object::ELF64LE::Rela;

inline uint32_t symbolOf(const Relocation &R) { return R.getSymbol(false); }
inline uint32_t kindOf(const Relocation &R) { return R.getType(false); }
inline bool isCode(const Section &S) {
  return S.sh_flags & llvm::ELF::SHF_EXECINSTR;
}
inline bool isLoaded(const Section &S) {
  return S.sh_flags & llvm::ELF::SHF_ALLOC;
}

/// The size of a distance, in code or in Swift's data.
inline constexpr int64_t FieldSize = 4;

/// Zero if it lies outside.
inline uint32_t wordAt(llvm::StringRef Bytes, int64_t Offset) {
  llvm::StringRef Word = Bytes.substr(Offset, FieldSize);
  return Word.size() == FieldSize ? llvm::support::endian::read32le(Word.data())
                                  : 0;
}

/// An addend may hold a tag in its high bits. It then counts as just too far.
inline int64_t addendOf(const Relocation &R) {
  return std::clamp<int64_t>(R.r_addend, -MaxObjectSize, MaxObjectSize);
}

/// In code, a distance counts from the end of its field.
inline int64_t addendInCode(const Relocation &R) {
  bool IsAbsolute = llvm::is_contained<uint32_t>(
      {llvm::ELF::R_X86_64_64, llvm::ELF::R_X86_64_32, llvm::ELF::R_X86_64_32S},
      kindOf(R));
  return addendOf(R) + (IsAbsolute ? 0 : FieldSize);
}

/// Nothing unless these are the bytes of a relocatable x86-64 object.
std::optional<llvm::object::ELF64LEFile> openObject(llvm::StringRef Bytes);

class Object {
public:
  /// Nothing if it is of another kind or damaged, which is for lld to report.
  static std::optional<Object> read(llvm::StringRef Bytes);

  llvm::StringRef bytes() const { return Bytes; }
  llvm::ArrayRef<Section> sections() const { return Sections; }
  llvm::ArrayRef<Symbol> symbols() const { return Symbols; }
  llvm::StringRef nameOf(const Section &S) const {
    return SectionNames.data() + S.sh_name;
  }
  llvm::StringRef nameOf(const Symbol &S) const {
    return SymbolNames.data() + S.st_name;
  }
  llvm::StringRef sectionNames() const { return SectionNames; }
  llvm::StringRef contentsOf(const Section &S) const;

  /// The index of the section that defines the symbol, or zero.
  unsigned sectionOf(unsigned SymbolIndex) const;
  /// Those that apply to a section, in no certain order.
  llvm::ArrayRef<Relocation> relocationsOf(unsigned SectionIndex) const {
    return Relocations[SectionIndex];
  }

  

private:
  bool readSections(const llvm::object::ELF64LEFile &Elf);
  bool readTables(const llvm::object::ELF64LEFile &Elf);
  bool hasValidEntries() const;

  llvm::StringRef Bytes;
  llvm::ArrayRef<Section> Sections;
  llvm::ArrayRef<Symbol> Symbols;
  llvm::ArrayRef<llvm::object::ELF64LE::Word> LargeIndices;
  llvm::StringRef SectionNames;
  llvm::StringRef SymbolNames;
  std::vector<llvm::ArrayRef<Relocation>> Relocations;
};

/// Visits a file, or each member if it is an archive. Returns whether all of it
/// could be read.
bool forEachMember(llvm::MemoryBufferRef File,
                   llvm::function_ref<void(llvm::MemoryBufferRef)> Visit);

} // namespace xlto::native

#endif
