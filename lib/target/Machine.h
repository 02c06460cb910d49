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
  /// The rest of an address whose page an earlier instruction has found.
  PageOffset,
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
    /// `Value` goes into a vector register, where it is not followed.
    Vectorize,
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

/// How the compilers for a machine write their objects.
struct Habits {
  int64_t WordSize;
  /// The type of a relocation of the kind `Distance`.
  uint32_t DistanceType;
  /// How far past the start of its field a distance in code counts from.
  int64_t DistanceBias = 0;
  /// A jump that ends with a distance of zero, if there are shorter ones.
  llvm::StringRef LongJump;
  /// It may be called through a pointer.
  llvm::StringRef EmptyFunction;
  /// The names of the symbols that say where code and data start, if any.
  llvm::StringRef CodeMark, DataMark;
  /// Whether LLVM, unasked, outlines code, and reaches several writable
  /// variables from the address of one.
  bool Outlines = false, MergesVariables = false;
};

/// A jump through a table whose entries have no relocations.
struct Switch {
  /// It has the table's address as the first instruction starts.
  Register Table;
  /// A case is `Origin + Entry * Scale`. Only entries of four bytes are signed.
  uint64_t Origin;
  uint8_t EntryBytes, Scale;
};

struct Decoded {
  uint64_t Size = 0;
  std::optional<uint64_t> Target;
  /// Set if the last four bytes hold the distance to the target, and reach as
  /// far as a program goes: the relocation for that, and the bits that it
  /// fills.
  uint32_t FieldType = 0, FieldBits = 0;
  /// Whether the target is only the page of an address.
  bool FindsPage = false;
  /// Whether it takes an address so near that it is no function's.
  bool FindsLabel = false;
  bool IsReturn = false;
  bool IsPadding = false;
  bool IsCall = false;
  /// Whether the next instruction never runs after it.
  bool IsBarrier = false;
  bool IsBranch = false;
  bool IsTrap = false;
  /// One after the other. There is at least one.
  llvm::SmallVector<Move, 1> Does;
};

class Machine {
public:
  /// Null if xlto cannot read the file's code.
  static const Machine *of(const Elf::Ehdr &Header);
  /// Its objects are seen as ELF ones, with each type of relocation one higher.
  /// Its code has no registers, and is not decoded here.
  static const Machine &webAssembly();
  virtual ~Machine() = default;

  /// Targets count from `Start`, the address of the code's first byte.
  std::optional<Decoded> decode(llvm::StringRef Code, uint64_t At,
                                uint64_t Start = 0) const {
    return decodeFirst(Code.drop_front(At), Start + At);
  }
  /// The one that starts here.
  virtual std::optional<Switch> switchAt(llvm::StringRef /*Code*/,
                                         uint64_t /*At*/) const {
    return std::nullopt;
  }
  /// Whether compilers make indirect calls through a function of this name.
  virtual bool callsRegister(llvm::StringRef /*Name*/) const { return false; }
  virtual const Roles &roles() const = 0;
  virtual const Habits &habits() const = 0;
  virtual RelocationKind classify(uint32_t Type) const = 0;

  bool marksData(llvm::StringRef Name) const;
  bool isMark(llvm::StringRef Name) const;

private:
  virtual std::optional<Decoded> decodeFirst(llvm::StringRef Code,
                                             uint64_t Address) const = 0;

  static const Machine &x86();
  static const Machine &aarch64();
};

/// On every machine.
inline constexpr uint32_t NoRelocation = 0;
/// Of the machines whose objects are ELF.
inline constexpr int64_t ElfWordSize = sizeof(Elf::Addr);

} // namespace xlto::native

#endif
