#include "abi/swift/Atoms.h"
#include "abi/swift/Dialect.h"
#include "object/CodeSplitter.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

static bool holdsManyThings(StringRef Name) {
  return is_contained<StringRef>(
      {".rodata", ".data", ".data.rel.ro", swift::section::TypeNames}, Name);
}

/// The metadata of a closure's context or a box has no symbol. It is a pointer
/// to a destructor, a null, its kind, an offset, and what it captures.
static void findContextMetadata(const Object &O, unsigned Section,
                                SmallVectorImpl<Atom> &Found) {
  constexpr uint32_t Kind = 0x400;
  uint64_t Word = O.wordSize(), Size = 5 * Word;
  std::string NullAndKind(2 * Word, 0);
  support::endian::write32le(&NullAndKind[Word], Kind);
  StringRef Bytes = O.contentsOf(O.sections()[Section]);
  DenseSet<uint64_t> Relocated;
  for (const Relocation &R : O.relocationsOf(Section))
    Relocated.insert(R.r_offset);
  for (const Relocation &R : O.relocationsOf(Section))
    if (isCode(O.sections()[O.sectionOf(symbolOf(R))]) &&
        R.r_offset + Size <= Bytes.size() &&
        Bytes.substr(R.r_offset + Word).starts_with(NullAndKind) &&
        !Relocated.contains(R.r_offset + Word))
      Found.push_back(
          {Section, R.r_offset, R.r_offset + Size, "", Atom::ContextMetadata});
}

static bool isContextMetadata(const Object &O, unsigned Section) {
  const auto &S = O.sections()[Section];
  SmallVector<Atom, 1> Found;
  if (!isCode(S) && O.nameOf(S).contains(".Lmetadata"))
    findContextMetadata(O, Section, Found);
  return Found.size() == 1 && Found[0].End - Found[0].Start == S.sh_size;
}

/// Where the assembler cannot ask lld for a cell, swiftc makes one with no
/// symbol. A pointer to it says so in its low bit, or in a name in the byte
/// before.
static void findCells(const Object &O,
                      std::vector<SmallVector<Atom, 1>> &Known) {
  constexpr char Indirect = 2;
  DenseSet<std::pair<unsigned, uint64_t>> Pointers;
  for (auto [Index, S] : enumerate(O.sections()))
    if (O.nameOf(S).starts_with(".data.rel.ro")) {
      for (const Relocation &R : O.relocationsOf(Index))
        if (O.kindOf(R) == RelocationKind::Absolute)
          Pointers.insert({Index, R.r_offset});
      for (const Atom &Named : Known[Index])
        Pointers.erase({Index, Named.Start});
    }
  for (auto [Index, S] : enumerate(O.sections())) {
    bool IsNames = O.nameOf(S) == swift::section::TypeNames;
    for (const Relocation &R : O.relocationsOf(Index)) {
      if (isCode(S) || O.kindOf(R) != RelocationKind::Distance ||
          O.symbols()[symbolOf(R)].getType() != ELF::STT_SECTION ||
          (IsNames &&
           !O.contentsOf(S).take_front(R.r_offset).ends_with({&Indirect, 1})))
        continue;
      unsigned Home = O.sectionOf(symbolOf(R));
      if (uint64_t Start = addendOf(R) - !IsNames;
          Pointers.erase({Home, Start}))
        Known[Home].push_back(
            {Home, Start, Start + ElfWordSize, "", Atom::Cell});
    }
  }
}

/// A public alias points into its metadata, whose own symbol is private. If
/// that was stripped, the remaining symbols do not say where things start.
static bool hasStrippedMetadata(const Object &O) {
  DenseSet<StringRef> Names;
  for (const Symbol &S : O.symbols())
    if (O.nameOf(S).ends_with(swift::suffix::FullMetadata))
      Names.insert(O.nameOf(S));
  return any_of(seq(O.symbols().size()), [&](size_t Index) {
    auto Whole = swift::fullMetadataOf(O.nameOf(O.symbols()[Index]));
    return Whole && !Names.contains(*Whole) &&
           holdsManyThings(O.nameOf(O.sections()[O.sectionOf(Index)]));
  });
}

namespace {
struct PlainBytes : Image {
  explicit PlainBytes(StringRef Bytes) : Bytes(Bytes) {}
  StringRef bytesAt(int64_t Offset) const override {
    return Bytes.substr(Offset);
  }
  Address pointerAt(int64_t /*Offset*/) const override { return {}; }
  Address relativePointerAt(int64_t /*Offset*/) const override { return {}; }

  StringRef Bytes;
};
} // namespace

swift::DescriptorWords native::wordsOf(const Object &O,
                                       const Atom &Descriptor) {
  PlainBytes Own(O.contentsOf(O.sections()[Descriptor.Section])
                     .slice(Descriptor.Start, Descriptor.End));
  return swift::decodeWords(
      {.In = &Own}, Descriptor.is(swift::suffix::ConformanceDescriptor));
}

/// A descriptor's name has no symbol, and its parent may have none.
static void findPartsOfDescriptors(const Object &O,
                                   std::vector<SmallVector<Atom, 1>> &Known) {
  using Byte = std::pair<unsigned, uint64_t>;
  DenseMap<Byte, Byte> Targets;
  DenseSet<Byte> Seen;
  SmallVector<Atom> Work;
  for (auto [Index, Row] : enumerate(Known)) {
    size_t Before = Work.size();
    for (const Atom &Each : Row)
      if (Seen.insert({Each.Section, Each.Start}).second && Each.isDescriptor())
        Work.push_back(Each);
    if (Work.size() > Before || O.nameOf(O.sections()[Index]) == ".rodata")
      for (const Relocation &R : O.relocationsOf(Index))
        Targets[{Index, R.r_offset}] = {
            O.symbols()[symbolOf(R)].getType() == ELF::STT_SECTION &&
                    O.kindOf(R) == RelocationKind::Distance
                ? O.sectionOf(symbolOf(R))
                : 0,
            addendOf(R)};
  }
  while (!Work.empty()) {
    Atom Owner = Work.pop_back_val();
    swift::DescriptorWords Words = wordsOf(O, Owner);
    for (auto [Number, Word] : enumerate(Words.All)) {
      uint64_t Field = Owner.Start + Number * FieldSize;
      auto Distance = static_cast<int32_t>(
          wordAt(O.contentsOf(O.sections()[Owner.Section]), Field));
      Byte To = Targets.lookup_or(
          {Owner.Section, Field},
          Byte{Distance ? Owner.Section : 0, Field + Distance});
      StringRef Bytes = O.contentsOf(O.sections()[To.first]);
      if (Word < Words.Text || O.nameOf(O.sections()[To.first]) != ".rodata" ||
          To.second >= Bytes.size() || !Seen.insert(To).second)
        continue;
      Atom Part{To.first, To.second, Bytes.size(), "", Atom::Context};
      if (size_t Zero = Bytes.find('\0', Part.Start);
          Word == Words.Text && Zero != StringRef::npos) {
        Known[To.first].push_back(
            {To.first, Part.Start, Zero + 1, "", Atom::Text});
      } else if (Word == Words.Parent && Part.Start % FieldSize == 0) {
        swift::DescriptorWords Own = wordsOf(O, Part);
        Part.End = Part.Start + Own.All.size() * FieldSize;
        if (Own.IsWhole)
          Work.push_back(Known[To.first].emplace_back(Part));
      }
    }
  }
}

static DenseMap<unsigned, uint64_t> findMergedVariables(const Object &O) {
  DenseMap<unsigned, uint64_t> From;
  for (auto [Index, S] : enumerate(O.sections()))
    if (O.nameOf(S) == ".data")
      From[Index] = 0;
  for (auto [Index, S] : enumerate(O.symbols()))
    if (auto In = From.find(O.sectionOf(Index));
        In != From.end() && S.getBinding() == ELF::STB_WEAK)
      In->second = std::max<uint64_t>(In->second, S.st_value + S.st_size);
  return From;
}

Atoms::Atoms(const Object &O, bool CutsData) {
  bool IsSwift = swift::containsSwift(O);
  CutsData = CutsData && !(IsSwift && hasStrippedMetadata(O));
  for (auto [Index, S] : enumerate(O.sections()))
    if (CutsData && IsSwift && isCode(S))
      for (const Relocation &R : O.relocationsOf(Index))
        if (O.symbols()[symbolOf(R)].getType() == ELF::STT_SECTION)
          UsedByCode.insert({O.sectionOf(symbolOf(R)), O.addendInCode(R)});
  if (CutsData && O.machine().habits().MergesVariables)
    MergedFrom = findMergedVariables(O);
  std::vector<SmallVector<Atom, 1>> Known(O.sections().size());
  DenseSet<std::pair<unsigned, uint64_t>> FunctionStarts;
  for (auto [Index, S] : enumerate(O.symbols())) {
    unsigned Section = O.sectionOf(Index);
    // C code may point outside a private array that it means to index.
    bool IsCertain = IsSwift || S.getBinding() != ELF::STB_LOCAL ||
                     S.st_size == O.sections()[Section].sh_size ||
                     !holdsManyThings(O.nameOf(O.sections()[Section]));
    if (Section && S.st_size && S.getType() != ELF::STT_SECTION && IsCertain)
      Known[Section].push_back(
          {Section, S.st_value, S.st_value + S.st_size, O.nameOf(S)});
    if (CutsData && S.getType() == ELF::STT_FUNC)
      FunctionStarts.insert({Section, S.st_value});
  }
  if (CutsData)
    for (const JumpTable &Table : findJumpTables(O)) {
      // No case is the start of a function, and every other pointer is.
      if (none_of(Table.Entries, [&](const Relocation *Entry) {
            uint64_t Case = Entry->r_addend - (Entry->r_offset - Table.Start);
            return !Case || !Entry->r_addend ||
                   FunctionStarts.contains({Table.CodeSection, Case});
          }))
        Known[Table.DataSection].push_back(
            {Table.DataSection, Table.Start,
             Table.Start + Table.Entries.size() * FieldSize, "",
             Atom::JumpTable});
    }

  if (CutsData && IsSwift && !O.wasm()) {
    findPartsOfDescriptors(O, Known);
    findCells(O, Known);
  }

  for (auto [Index, S] : enumerate(O.sections())) {
    auto Section = static_cast<unsigned>(Index);
    First.push_back(List.size());
    if (!isLoaded(S))
      continue;
    SmallVector<Atom, 1> &Row = Known[Index];
    if (CutsData && IsSwift && O.nameOf(S) == ".data.rel.ro")
      findContextMetadata(O, Section, Row);
    sort(Row, [](const Atom &A, const Atom &B) {
      return std::tie(A.Start, B.End, A.Name) <
             std::tie(B.Start, A.End, B.Name);
    });
    if (!CutsData || !holdsManyThings(O.nameOf(S)) || !S.sh_size) {
      List.push_back({Section, 0, S.sh_size, Row.empty() ? "" : Row[0].Name});
      if (CutsData && IsSwift && O.wasm() && isContextMetadata(O, Section))
        List.back().Is = Atom::ContextMetadata;
      if (!Row.empty() && Row[0].Is == Atom::Cell && S.sh_size == ElfWordSize)
        List.back().Is = Atom::Cell;
      continue;
    }
    uint64_t Covered = 0;
    for (const Atom &Next : Row) {
      if (Next.Start > Covered)
        List.push_back({Section, Covered, Next.Start});
      // An alias names some bytes of another symbol, and may claim more than
      // that.
      if (Next.Start >= Covered) {
        List.push_back(Next);
        Covered = Next.End;
      }
    }
    if (Covered < S.sh_size)
      List.push_back({Section, Covered, S.sh_size});
  }
  First.push_back(List.size());
}

const Atom *Atoms::at(unsigned Section, int64_t Offset) const {
  ArrayRef<Atom> Row = of(Section);
  if (Row.empty())
    return nullptr;
  return partition_point(Row.drop_front(),
                         [&](const Atom &A) {
                           return static_cast<int64_t>(A.Start) <= Offset;
                         }) -
         1;
}

ArrayRef<Atom> Atoms::maybeMerged(unsigned Section) const {
  uint64_t From = MergedFrom.lookup_or(Section, UINT64_MAX);
  return of(Section).drop_while([&](const Atom &A) { return A.End <= From; });
}

std::optional<int64_t> Atoms::offsetInTable(unsigned Section,
                                            uint64_t Field) const {
  const Atom &Holder = *at(Section, Field);
  auto After = UsedByCode.upper_bound({Section, Field});
  if (!Holder.isUnknown() || After == UsedByCode.begin() ||
      *std::prev(After) < std::pair(Section, Holder.Start))
    return std::nullopt;
  return Field - std::prev(After)->second;
}
