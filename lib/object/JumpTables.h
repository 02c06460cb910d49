// The tables of a `switch`. They have no symbols, and each entry is a distance
// from the table's start, so its relocation points past its real target.

#ifndef XLTO_OBJECT_JUMPTABLES_H
#define XLTO_OBJECT_JUMPTABLES_H

#include "object/Object.h"

namespace xlto::native {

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
