// Works out how to cut a section of code into functions that can move apart.

#ifndef XLTO_OBJECT_CODESPLITTER_H
#define XLTO_OBJECT_CODESPLITTER_H

#include "object/Split.h"

namespace xlto::native {

/// Fails with the reason if some reference is not accounted for.
llvm::Expected<SectionSplit> splitCode(const Object &O, unsigned SectionIndex);

/// The table of a `switch`. It has no symbol, and each entry is a distance from
/// the table's start, so its relocation points past its real target.
struct JumpTable {
  unsigned DataSection;
  uint64_t Start;
  /// The instruction that takes the table's address.
  unsigned CodeSection;
  uint64_t User;
  std::vector<const Relocation *> Entries;
};

/// Each run of relative pointers that has no symbol, whose address some code
/// takes, and which leads back into the section of that code. The caller must
/// decide where one really ends.
std::vector<JumpTable> findJumpTables(const Object &O);

} // namespace xlto::native

#endif
