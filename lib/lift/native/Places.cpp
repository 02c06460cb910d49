#include "lift/native/Places.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

Place Places::of(const Unit &U, unsigned SymbolIndex, int64_t Addend) {
  int64_t Offset = U.O.symbols()[SymbolIndex].st_value + Addend;
  const Atom *A = U.Parts.at(U.O.sectionOf(SymbolIndex), Offset);
  return A ? Place{&U, A, Offset - static_cast<int64_t>(A->Start)} : Place{};
}

Place Places::targetOf(const Unit &U, const Relocation &R,
                       bool IsInCode) const {
  const Symbol &S = U.O.symbols()[symbolOf(R)];
  int64_t Addend = IsInCode ? addendInCode(R) : addendOf(R);
  if (S.getType() == ELF::STT_SECTION)
    return of(U, symbolOf(R), Addend);
  Place At = S.getBinding() == ELF::STB_LOCAL ? of(U, symbolOf(R))
                                              : Symbols.lookup(U.O.nameOf(S));
  At.Offset += Addend;
  return At;
}

Place Places::pointerAt(Place At) {
  int64_t Field = At.Part->Start + At.Offset;
  if (Field < 0)
    return {};
  auto [Entry, IsNew] = Fields.try_emplace({At.In, At.Part->Section});
  if (IsNew)
    for (const Relocation &R : At.In->O.relocationsOf(At.Part->Section))
      Entry->second[R.r_offset] = &R;
  const Relocation *R = Entry->second.lookup(Field);
  Place Target = R ? targetOf(*At.In, *R, /*IsInCode=*/false) : Place{};
  // Here the addend is a tag on the address of a cell that lld makes.
  if (R && kindOf(*R) == ELF::R_X86_64_GOTPCREL)
    Target.Offset -= addendOf(*R);
  return Target;
}

Place Places::throughCell(Place At) {
  return At && At.Part->isCell() ? pointerAt({At.In, At.Part}) : At;
}

Place Places::relativeAt(Place Descriptor, int64_t Offset) {
  Place At{Descriptor.In, Descriptor.Part, Offset};
  Place Target = pointerAt(At);
  if (auto Distance = static_cast<int32_t>(At.wordAt(Offset));
      Distance && !Target) {
    int64_t To = At.Part->Start + Offset + Distance;
    const Atom *Near = At.In->Parts.at(At.Part->Section, To);
    Target = {At.In, Near, To - static_cast<int64_t>(Near->Start)};
  }
  return Target;
}

Place Places::fieldOf(Place Descriptor, int64_t Offset) {
  Place Target = throughCell(relativeAt(Descriptor, Offset));
  return Target.Offset == 0 ? Target : Place{};
}
