// Where the symbols, relocations and relative pointers of a link lead.

#ifndef XLTO_LIFT_NATIVE_PLACES_H
#define XLTO_LIFT_NATIVE_PLACES_H

#include "abi/swift/Atoms.h"
#include "image/Image.h"
#include "world/Linked.h"
#include <map>

namespace xlto::native {

struct Unit {
  const LinkedObject &File;
  const Object &O;
  bool IsSwift;
  /// Whether its code may call the slots of Swift's tables.
  bool Dispatches;
  Atoms Contents;
};

/// A byte of an atom, or nothing.
struct Place {
  const Unit *In = nullptr;
  const Atom *Of = nullptr;
  int64_t Offset = 0;

  explicit operator bool() const { return Of; }
  const Section &section() const { return In->O.sections()[Of->Section]; }
};

class Places {
public:
  /// Returns the first definition of the name.
  Place define(llvm::StringRef Name, Place At) {
    return Symbols.try_emplace(Name, At).first->second;
  }
  Place symbol(llvm::StringRef Name) const { return Symbols.lookup(Name); }

  static Place of(const Unit &U, unsigned SymbolIndex, int64_t Addend = 0);
  Place targetOf(const Unit &U, const Relocation &R, bool IsInCode) const;
  /// A cell stands for what it points to.
  Place throughCell(Place At) {
    return At && At.Of->isCell()
               ? placeOf(readPointer(addressOf({At.In, At.Of})))
               : At;
  }

  /// The same byte, for the readers of any image, and the way back.
  Address addressOf(Place At, bool IsCell = false);
  static Place placeOf(Address At);

private:
  /// An atom, or the cell that lld makes to hold the address `Start`.
  struct AtomImage : Image {
    AtomImage(Places &Owner, Place Start, bool IsCell)
        : Owner(Owner), Start(Start), IsCell(IsCell) {}
    llvm::StringRef bytesAt(int64_t Offset) const override;
    Address pointerAt(int64_t Offset) const override;
    Address relativePointerAt(int64_t Offset) const override;

    Places &Owner;
    Place Start;
    bool IsCell;
  };

  const Relocation *relocationAt(Place Atom, int64_t Offset);

  std::map<std::tuple<const Atom *, int64_t, bool>, AtomImage> Images;
  llvm::DenseMap<llvm::StringRef, Place> Symbols;
  llvm::DenseMap<std::pair<const Unit *, unsigned>,
                 llvm::DenseMap<uint64_t, const Relocation *>>
      Fields;
};

/// Visits each word of a section that may be a relative pointer with no
/// relocation.
void forEachHiddenPointer(
    const Unit &U, unsigned Section, Places &Where,
    llvm::function_ref<void(Place Field, Place Target)> Visit);

} // namespace xlto::native

#endif
