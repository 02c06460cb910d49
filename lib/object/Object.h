// A relocatable object, checked once so that it can be indexed. One for
// WebAssembly is seen as if it were ELF.

#ifndef XLTO_OBJECT_OBJECT_H
#define XLTO_OBJECT_OBJECT_H

#include "target/Machine.h"
#include "target/Target.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto::native {

using Section = Elf::Shdr;
using Symbol = Elf::Sym;
using Relocation = Elf::Rela;

inline uint32_t symbolOf(const Relocation &R) { return R.getSymbol(false); }

inline bool isCode(const Section &S) {
  return S.sh_flags & llvm::ELF::SHF_EXECINSTR;
}
inline bool isLoaded(const Section &S) {
  return S.sh_flags & llvm::ELF::SHF_ALLOC;
}

/// Whether `--gc-sections` keeps it with no reference.
bool isAlwaysKept(const Section &S, llvm::StringRef Name);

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

/// Nothing unless these are the bytes of a relocatable object for a known
/// machine.
std::optional<ElfFile> openObject(llvm::StringRef Bytes);

class WasmView;

/// The names and contents that it gives may last only as long as it does.
class Object {
public:
  /// Nothing if it is of another kind or damaged, which is for lld to report.
  static std::optional<Object> read(llvm::StringRef Bytes);

  const Machine &machine() const { return *Code; }
  int64_t wordSize() const { return Code->habits().WordSize; }
  int64_t bytes(Extent Size) const {
    return Target{.WordSize = wordSize()}.bytes(Size);
  }
  /// Null for ELF.
  const WasmView *wasm() const { return Wasm.get(); }
  RelocationKind kindOf(const Relocation &R) const {
    return Code->classify(R.getType(false));
  }
  /// In code, a distance may count from the end of its field.
  int64_t addendInCode(const Relocation &R) const {
    return addendOf(R) + (kindOf(R) == RelocationKind::Absolute
                              ? 0
                              : Code->habits().DistanceBias);
  }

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
  llvm::StringRef symbolNames() const { return SymbolNames; }
  llvm::StringRef contentsOf(const Section &S) const;

  /// The index of the section that defines the symbol, or zero.
  unsigned sectionOf(unsigned SymbolIndex) const;
  /// Those that apply to a section, in no certain order.
  llvm::ArrayRef<Relocation> relocationsOf(unsigned SectionIndex) const {
    return Relocations[SectionIndex];
  }

private:
  friend class WasmView;

  bool readSections(const ElfFile &File);
  bool readTables(const ElfFile &File);
  bool hasValidEntries() const;

  const Machine *Code = nullptr;
  /// It holds the tables below, which an ELF file has in its own bytes.
  std::shared_ptr<WasmView> Wasm;
  llvm::StringRef Bytes;
  llvm::ArrayRef<Section> Sections;
  llvm::ArrayRef<Symbol> Symbols;
  llvm::ArrayRef<Elf::Word> LargeIndices;
  llvm::StringRef SectionNames;
  llvm::StringRef SymbolNames;
  std::vector<llvm::ArrayRef<Relocation>> Relocations;
};

/// Visits a file, or each member if it is an archive. Returns whether all of it
/// could be read.
bool forEachMember(llvm::MemoryBufferRef File,
                   llvm::function_ref<void(llvm::MemoryBufferRef)> Visit);

/// The machine of some code in the file, if xlto cannot read that one's.
std::string unknownMachineOf(llvm::MemoryBufferRef File);

using MemberRewrite = llvm::function_ref<std::string(llvm::MemoryBufferRef)>;
/// Writes the file again, with each member changed. A thin archive becomes
/// whole.
llvm::Error writeRewritten(llvm::MemoryBufferRef File, MemberRewrite Change,
                           llvm::raw_ostream &OS);

} // namespace xlto::native

#endif
