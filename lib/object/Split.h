// How to cut a section into pieces that can move apart.

#ifndef XLTO_OBJECT_SPLIT_H
#define XLTO_OBJECT_SPLIT_H

#include "object/Object.h"

namespace xlto::native {

struct SectionSplit {
  struct Piece {
    uint64_t Start;
    uint64_t Size;
    /// Unset, it is the most that its place in the section has.
    uint64_t Alignment = 0;
    /// How many zeros go before it, so that its contents stay aligned.
    uint64_t Lead = 0;
    /// Where its last instruction starts, if that is a short jump which has to
    /// become a long one. `Size` and the links count the long one.
    std::optional<uint64_t> Widens;
    /// A symbol for it to get.
    std::string Name;
    /// Set if it is new, and takes no room in the section.
    std::optional<std::string> Contents;

    /// The offset in the section that is zero in the piece.
    uint64_t origin() const { return Start - Lead; }
  };
  /// A 32-bit distance that the assembler worked out, from one piece to
  /// another.
  struct Link {
    unsigned From;
    uint64_t Field;
    uint64_t Target;
    /// From where the distance counts, if not from the field.
    std::optional<uint64_t> Base;
    /// In an instruction: its relocation, and the bits that it fills.
    uint32_t Type = NoRelocation, Bits = UINT32_MAX;
  };

  std::vector<Piece> Pieces;
  std::vector<Link> Links;
  /// For each relocation against the section itself, an offset in the piece
  /// that it means.
  llvm::DenseMap<const Relocation *, uint64_t> Meant;

  unsigned pieceAt(uint64_t Offset) const {
    return llvm::partition_point(
               Pieces, [&](const Piece &P) { return P.Start <= Offset; }) -
           Pieces.begin() - 1;
  }
};

} // namespace xlto::native

#endif
