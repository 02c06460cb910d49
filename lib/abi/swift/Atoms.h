// The pieces of a native object that can live or die on their own.

#ifndef XLTO_ABI_SWIFT_ATOMS_H
#define XLTO_ABI_SWIFT_ATOMS_H

#include "abi/swift/Descriptors.h"
#include "abi/swift/Symbols.h"
#include "object/Object.h"
#include <set>

namespace xlto::native {

/// A section, or a run of bytes in a section of data.
struct Atom {
  enum Kind : uint8_t {
    Plain,
    JumpTable,
    ContextMetadata,
    Text,
    Context,
    Cell
  };

  unsigned Section;
  uint64_t Start;
  uint64_t End;
  /// Its symbol, if it has one.
  llvm::StringRef Name;
  Kind Is = Plain;
  /// For whoever puts it in a graph.
  uint32_t Node = 0;

  /// Private data has no symbols, so this may be several things, or half of
  /// one.
  bool isUnknown() const { return Name.empty() && Is == Plain; }
  /// Whether it only holds the address of something else.
  bool isCell() const {
    return Is == Cell ||
           (swift::isCell(Name) &&
            llvm::is_contained({FieldSize, ElfWordSize},
                               static_cast<int64_t>(End - Start)));
  }
  bool isDescriptor() const {
    return Is == Context || swift::isDescriptor(Name);
  }
  bool hasNoNearPointers() const {
    return swift::hasNoNearPointers(Name) || (Is != Plain && Is != Context);
  }

  /// Whether it has a Swift name that ends in this mangling operator.
  bool is(llvm::StringRef Suffix) const {
    return swift::isMangled(Name) && Name.split('.').first.ends_with(Suffix);
  }
};

class Atoms {
public:
  /// Data is cut only if `CutsData`.
  Atoms(const Object &O, bool CutsData);

  llvm::MutableArrayRef<Atom> all() { return List; }
  llvm::ArrayRef<Atom> all() const { return List; }
  /// These cover the section, in order. There are none if it is not loaded.
  llvm::ArrayRef<Atom> of(unsigned Section) const {
    return all().slice(First[Section], First[Section + 1] - First[Section]);
  }
  /// The atom that holds the offset, or else the nearest.
  const Atom *at(unsigned Section, int64_t Offset) const;

  /// LLVM turns a `switch` that picks an address into a table with no symbol,
  /// whose entries count from its start. If this byte may be such an entry,
  /// returns how far into the table it is.
  std::optional<int64_t> offsetInTable(unsigned Section, uint64_t Field) const;

  /// Those that code may reach from each other's addresses. LLVM merges some
  /// writable variables into blocks. None is weak, and they come after the
  /// rest.
  llvm::ArrayRef<Atom> maybeMerged(unsigned Section) const;

private:
  /// Where those start, in each section that may have them.
  llvm::DenseMap<unsigned, uint64_t> MergedFrom;
  /// The offsets in each section whose address some code takes.
  std::set<std::pair<unsigned, uint64_t>> UsedByCode;
  std::vector<Atom> List;
  std::vector<unsigned> First;
};

/// A descriptor's words, with no regard to relocations.
swift::DescriptorWords wordsOf(const Object &O, const Atom &Descriptor);

} // namespace xlto::native

#endif
