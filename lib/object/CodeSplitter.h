// Works out how to cut a section of code into functions that can move apart.

#ifndef XLTO_OBJECT_CODESPLITTER_H
#define XLTO_OBJECT_CODESPLITTER_H

#include "object/Object.h"

namespace xlto::native {

struct CodeSplit {
  struct Piece {
    uint64_t Start;
    uint64_t Size;
  };
  /// A 32-bit distance that the assembler worked out, from one piece to the
  /// start of a function in another.
  struct Link {
    uint64_t Field;
    uint64_t Target;
  };

  std::vector<Piece> Pieces;
  std::vector<Link> Links;
  /// For each relocation against the section itself, an offset in the piece
  /// that it means.
  llvm::DenseMap<const Relocation *, uint64_t> Meant;

  unsigned pieceAt(uint64_t Offset) const;
};

/// Fails with the reason if some reference is not accounted for.
llvm::Expected<CodeSplit> splitCode(const Object &O, unsigned SectionIndex);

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
