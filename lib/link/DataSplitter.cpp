// swiftc puts private data in a few sections, and the assembler works out each
// relative pointer within one of them. A word that the ABI calls a pointer gets
// a relocation. Any doubt ties two atoms, which then stay in one piece with all
// that lies between them.
//
//   .Lname: .asciz "S"        a piece, since a descriptor names it
//   S.Mn:   .long 0x51        a number, though it leads into the section
//           .long .Lname - .  a pointer, which gets a relocation
//   .Lt:    .long 8, 0        nothing says what this is,
//   T.Mn:   ...               so it is tied to where 8 would lead
//
// Soundness: data is reached by a relocation, by a distance in a word, or by
// arithmetic on the address of the same variable. The first two keep their
// meaning. The third leaves an atom only if it holds values or is unknown, or
// by the bias that a compiler folds into an address, and so these tie.

#include "link/DataSplitter.h"
#include "abi/swift/Atoms.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

/// A `String` holds the address of its literal less this much.
static constexpr int64_t StringBias = 32;
/// Each piece may need as much padding.
static constexpr uint64_t MaxAlignment = 64;

namespace {

class Splitter {
public:
  explicit Splitter(const Object &O)
      : O(O), Contents(O, /*CutsData=*/true), TiedUpTo(Contents.all().size()),
        IsIndexed(Contents.all().size()), IsHitAtStart(Contents.all().size()),
        IsEmpty(Contents.all().size()) {}

  std::map<unsigned, SectionSplit> run() {
    for (auto [Index, S] : enumerate(O.sections()))
      if (Contents.of(Index).size() > 1 &&
          Contents.of(Index).back().End == S.sh_size &&
          isPowerOf2_64(S.sh_addralign) && S.sh_addralign <= MaxAlignment &&
          S.sh_type == ELF::SHT_PROGBITS &&
          !(S.sh_flags &
            ~uint64_t(ELF::SHF_ALLOC | ELF::SHF_WRITE | ELF::SHF_GNU_RETAIN)))
        Splits[Index];
    for (auto &[Index, Split] : Splits)
      readWords(Index, Split);
    for (unsigned Index : seq(O.sections().size()))
      for (const Relocation &R : O.relocationsOf(Index))
        if (Splits.contains(O.sectionOf(symbolOf(R))))
          readRelocation(Index, R);
    for (auto &[Index, Split] : Splits) {
      tieWhatIsUnreached(Index);
      if (ArrayRef<Atom> Run = Contents.maybeMerged(Index); !Run.empty())
        tie(Run.front(), Run.back());
      listPieces(Index, Split);
    }
    std::erase_if(
        Splits, [](const auto &Each) { return Each.second.Pieces.size() < 2; });
    return std::move(Splits);
  }

private:
  size_t numberOf(const Atom &A) const { return &A - Contents.all().begin(); }

  void tie(const Atom &A, const Atom &B) {
    size_t &UpTo = TiedUpTo[std::min(numberOf(A), numberOf(B))];
    UpTo = std::max({UpTo, numberOf(A), numberOf(B)});
  }

  const Atom &hit(unsigned Section, int64_t Offset) {
    const Atom &A = *Contents.at(Section, Offset);
    // Padding may come first.
    if (Offset >= static_cast<int64_t>(A.Start) &&
        Offset - A.Start < O.sections()[Section].sh_addralign &&
        O.contentsOf(O.sections()[Section])
            .slice(A.Start, Offset)
            .ltrim('\0')
            .empty())
      IsHitAtStart[numberOf(A)] = true;
    return A;
  }

  bool mayHoldValues(const Atom &A) const {
    return A.isUnknown() ? !IsEmpty[numberOf(A)]
                         : A.Is == Atom::Plain &&
                               (swift::holdsValues(A.Name) ||
                                !(swift::isMangled(A.Name) || A.isCell() ||
                                  O.nameOf(O.sections()[A.Section]) ==
                                      swift::section::TypeNames));
  }

  void readWords(unsigned Section, SectionSplit &Split) {
    StringRef Bytes = O.contentsOf(O.sections()[Section]);
    DenseSet<const Atom *> Relocated;
    for (const Relocation &R : O.relocationsOf(Section)) {
      const Atom &Holder = *Contents.at(Section, R.r_offset);
      Relocated.insert(&Holder);
      tie(Holder, *Contents.at(Section, R.r_offset + FieldSize - 1));
    }
    for (const Atom &A : Contents.of(Section)) {
      IsEmpty[numberOf(A)] =
          A.isUnknown() && !Relocated.contains(&A) &&
          A.End - A.Start < O.sections()[Section].sh_addralign &&
          Bytes.slice(A.Start, A.End).ltrim('\0').empty();
      if (A.hasNoNearPointers() ||
          O.nameOf(O.sections()[Section]) == swift::section::TypeNames)
        continue;
      swift::DescriptorWords Words;
      if (A.isDescriptor())
        Words = wordsOf(O, A);
      for (uint64_t At = alignTo(A.Start, FieldSize); At < A.End;
           At += FieldSize) {
        auto Distance = static_cast<int32_t>(wordAt(Bytes, At));
        size_t Word = (At - A.Start) / FieldSize;
        bool IsKnown = Word < Words.All.size();
        if (!Distance || (IsKnown && Words.All[Word] == Words.Number))
          continue;
        if (IsKnown && At + Distance < Bytes.size()) {
          hit(Section, At + Distance);
          Split.Links.push_back({0, At, At + Distance});
          continue;
        }
        for (uint64_t From :
             {At, At - Contents.offsetInTable(Section, At).value_or(0)})
          if (From + Distance < Bytes.size())
            tie(A, hit(Section, From + Distance));
      }
    }
  }

  /// Whether code has a reason to take this address for its own sake.
  static bool isNatural(const Atom &A, int64_t Offset) {
    return Offset >= 0 && Offset < static_cast<int64_t>(A.End - A.Start) &&
           (A.Is == Atom::Text
                ? false
                : !Offset || A.isUnknown() ||
                      (Offset % FieldSize == 0 && A.Is != Atom::JumpTable));
  }

  void readRelocation(unsigned From, const Relocation &R) {
    unsigned Section = O.sectionOf(symbolOf(R));
    const Symbol &Base = O.symbols()[symbolOf(R)];
    // It moves with its symbol.
    if (Base.getType() != ELF::STT_SECTION) {
      hit(Section, Base.st_value);
      return;
    }
    bool IsInCode = isCode(O.sections()[From]);
    // The high bits of a pointer may hold a tag.
    int64_t Offset = IsInCode
                         ? O.addendInCode(R)
                         : SignExtend64(R.r_addend, Log2_64(MaxObjectSize));
    const Atom &Hit = hit(Section, Offset);
    Splits[Section].Meant[&R] = Hit.Start;
    if (!IsInCode && O.kindOf(R) != RelocationKind::Absolute) {
      if (isLoaded(O.sections()[From]))
        if (auto InTable = Contents.offsetInTable(From, R.r_offset))
          tie(Hit, hit(Section, Offset - *InTable));
      return;
    }

    ArrayRef<Atom> Row = Contents.of(Section);
    IsIndexed[numberOf(Hit)] = true;
    // A constant may follow the distance in an instruction.
    if (IsInCode && O.machine().habits().DistanceBias)
      for (int64_t Size : {1, 2, 4})
        if (!isNatural(Hit, Offset - Hit.Start) || mayHoldValues(Hit) ||
            Hit.isUnknown())
          tie(Hit, hit(Section, Offset + Size));
    // A literal that equals the name of a type shares its bytes.
    if (const Atom &Literal = *Contents.at(Section, Offset + StringBias);
        Literal.Is == Atom::Text
            ? static_cast<int64_t>(Literal.Start) == Offset + StringBias
            : mayHoldValues(Literal))
      tie(Hit, hit(Section, Offset + StringBias));
    // It may be the end of a list, or count from before one.
    if (const Atom &Before = *Contents.at(Section, Offset - 1);
        mayHoldValues(Before))
      tie(Before, Hit);
    if (!isNatural(Hit, Offset - Hit.Start))
      if (const Atom *Next = std::find_if(
              &Hit, Row.end(), [&](const Atom &A) { return mayHoldValues(A); });
          Next != Row.end())
        tie(Hit, *Next);
  }

  /// Something leads to each variable, if only from before it.
  void tieWhatIsUnreached(unsigned Section) {
    ArrayRef<Atom> Row = Contents.of(Section);
    const Atom *Indexed = Row.begin();
    for (const Atom &A : Row) {
      if (A.isUnknown() && mayHoldValues(A) && !IsHitAtStart[numberOf(A)])
        tie(*Indexed, A);
      if (IsIndexed[numberOf(A)])
        Indexed = &A;
    }
  }

  /// The most that something in the atom can ask for.
  uint64_t alignmentOf(const Atom &A) const {
    uint64_t Most = std::max<uint64_t>(O.sections()[A.Section].sh_addralign, 1);
    if (A.Is == Atom::Text || IsEmpty[numberOf(A)])
      return 1;
    if (A.isDescriptor() || A.Is == Atom::JumpTable)
      return FieldSize;
    if (!A.isUnknown())
      return MinAlign(Most, A.Start);
    while (alignTo(A.Start, Most) >= A.End)
      Most /= 2;
    return Most;
  }

  void listPieces(unsigned Section, SectionSplit &Split) {
    size_t UpTo = 0;
    for (const Atom &A : Contents.of(Section)) {
      if (Split.Pieces.empty() || numberOf(A) > UpTo)
        Split.Pieces.push_back({A.Start, 0, 1});
      UpTo = std::max(UpTo, TiedUpTo[numberOf(A)]);
      SectionSplit::Piece &P = Split.Pieces.back();
      P.Size = A.End - P.Start;
      P.Alignment = std::max(P.Alignment, alignmentOf(A));
      P.Lead = P.Start % P.Alignment;
    }
    for (SectionSplit::Link &Each : Split.Links)
      Each.From = Split.pieceAt(Each.Field);
    erase_if(Split.Links, [&](const SectionSplit::Link &Each) {
      return Each.From == Split.pieceAt(Each.Target);
    });
  }

  const Object &O;
  Atoms Contents;
  std::map<unsigned, SectionSplit> Splits;
  /// By the number of an atom.
  std::vector<size_t> TiedUpTo;
  std::vector<bool> IsIndexed, IsHitAtStart, IsEmpty;
};

} // namespace

std::map<unsigned, SectionSplit> native::splitData(const Object &O) {
  return Splitter(O).run();
}
