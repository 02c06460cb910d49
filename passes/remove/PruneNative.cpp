#include "passes/remove/Passes.h"

using namespace llvm;
using namespace xlto;

static void clear(const native::Relocation &Field) {
  const_cast<native::Relocation &>(Field).setSymbolAndType(
      0, native::NoRelocation, /*IsMips64EL=*/false);
}

/// Live entries move up. Each relocation stays where it is, with a new target.
static void pruneIcu(const native::LiftedObjects::IcuTable &Table,
                     const Liveness &Live) {
  uint64_t Start = Table.Fields.front().r_offset - icu::ItemField;
  char *Entries = const_cast<char *>(Table.Bytes.data()) + Start;
  uint32_t Count = 0;
  for (auto [Number, Forms] : enumerate(Table.Entries)) {
    const auto *Kept = find_if(
        Forms, [&](const auto &Each) { return Live.isLive(Each.Node); });
    if (Kept == Forms.end())
      continue;
    const_cast<native::Relocation &>(Table.Fields[Count])
        .setSymbol(Kept->Symbol, /*IsMips64EL=*/false);
    std::memmove(Entries + Count++ * icu::EntrySize,
                 Entries + Number * icu::EntrySize, icu::ItemField);
  }
  for_each(Table.Fields.drop_front(Count), clear);
  support::endian::write32le(Entries - icu::CountSize, Count);
}

void xlto::pruneNative(const native::LiftedObjects &Lifted,
                       const Liveness &Live, Rewrites &Log) {
  // A record that stayed would lead to data that is cut, so this is one step.
  if (!Log.allow("prune native Swift objects"))
    return;
  if (Lifted.Icu)
    pruneIcu(*Lifted.Icu, Live);
  for (auto [Field, NeededBy, Symbol, Addend] : Lifted.Substitutes)
    if (!Live.isLive(NeededBy)) {
      auto &Entry = const_cast<native::Relocation &>(*Field);
      Entry.setSymbol(Symbol, /*IsMips64EL=*/false);
      Entry.r_addend = Addend;
    }
  for (auto [Field, NeededBy] : Lifted.Optionals)
    if (!Live.isLive(NeededBy))
      clear(*Field);
}
