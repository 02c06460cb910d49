// Describes native objects in the small IR.

#ifndef XLTO_LIFT_NATIVE_LIFTNATIVE_H
#define XLTO_LIFT_NATIVE_LIFTNATIVE_H

#include "abi/icu/Package.h"
#include "world/Linked.h"

namespace xlto::native {

struct LiftedObjects {
  /// A relocation that is needed only if the node lives.
  struct Optional {
    const Relocation *Field;
    NodeId NeededBy;
  };

  /// An entry of a list, which may have another target unless the node lives.
  struct Substitute {
    const Relocation *Field;
    NodeId NeededBy;
    uint32_t Symbol;
    int64_t Addend = 0;
  };

  /// The table of ICU's items, with a relocation for each entry.
  struct IcuTable {
    struct Form {
      icu::Item Contents;
      NodeId Node;
      uint32_t Symbol;
    };
    llvm::StringRef Bytes;
    llvm::ArrayRef<Relocation> Fields;
    /// The whole item, and then its lean form if it has one.
    std::vector<llvm::SmallVector<Form, 1>> Entries;
  };

  CausedGraph G;
  std::vector<NodeId> Generated;
  std::optional<IcuTable> Icu;
  std::vector<Substitute> Substitutes;
  std::vector<Optional> Optionals;
};

/// With `NamesEverySymbol`, those that share an atom get nodes too, so that the
/// user can ask about them.
LiftedObjects liftNative(const Linked &Link, bool NamesEverySymbol);

} // namespace xlto::native

#endif
