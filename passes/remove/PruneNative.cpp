#include "passes/remove/Passes.h"

using namespace llvm;
using namespace xlto;

void xlto::pruneNative(const native::LiftedObjects &Lifted,
                       const Liveness &Live, Rewrites &Log) {
  // A record that stayed would lead to data that is cut, so this is one step.
  if (!Log.allow("prune native Swift objects"))
    return;
  for (auto [Field, NeededBy, Other] : Lifted.Repeats)
    if (!Live.isLive(NeededBy)) {
      auto &Entry = const_cast<native::Relocation &>(*Field);
      Entry.r_info = Other->r_info;
      Entry.r_addend = Other->r_addend;
    }
  for (auto [Field, NeededBy] : Lifted.Optionals)
    if (!Live.isLive(NeededBy))
      const_cast<native::Relocation *>(Field)->setSymbolAndType(
          0, native::NoRelocation, /*IsMips64EL=*/false);
}
