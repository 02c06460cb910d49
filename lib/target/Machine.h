// The relocations and instructions of a machine whose native code xlto reads.
// The objects of any other stay whole.

#ifndef XLTO_TARGET_MACHINE_H
#define XLTO_TARGET_MACHINE_H

#include "llvm/Object/ELF.h"
#include <bitset>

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

/// A general register, numbered from zero.
using Register = uint8_t;
inline constexpr Register MaxRegisters = 32, NoRegister = MaxRegisters;
using Registers = std::bitset<MaxRegisters>;

/// What an instruction does with whole words, so far as it only moves them.
struct Move {
  enum Kind : uint8_t {
    /// It writes `Written`, and perhaps memory, with values of no known origin.
    Other,
    /// `Value` becomes the address, or the word that lies there.
    Sum,
    Load,
    Store,
    /// These store below the stack, which then grows.
    Push,
    PushLoaded,
    Pop,
    /// Control goes to `Value`, or to the word at the address.
    Go,
    GoLoaded,
  };
  Kind Is = Other;
  Register Value = NoRegister;
  /// The address is `Base + Index * Scale + Offset`.
  Register Base = NoRegister, Index = NoRegister;
  uint8_t Scale = 1;
  int64_t Offset = 0;
  /// Whether `Value` may also stay as it was.
  bool IsConditional = false;
  /// Of `Other`: how many bytes at the address it may read, and write.
  uint8_t BytesRead = 0, BytesWritten = 0;
  Registers Written;
};

/// The roles of registers in Swift's calling conventions.
struct Roles {
  Register Stack, Frame, Self, AsyncContext, Result;
  llvm::ArrayRef<Register> Arguments;
  Registers Preserved;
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
  bool IsBranch = false;
  bool IsTrap = false;
  Move Does;
};

class Machine {
public:
  /// Null if xlto cannot read the file's code.
  static const Machine *of(const Elf::Ehdr &Header);
  virtual ~Machine() = default;

  virtual std::optional<Decoded> decode(llvm::StringRef Code,
                                        uint64_t At) const = 0;
  /// A jump that ends with a distance of zero.
  virtual llvm::StringRef longJump() const = 0;
  virtual llvm::StringRef emptyFunction() const = 0;
  /// Whether compilers make indirect calls through a function of this name.
  virtual bool callsRegister(llvm::StringRef Name) const = 0;
  virtual const Roles &roles() const = 0;
  virtual RelocationKind classify(uint32_t Type) const = 0;
  /// The type of a relocation of the kind `Distance`.
  virtual uint32_t distanceType() const = 0;
};

/// On every machine.
inline constexpr uint32_t NoRelocation = 0;
inline constexpr int64_t ObjectWordSize = sizeof(Elf::Addr);

} // namespace xlto::native

#endif
