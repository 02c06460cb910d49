// Describes native objects in the small IR.

#ifndef XLTO_LIFT_NATIVE_LIFTNATIVE_H
#define XLTO_LIFT_NATIVE_LIFTNATIVE_H

#include "world/Linked.h"

namespace xlto::native {

struct LiftedObjects {
  /// A relocation that is needed only if the node lives.
  struct Optional {
    const Relocation *Field;
    NodeId NeededBy;
  };

  /// An entry of a list, which may repeat another unless the node lives.
  struct Repeat {
    const Relocation *Field;
    NodeId NeededBy;
    const Relocation *Other;
  };

  CausedGraph G;
  std::vector<Repeat> Repeats;
  std::vector<Optional> Optionals;
};

/// With `NamesEverySymbol`, those that share an atom get nodes too, so that the
/// user can ask about them.
LiftedObjects liftNative(const Linked &Link, bool NamesEverySymbol);

} // namespace xlto::native

#endif
