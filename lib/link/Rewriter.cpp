// swiftc puts private functions in one section, and marks the section of each
// public symbol and each record as retained. Here the first is split, and the
// marks are cleared. The new object starts with the old one's bytes, so that
// pieces of code stay where they are. New tables follow.

#include "link/Rewriter.h"
#include "abi/swift/Dialect.h"
#include "abi/swift/Symbols.h"
#include "link/DataSplitter.h"
#include "link/IcuObject.h"
#include "object/CodeSplitter.h"
#include "world/Linked.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

/// With a few more, section numbers would no longer fit in a symbol.
static constexpr size_t MaxSections = 65000;

using Header = Elf::Ehdr;

template <typename T> static StringRef bytesOf(const std::vector<T> &List) {
  return {reinterpret_cast<const char *>(List.data()), List.size() * sizeof(T)};
}

static Relocation makeRelocation(uint64_t At, uint32_t Kind, uint32_t Symbol,
                                 int64_t Addend) {
  Relocation R{};
  R.r_offset = At;
  R.r_addend = Addend;
  R.setSymbolAndType(Symbol, Kind, /*IsMips64EL=*/false);
  return R;
}

static bool hasSignificantAddress(const Symbol &S, StringRef Name,
                                  bool IsBySwiftc) {
  if (S.getType() != ELF::STT_FUNC)
    return !IsBySwiftc || !swift::isOnlyRead(Name);
  return !swift::isMangled(Name) || swift::mayIdentifyKeyPath(Name);
}

namespace {

class Rewriter {
public:
  Rewriter(const Object &O, bool IsRuntime)
      : O(O), IsRuntime(IsRuntime), IsSwift(swift::containsSwift(O)),
        IsBySwiftc(swift::isMadeBySwiftc(O)), Out(O.bytes()),
        Sections(O.sections()), Symbols(O.symbols()),
        SectionNames(O.sectionNames()), SymbolNames(O.symbolNames()) {
    for (unsigned Index : seq(Sections.size()))
      Relocations.emplace_back(O.relocationsOf(Index));
  }

  std::optional<std::string> run() {
    // Symbols are renumbered, and only these tables are known to hold numbers.
    if (Sections.size() > MaxSections ||
        any_of(Sections, [&](const Section &S) {
          return S.sh_type == ELF::SHT_REL ||
                 S.sh_type == ELF::SHT_SYMTAB_SHNDX ||
                 O.nameOf(S) == RecordKeeper;
        }))
      return std::nullopt;
    for (auto [Index, S] : enumerate(O.sections()))
      if (O.nameOf(S) == ".text" && S.sh_size &&
          S.sh_type == ELF::SHT_PROGBITS &&
          S.sh_flags == (ELF::SHF_ALLOC | ELF::SHF_EXECINSTR)) {
        planCode(Index);
        break;
      }
    if (IsSwift)
      unpin();
    if (IsRuntime || IsBySwiftc)
      for (auto &[Index, Split] :
           IsBySwiftc ? splitData(O) : splitIcuPackage(O))
        if (!(Sections[Index].sh_flags & ELF::SHF_GNU_RETAIN) &&
            makeRoomFor(Split))
          Splits[Index] = std::move(Split);
    splitSections();
    if (IsRuntime && any_of(O.sections(), [](const Section &S) {
          return S.sh_type == ELF::SHT_INIT_ARRAY;
        })) {
      Section Idle =
          makeSection(ELF::SHT_PROGBITS, ELF::SHF_ALLOC | ELF::SHF_EXECINSTR);
      Idle.sh_addralign = FieldSize;
      append(Idle, O.machine().habits().EmptyFunction);
      nameSection(addSection(Idle, ".text"), IdleFunction);
    }
    if (Sections.size() == O.sections().size())
      return std::nullopt;
    return write();
  }

private:
  unsigned addSection(Section S, StringRef Name = "") {
    if (!Name.empty()) {
      S.sh_name = SectionNames.size();
      SectionNames += Name;
      SectionNames += '\0';
    }
    Sections.push_back(S);
    Relocations.emplace_back();
    return Sections.size() - 1;
  }

  static Section makeSection(uint32_t Type, uint64_t Flags) {
    Section S{};
    S.sh_type = Type;
    S.sh_flags = Flags;
    S.sh_addralign = 1;
    return S;
  }

  uint32_t addSymbolFor(unsigned SectionIndex) {
    Symbol S{};
    S.setBindingAndType(ELF::STB_LOCAL, ELF::STT_SECTION);
    S.st_shndx = SectionIndex;
    Symbols.push_back(S);
    return Symbols.size() - 1;
  }

  bool hasOneTableOfNames() const {
    return O.symbolNames().data() == O.sectionNames().data();
  }
  StringRef nameOf(const Symbol &S) const {
    return &(hasOneTableOfNames() ? SectionNames : SymbolNames)[S.st_name];
  }

  Symbol &addNamedSymbol(unsigned SectionIndex, StringRef Name) {
    Symbol &S = Symbols[addSymbolFor(SectionIndex)];
    S.setType(ELF::STT_NOTYPE);
    std::string &Names = hasOneTableOfNames() ? SectionNames : SymbolNames;
    S.st_name = Names.size();
    Names += Name;
    Names += '\0';
    return S;
  }

  void nameSection(unsigned SectionIndex, StringRef Name) {
    Symbol &S = addNamedSymbol(SectionIndex, Name);
    S.setType(isCode(Sections[SectionIndex]) ? ELF::STT_FUNC : ELF::STT_OBJECT);
    S.st_size = Sections[SectionIndex].sh_size;
  }

  void append(Section &S, StringRef Contents) {
    Out.resize(alignTo(Out.size(), ElfWordSize));
    S.sh_offset = Out.size();
    S.sh_size = Contents.size();
    Out += Contents;
  }

  /// Each piece needs a section for its bytes, and one for its relocations.
  bool makeRoomFor(const SectionSplit &Split) {
    if (Sections.size() + Reserved + 2 * Split.Pieces.size() > MaxSections)
      return false;
    Reserved += 2 * Split.Pieces.size();
    return true;
  }

  void planCode(unsigned Index) {
    Expected<SectionSplit> Split = splitCode(O, Index);
    if (Split && !makeRoomFor(*Split))
      Split = createStringError("it has too many functions");
    if (Split) {
      Splits[Index] = std::move(*Split);
      return;
    }
    unsigned Note = addSection(makeSection(ELF::SHT_PROGBITS, ELF::SHF_EXCLUDE),
                               WholeCodeNote);
    append(Sections[Note], toString(Split.takeError()));
  }

  void addPiece(const Section &Whole, const SectionSplit::Piece &P) {
    Section S = Whole;
    S.sh_offset += P.Start;
    S.sh_size = P.Size;
    S.sh_addralign =
        P.Alignment ? P.Alignment
                    : MinAlign(std::max<uint64_t>(S.sh_addralign, 1), P.Start);
    if (P.Lead)
      append(S, std::string(P.Lead, 0) +
                    O.contentsOf(Whole).substr(P.Start, P.Size).str());
    if (P.Contents)
      append(S, *P.Contents);
    if (P.Widens)
      append(S, (O.contentsOf(Whole).slice(P.Start, *P.Widens) +
                 O.machine().habits().LongJump)
                    .str());
    addSymbolFor(addSection(S));
  }

  void splitSections() {
    struct Numbers {
      unsigned FirstSection;
      uint32_t FirstSymbol;
    };
    DenseMap<unsigned, Numbers> New;
    for (const auto &[Index, Split] : Splits) {
      New[Index] = {static_cast<unsigned>(Sections.size()),
                    static_cast<uint32_t>(Symbols.size())};
      for (const SectionSplit::Piece &P : Split.Pieces)
        addPiece(Section(Sections[Index]), P);
    }
    auto PointAt = [&](Relocation &R, unsigned Index, uint64_t Meant) {
      unsigned Piece = Splits[Index].pieceAt(Meant);
      R.setSymbol(New[Index].FirstSymbol + Piece, /*IsMips64EL=*/false);
      R.r_addend -= Splits[Index].Pieces[Piece].origin();
    };
    for (unsigned Number : seq(O.sections().size()))
      for (auto [Old, R] : zip(O.relocationsOf(Number), Relocations[Number]))
        if (auto Into = Splits.find(O.sectionOf(symbolOf(Old)));
            Into != Splits.end() && Into->second.Meant.contains(&Old))
          PointAt(R, Into->first, Into->second.Meant.at(&Old));

    for (const auto &[Index, Split] : Splits) {
      unsigned First = New[Index].FirstSection;
      auto Add = [&](unsigned Piece, Relocation R) {
        R.r_offset -= Split.Pieces[Piece].origin();
        Relocations[First + Piece].push_back(R);
        return Sections[First + Piece].sh_offset + R.r_offset;
      };
      for (const Relocation &R : std::exchange(Relocations[Index], {}))
        Add(Split.pieceAt(R.r_offset), R);
      const Habits &Machine = O.machine().habits();
      for (auto [From, Field, Target, Base, Type, Bits] : Split.Links) {
        Relocation R = makeRelocation(
            Field, Type ? Type : Machine.DistanceType, 0,
            static_cast<int64_t>(Target + Field - Base.value_or(Field)) -
                (isCode(Sections[Index]) ? Machine.DistanceBias : 0));
        PointAt(R, Index, Target);
        // Equal functions then have equal bytes.
        uint64_t At = Add(From, R);
        support::endian::write32le(&Out[At], wordAt(Out, At) & ~Bits);
      }
      for (size_t Piece : seq(Split.Pieces.size()))
        sort(Relocations[First + Piece],
             [](const Relocation &A, const Relocation &B) {
               return A.r_offset < B.r_offset;
             });
      Sections[Index].sh_size = 0;
    }
    for (unsigned Number : seq(O.symbols().size())) {
      Symbol &S = Symbols[Number];
      auto In = Splits.find(O.sectionOf(Number));
      if (In == Splits.end() || S.getType() == ELF::STT_SECTION)
        continue;
      unsigned Piece = In->second.pieceAt(S.st_value);
      const SectionSplit::Piece &P = In->second.Pieces[Piece];
      if (S.st_size && S.st_value < P.Start + P.Size &&
          S.st_value + S.st_size > P.Widens.value_or(P.Start + P.Size))
        S.st_size = P.Start + P.Size - S.st_value;
      S.st_shndx = New[In->first].FirstSection + Piece;
      S.st_value -= P.origin();
    }
    for (const auto &[Index, Split] : Splits)
      for (auto [Number, P] : enumerate(Split.Pieces)) {
        if (!P.Name.empty())
          nameSection(New[Index].FirstSection + Number, P.Name);
        // lld looks for a processor's errata only in what is marked as code.
        if (StringRef Mark = O.machine().habits().CodeMark;
            Number && isCode(Sections[Index]) && !Mark.empty())
          addNamedSymbol(New[Index].FirstSection + Number, Mark);
      }
  }

  /// Whether some address may lie outside the string that it stands for.
  bool isBiased(unsigned Strings) const {
    return any_of(seq(O.sections().size()), [&](unsigned Index) {
      return any_of(O.relocationsOf(Index), [&](const Relocation &R) {
        return O.sectionOf(symbolOf(R)) == Strings &&
               (isCode(O.sections()[Index]) ||
                O.kindOf(R) != RelocationKind::Distance);
      });
    });
  }

  void unpin() {
    // As in bitcode, what is not a public Swift symbol was pinned by the user.
    std::vector<bool> IsPublic(O.sections().size(), IsRuntime);
    for (auto [Number, S] : enumerate(O.symbols()))
      if (swift::isMangled(O.nameOf(S)) && S.getBinding() != ELF::STB_LOCAL &&
          S.getVisibility() != ELF::STV_HIDDEN)
        IsPublic[O.sectionOf(Number)] = true;

    std::vector<Relocation> Kept;
    for (auto [Index, S] : enumerate(O.sections())) {
      StringRef Name = O.nameOf(S);
      swift::Section Kind = swift::classifySection(Name);
      bool IsOrdinary =
          any_of(ArrayRef<StringRef>{".text", ".rodata", ".data", ".bss"},
                 [&](StringRef Stem) { return Name.starts_with(Stem); });
      if (swift::holdsRecords(Kind) && isLoaded(S))
        Kept.push_back(makeRelocation(0, NoRelocation, addSymbolFor(Index), 0));
      else if (Kind != swift::Section::Reflection &&
               !(IsOrdinary && IsPublic[Index]))
        continue;
      Sections[Index].sh_flags &= ~uint64_t(ELF::SHF_GNU_RETAIN);
      // lld then keeps each name of a field once, and only if it is used.
      if (Name == swift::section::Strings && O.relocationsOf(Index).empty() &&
          !isBiased(Index) && O.contentsOf(S).ends_with(StringRef("", 1))) {
        Sections[Index].sh_flags |= ELF::SHF_MERGE | ELF::SHF_STRINGS;
        Sections[Index].sh_entsize = 1;
        Sections[Index].sh_addralign = 1;
      }
    }
    unsigned Keeper = addSection(
        makeSection(ELF::SHT_PROGBITS,
                    ELF::SHF_ALLOC | ELF::SHF_EXECINSTR | ELF::SHF_GNU_RETAIN),
        RecordKeeper);
    Relocations[Keeper] = std::move(Kept);
  }

  /// The table that lets `--icf=safe` fold functions. It lists the rest.
  std::string listSignificantAddresses() const {
    std::string List;
    raw_string_ostream OS(List);
    // The symbols in these speak for their sections.
    std::vector<bool> IsNamed(Sections.size());
    for (const Symbol &S : Symbols)
      if (S.st_shndx < Sections.size() &&
          (S.getType() == ELF::STT_FUNC ||
           (S.st_size && S.st_size == Sections[S.st_shndx].sh_size)))
        IsNamed[S.st_shndx] = true;
    for (auto [Number, S] : drop_begin(enumerate(Symbols))) {
      bool IsSection = S.getType() == ELF::STT_SECTION;
      bool IsOwn = S.isDefined() && S.st_shndx < Sections.size();
      bool IsSignificant = IsOwn
                               ? hasSignificantAddress(S, nameOf(S), IsBySwiftc)
                               : !swift::isMangled(nameOf(S));
      if (IsSection ? IsOwn && !IsNamed[S.st_shndx]
                    : IsSignificant && !O.machine().isMark(nameOf(S)))
        encodeULEB128(Number, OS);
    }
    return List;
  }

  /// A C compiler has written its own list, in the old numbers.
  std::string
  renumberAddresses(const Section &Old,
                    function_ref<uint32_t(uint32_t)> Renumber) const {
    std::string List;
    raw_string_ostream OS(List);
    DataExtractor Entries(O.contentsOf(Old), /*IsLittleEndian=*/true, 0);
    DataExtractor::Cursor At(0);
    while (At && !Entries.eof(At))
      if (uint64_t Number = Entries.getULEB128(At); Number < O.symbols().size())
        encodeULEB128(Renumber(Number), OS);
    consumeError(At.takeError());
    // It may have meant a function that has no symbol.
    std::vector<bool> HasName(Sections.size());
    for (const Symbol &S : Symbols)
      if (S.getType() == ELF::STT_FUNC && S.st_shndx < Sections.size())
        HasName[S.st_shndx] = true;
    for (auto [Number, S] : enumerate(Symbols))
      if (S.getType() == ELF::STT_SECTION &&
          S.st_shndx >= O.sections().size() && S.st_shndx < Sections.size() &&
          !HasName[S.st_shndx])
        encodeULEB128(Number, OS);
    return List;
  }

  std::optional<std::string> write() {
    const auto *Table = find_if(O.sections(), [](const Section &S) {
      return S.sh_type == ELF::SHT_SYMTAB;
    });
    if (Table == O.sections().end())
      return std::nullopt;
    unsigned TableIndex = Table - O.sections().begin();
    // The new symbols are local, and so go before the first global one.
    uint32_t FirstGlobal = Table->sh_info;
    uint32_t NumOld = O.symbols().size();
    uint32_t NumNew = Symbols.size() - NumOld;
    Header File = *reinterpret_cast<const Header *>(O.bytes().data());
    if (FirstGlobal > NumOld || File.e_shstrndx >= O.sections().size())
      return std::nullopt;
    std::rotate(Symbols.begin() + FirstGlobal, Symbols.begin() + NumOld,
                Symbols.end());
    auto Renumber = [&](uint32_t Old) {
      if (Old >= NumOld)
        return Old - NumOld + FirstGlobal;
      return Old < FirstGlobal ? Old : Old + NumNew;
    };
    for (std::vector<Relocation> &List : Relocations)
      for (Relocation &R : List)
        R.setSymbol(Renumber(symbolOf(R)), /*IsMips64EL=*/false);

    std::vector<bool> HasTable(Sections.size());
    for (Section &S : Sections) {
      if (S.sh_type == ELF::SHT_GROUP)
        S.sh_info = Renumber(S.sh_info);
      else if (S.sh_type == ELF::SHT_LLVM_ADDRSIG && IsSwift)
        S.sh_type = ELF::SHT_NULL;
      else if (S.sh_type == ELF::SHT_LLVM_ADDRSIG)
        append(S, renumberAddresses(S, Renumber));
      else if (S.sh_type == ELF::SHT_RELA)
        HasTable[S.sh_info] = true;
    }
    for (unsigned Index : seq(HasTable.size()))
      if (!HasTable[Index] && !Relocations[Index].empty()) {
        Section S = makeSection(ELF::SHT_RELA, ELF::SHF_INFO_LINK);
        S.sh_link = TableIndex;
        S.sh_info = Index;
        S.sh_entsize = sizeof(Relocation);
        addSection(S);
      }
    if (IsSwift) {
      Section Addresses = makeSection(ELF::SHT_LLVM_ADDRSIG, ELF::SHF_EXCLUDE);
      Addresses.sh_link = TableIndex;
      append(Addresses, listSignificantAddresses());
      addSection(Addresses, ".llvm_addrsig");
    }

    for (Section &S : Sections)
      if (S.sh_type == ELF::SHT_RELA)
        append(S, bytesOf(Relocations[S.sh_info]));
    append(Sections[TableIndex], bytesOf(Symbols));
    Sections[TableIndex].sh_info += NumNew;
    if (SymbolNames.size() > O.symbolNames().size())
      append(Sections[Table->sh_link], SymbolNames);
    append(Sections[File.e_shstrndx], SectionNames);
    Section Headers{};
    append(Headers, bytesOf(Sections));
    File.e_shoff = Headers.sh_offset;
    File.e_shnum = Sections.size();
    *reinterpret_cast<Header *>(Out.data()) = File;
    return std::move(Out);
  }

  const Object &O;
  bool IsRuntime;
  bool IsSwift, IsBySwiftc;
  std::string Out;
  std::vector<Section> Sections;
  std::vector<Symbol> Symbols;
  std::vector<std::vector<Relocation>> Relocations;
  std::string SectionNames, SymbolNames;
  std::map<unsigned, SectionSplit> Splits;
  size_t Reserved = 0;
};

} // namespace

std::optional<std::string> native::rewriteObject(const Object &O,
                                                 bool IsRuntime) {
  if (!IsRuntime && !swift::containsSwift(O))
    return std::nullopt;
  return O.wasm() ? rewriteWasm(O, IsRuntime) : Rewriter(O, IsRuntime).run();
}

std::optional<std::string> native::retainSections(StringRef Bytes,
                                                  Retained Which) {
  std::optional<ElfFile> File = openObject(Bytes);
  auto Sections = File ? expectedToOptional(File->sections()) : std::nullopt;
  if (!Sections)
    return std::nullopt;
  std::optional<std::string> Copy;
  for (const Section &S : *Sections) {
    if (!isLoaded(S) || S.sh_flags & ELF::SHF_GNU_RETAIN)
      continue;
    std::optional<StringRef> Name = expectedToOptional(File->getSectionName(S));
    if (!Name || (Which == Retained::Named && !swift::isNamedByUser(*Name)) ||
        *Name == ".eh_frame")
      continue;
    if (!Copy)
      Copy = Bytes;
    size_t At = reinterpret_cast<const char *>(&S) - Bytes.data();
    reinterpret_cast<Section *>(&(*Copy)[At])->sh_flags |= ELF::SHF_GNU_RETAIN;
  }
  return Copy;
}
