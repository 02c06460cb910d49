// The relocations and instructions of a machine whose native code xlto reads.
// The objects of any other stay whole.

#ifndef XLTO_TARGET_MACHINE_H
#define XLTO_TARGET_MACHINE_H

#include "llvm/Object/ELF.h"

namespace xlto::native {

/// The class of ELF that each of those machines has.
using Elf = llvm::object::ELF64LE;
using ElfFile = llvm::object::ELFFile<Elf>;

enum class RelocationKind : uint8_t {
  /// It only keeps its symbol alive.
  None,
  Absolute,
  /// 32 bits, from the field to the symbol or to a cell that lld makes for it.
  Distance,
  DistanceToCell,
  /// In a shared library: an address in that library, and the filling of a
  /// cell.
  Rebased,
  Cell,
  Other,
};

struct Decoded {
  uint64_t Size = 0;
  std::optional<uint64_t> Target;
  /// Whether the distance to the target is the last four bytes.
  bool EndsWithField = false;
  bool IsPadding = false;
  bool IsCall = false;
  /// Whether the next instruction never runs after it.
  bool IsBarrier = false;
};

class Machine {
public:
  /// Null if xlto cannot read the file's code.
  static const Machine *of(const Elf::Ehdr &Header);
  virtual ~Machine() = default;

  virtual std::optional<Decoded> decode(llvm::StringRef Code,
                                        uint64_t At) const = 0;
  virtual RelocationKind classify(uint32_t Type) const = 0;
  /// The type of a relocation of the kind `Distance`.
  virtual uint32_t distanceType() const = 0;
};

/// On every machine.
inline constexpr uint32_t NoRelocation = 0;
inline constexpr int64_t ObjectWordSize = sizeof(Elf::Addr);

} // namespace xlto::native

#endif
