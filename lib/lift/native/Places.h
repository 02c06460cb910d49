// Where the symbols, relocations and relative pointers of a link lead.

#ifndef XLTO_LIFT_NATIVE_PLACES_H
#define XLTO_LIFT_NATIVE_PLACES_H

#include "world/Linked.h"
#include "lift/native/Atoms.h"

namespace xlto::native {

struct Unit {
  const LinkedObject &File;
  const Object &O;
  bool IsSwift;
  Atoms Parts;
};

/// A byte of an atom, or nothing.
struct Place {
  const Unit *In = nullptr;
  const Atom *Part = nullptr;
  int64_t Offset = 0;

  explicit operator bool() const { return Part; }
  const Section &section() const { return In->O.sections()[Part->Section]; }
  /// The 32 bits at this offset of the atom.
  uint32_t wordAt(int64_t Field) const {
    return native::wordAt(In->O.contentsOf(section()), Part->Start + Field);
  }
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
  /// The target of the relocation at this byte, if it has one.
  Place pointerAt(Place At);
  /// A cell stands for what it points to.
  Place throughCell(Place At);
  /// Where a relative pointer in a descriptor leads, with or without a
  /// relocation.
  Place relativeAt(Place Descriptor, int64_t Offset);
  /// The descriptor that it leads to, directly or through a cell, if certain.
  Place fieldOf(Place Descriptor, int64_t Offset);

private:
  llvm::DenseMap<llvm::StringRef, Place> Symbols;
  llvm::DenseMap<std::pair<const Unit *, unsigned>,
                 llvm::DenseMap<uint64_t, const Relocation *>>
      Fields;
};

} // namespace xlto::native

#endif
