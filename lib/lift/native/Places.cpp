#include "lift/native/Places.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

Place Places::of(const Unit &U, unsigned SymbolIndex, int64_t Addend) {
  int64_t Offset = U.O.symbols()[SymbolIndex].st_value + Addend;
  const Atom *A = U.Contents.at(U.O.sectionOf(SymbolIndex), Offset);
  return A ? Place{&U, A, Offset - static_cast<int64_t>(A->Start)} : Place{};
}

Place Places::targetOf(const Unit &U, const Relocation &R,
                       bool IsInCode) const {
  const Symbol &S = U.O.symbols()[symbolOf(R)];
  int64_t Addend = IsInCode ? U.O.addendInCode(R) : addendOf(R);
  if (S.getType() == ELF::STT_SECTION)
    return of(U, symbolOf(R), Addend);
  Place At = S.getBinding() == ELF::STB_LOCAL ? of(U, symbolOf(R))
                                              : Symbols.lookup(U.O.nameOf(S));
  At.Offset += Addend;
  return At;
}

Address Places::addressOf(Place At, bool IsCell) {
  if (!At)
    return {};
  int64_t Offset = IsCell ? 0 : std::exchange(At.Offset, 0);
  return {nullptr, Offset,
          &Images.try_emplace({At.Of, At.Offset, IsCell}, *this, At, IsCell)
               .first->second};
}

Place Places::placeOf(Address At) {
  const auto *Bytes = static_cast<const AtomImage *>(At.In);
  return Bytes && !Bytes->IsCell
             ? Place{Bytes->Start.In, Bytes->Start.Of, At.Offset}
             : Place{};
}

const Relocation *Places::relocationAt(Place Atom, int64_t Offset) {
  int64_t Field = Atom.Of->Start + Offset;
  auto [Entry, IsNew] = Fields.try_emplace({Atom.In, Atom.Of->Section});
  if (IsNew)
    for (const Relocation &R : Atom.In->O.relocationsOf(Atom.Of->Section))
      Entry->second[R.r_offset] = &R;
  return Field < 0 ? nullptr : Entry->second.lookup(Field);
}

StringRef Places::AtomImage::bytesAt(int64_t Offset) const {
  return IsCell ? ""
                : Start.In->O.contentsOf(Start.section())
                      .substr(Start.Of->Start + Offset);
}

Address Places::AtomImage::pointerAt(int64_t Offset) const {
  if (IsCell)
    return Offset ? Address{} : Owner.addressOf(Start);
  const Relocation *R = Owner.relocationAt(Start, Offset);
  return R ? Owner.addressOf(Owner.targetOf(*Start.In, *R, /*IsInCode=*/false))
           : Address{};
}

Address Places::AtomImage::relativePointerAt(int64_t Offset) const {
  // The assembler works out a distance within a section by itself.
  const Relocation *R = IsCell ? nullptr : Owner.relocationAt(Start, Offset);
  if (!R) {
    auto Distance = static_cast<int32_t>(wordAt(bytesAt(Offset), 0));
    int64_t To = Start.Of->Start + Offset + Distance;
    const Atom *Near = Start.In->Contents.at(Start.Of->Section, To);
    return Distance ? Owner.addressOf({Start.In, Near,
                                       To - static_cast<int64_t>(Near->Start)})
                    : Address{};
  }
  if (Start.In->O.kindOf(*R) != RelocationKind::DistanceToCell)
    return pointerAt(Offset);
  // Here the addend is a tag on the address of the cell.
  Place Target = Owner.targetOf(*Start.In, *R, /*IsInCode=*/false);
  Target.Offset -= addendOf(*R);
  return Target ? Owner.addressOf(Target, /*IsCell=*/true) + addendOf(*R)
                : Address{};
}
