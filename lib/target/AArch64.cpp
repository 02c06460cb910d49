// LLVM says whether a word is an instruction, where it goes and what it writes.
// Its tables do not give the scale of an offset, so the moves are read from the
// encodings, as in section C4.1 of Arm's Architecture Reference Manual.

#include "target/Disassembler.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace xlto::native;

namespace {

enum : Register {
  X0,
  X1,
  X2,
  X3,
  X4,
  X5,
  X6,
  X7,
  X20 = 20,
  X22 = 22,
  Fp = 29,
  Sp = 31
};

constexpr uint64_t InstructionSize = 4;
constexpr uint8_t VectorSize = 16;

struct Encoding {
  uint32_t Bits;

  bool is(uint32_t Mask, uint32_t Value) const {
    return (Bits & Mask) == Value;
  }
  unsigned field(unsigned Low, unsigned Count = 1) const {
    return Bits >> Low & maskTrailingOnes<uint32_t>(Count);
  }
  int64_t signedField(unsigned Low, unsigned Count) const {
    return SignExtend64(field(Low, Count), Count);
  }
  /// The last number means the stack pointer in some fields, and else zero.
  Register withStack(unsigned Low) const { return field(Low, 5); }
  Register withZero(unsigned Low) const {
    return withStack(Low) == Sp ? NoRegister : withStack(Low);
  }
};

/// Where the fields of registers start.
constexpr unsigned Rd = 0, Rn = 5, Rt2 = 10, Rm = 16;

using Moves = decltype(Decoded::Does);

} // namespace

static Move writing(Register To, Move M) {
  if (To != NoRegister)
    M.Written.set(To);
  return M;
}

static Move sum(Register To, Register From, int64_t Offset = 0) {
  return writing(
      To, {.Is = Move::Sum, .Value = To, .Base = From, .Offset = Offset});
}

/// `At` has the address. A word in a vector counts as a whole vector.
static Move access(Move At, Register Value, bool Loads, unsigned Bytes,
                   bool IsVector) {
  if (Loads)
    At.BytesRead = IsVector && Bytes == ElfWordSize ? VectorSize : Bytes;
  else
    At.BytesWritten = Bytes;
  if (!IsVector && Bytes == ElfWordSize && !(Loads && Value == NoRegister)) {
    At.Is = Loads ? Move::Load : Move::Store;
    At.Value = Value;
  }
  return Loads && !IsVector ? writing(Value, At) : At;
}

/// The base may change before the accesses, or after them.
static Moves withWriteBack(Moves Accesses, unsigned Mode, int64_t Offset) {
  constexpr unsigned After = 1, Before = 3;
  Move Step = sum(Accesses.front().Base, Accesses.front().Base, Offset);
  if (Mode == After)
    Accesses.push_back(Step);
  else if (Mode == Before)
    Accesses.insert(Accesses.begin(), Step);
  else
    for (Move &Each : Accesses)
      Each.Offset += Offset;
  return Accesses;
}

static Moves pairOf(Encoding E) {
  bool IsVector = E.field(26), Loads = E.field(22);
  unsigned Bytes = 4 << (IsVector ? E.field(30, 2) : E.field(31));
  Move At{.Base = E.withStack(Rn)};
  Moves Both{access(At, E.withZero(Rd), Loads, Bytes, IsVector)};
  At.Offset = Bytes;
  Both.push_back(access(At, E.withZero(Rt2), Loads, Bytes, IsVector));
  if (Both[0].Written[At.Base])
    std::swap(Both[0], Both[1]);
  return withWriteBack(Both, E.field(23, 2), E.signedField(15, 7) * Bytes);
}

static Moves singleOf(Encoding E) {
  bool IsVector = E.field(26);
  bool Loads = IsVector ? E.field(22) : E.field(22, 2);
  unsigned Bytes = IsVector && E.field(23) ? VectorSize : 1 << E.field(30, 2);
  if (!IsVector && Bytes == ElfWordSize && E.field(23)) // A prefetch.
    return {{}};
  Move At =
      access({.Base = E.withStack(Rn)}, E.withZero(Rd), Loads, Bytes, IsVector);
  if (E.field(24)) {
    At.Offset = int64_t{E.field(10, 12)} * Bytes;
  } else if (E.field(21)) {
    At.Index = E.withZero(Rm);
    At.Scale = E.field(12) ? Bytes : 1;
  } else {
    return withWriteBack({At}, E.field(10, 2), E.signedField(12, 9));
  }
  return {At};
}

/// `Other` has what LLVM says is written.
static Moves accessesOf(Encoding E, const MCInstrDesc &Kind, Move Other) {
  if (E.is(0x3A000000, 0x28000000) && !E.is(0xC4400000, 0x40000000))
    return pairOf(E);
  bool IsAtomic = !E.field(24) && E.field(21) && E.field(10, 2) != 2;
  if (E.is(0x3A000000, 0x38000000) && !IsAtomic)
    return singleOf(E);
  // A literal has no base. The rest are atomic, or take up to four vectors.
  if (!E.is(0x3B000000, 0x18000000))
    Other.Base = E.withStack(Rn);
  uint8_t Bytes = E.field(26) ? int64_t{4} * VectorSize : ElfWordSize;
  Other.BytesRead = Kind.mayLoad() ? Bytes : 0;
  Other.BytesWritten = Kind.mayStore() ? Bytes : 0;
  return {Other};
}

static Moves choiceOf(Encoding E) {
  Register To = E.withZero(Rd), First = E.withZero(Rn), Second = E.withZero(Rm);
  if (To == Second)
    std::swap(First, Second);
  Moves Both{sum(To, First), sum(To, Second)};
  Both[1].IsConditional = true;
  return Both;
}

static Moves movesOf(Encoding E, const MCInstrDesc &Kind, const Move &Other) {
  if (E.is(0x0A000000, 0x08000000))
    return accessesOf(E, Kind, Other);
  if (E.is(0xFEDFF000, 0xD61F0000)) // br, blr, and those that authenticate
    return {
        {.Is = Move::Go, .Value = E.withZero(Rn), .Written = Other.Written}};
  if (E.is(0xFFF7FC00, 0x9E670000) ||
      E.is(0xFFEFEC00, 0x4E080C00)) // fmov, dup, ins
    return {{.Is = Move::Vectorize, .Value = E.withZero(Rn)}};
  if (Other.Written.none())
    return {Other};

  Move M = sum(E.withStack(Rd), E.withStack(Rn));
  if (E.is(0x9F800000, 0x91000000)) { // add and sub, of a constant
    M.Offset = int64_t{E.field(10, 12)} << 12 * E.field(22);
    M.Offset *= E.field(30) ? -1 : 1;
  } else if (E.is(0xFFE0E000, 0x8B000000) || E.is(0xFFE00000, 0x8B200000)) {
    // add, of a register that is shifted or extended
    M.Index = E.withZero(Rm);
    M.Scale = 1 << E.field(10, 3);
    if (!E.field(21))
      M.Base = E.withZero(Rn);
  } else if (E.is(0xFFE0FFE0, 0xAA0003E0)) { // mov, of a register
    M.Base = E.withZero(Rm);
  } else if (E.is(0x7FE00000, 0x52800000)) { // mov, of a constant
    M.Base = NoRegister;
    M.Offset = E.field(5, 16);
  } else if (E.is(0x1F000000, 0x10000000)) { // adr and adrp
    M.Base = NoRegister;
  } else if (E.is(0xFFE00C00, 0x9A800000)) { // csel
    return choiceOf(E);
  } else {
    M = Other;
  }
  return {M};
}

static std::optional<Encoding> encodingAt(StringRef Code, uint64_t At) {
  if (At + InstructionSize > Code.size())
    return std::nullopt;
  return Encoding{support::endian::read32le(Code.data() + At)};
}

namespace {

class Decoder : Disassembler {
public:
  static const Decoder &get() {
    static const Decoder Only;
    return Only;
  }

  std::optional<Decoded> decode(StringRef Code, uint64_t At) const {
    MCInst Raw;
    std::optional<Encoding> E =
        At % InstructionSize ? std::nullopt : encodingAt(Code, 0);
    std::optional<Decoded> I = E ? read(Code, At, Raw) : std::nullopt;
    if (!I)
      return I;
    if (E->is(0x7C000000, 0x14000000)) {
      I->FieldType = I->IsCall ? ELF::R_AARCH64_CALL26 : ELF::R_AARCH64_JUMP26;
      I->FieldBits = maskTrailingOnes<uint32_t>(26);
    }
    I->FindsPage = E->is(0x9F000000, 0x90000000);
    I->FindsLabel = E->is(0x9F000000, 0x10000000);
    I->IsPadding = E->Bits == 0xD503201F;
    // A debugger goes on after the `brk` of a breakpoint.
    I->IsTrap = E->Bits == 0xD4200020 || E->is(0xFFFF0000, 0);
    I->IsBarrier |= I->IsTrap;
    I->Does = movesOf(*E, Instructions->get(Raw.getOpcode()), I->Does.front());
    return I;
  }

private:
  Decoder() : Disassembler("aarch64-unknown-linux-gnu", "+all", "GPR64sp") {}
};

struct AArch64 : Machine {
  std::optional<Decoded> decodeFirst(StringRef Code,
                                     uint64_t At) const override {
    return Decoder::get().decode(Code, At);
  }

  /// LLVM keeps these together, in `AArch64AsmPrinter::LowerJumpTableDest`:
  ///
  ///   adr x10, origin;  ldrb w11, [x9, x8];  add x10, x10, x11, lsl #2
  std::optional<Switch> switchAt(StringRef Code, uint64_t At) const override {
    std::optional<Encoding> Origin = encodingAt(Code, At);
    std::optional<Encoding> Load = encodingAt(Code, At + InstructionSize);
    std::optional<Encoding> Add = encodingAt(Code, At + 2 * InstructionSize);
    if (!Origin || !Load || !Add || !Origin->is(0x9F000000, 0x10000000) ||
        !Load->is(0x3F200C00, 0x38200800) || Load->field(30, 2) == 3 ||
        !Add->is(0xFFE0F000, 0x8B000000) ||
        Add->withZero(Rn) != Origin->withZero(Rd) ||
        Add->withZero(Rm) != Load->withZero(Rd))
      return std::nullopt;
    return Switch{Load->withStack(Rn),
                  At + Origin->signedField(5, 19) * InstructionSize,
                  static_cast<uint8_t>(1 << Load->field(30, 2)),
                  static_cast<uint8_t>(1 << Add->field(10, 2))};
  }

  /// From Swift's docs/ABI/CallConvSummary.rst.
  const Roles &roles() const override {
    static const Register Arguments[] = {X0, X1, X2, X3, X4, X5, X6, X7};
    // x19 to x29, and sp. A call that throws sets x21, to an object.
    static const Roles Swift{Sp, Fp, X20, X22, X0, Arguments, 0xBFF80000};
    return Swift;
  }

  const Habits &habits() const override {
    static const Habits Own{.WordSize = ElfWordSize,
                            .DistanceType = ELF::R_AARCH64_PREL32,
                            // bti c; ret
                            .EmptyFunction = "\x5F\x24\x03\xD5\xC0\x03\x5F\xD6",
                            .CodeMark = "$x",
                            .DataMark = "$d",
                            .Outlines = true,
                            .MergesVariables = true};
    return Own;
  }

  RelocationKind classify(uint32_t Type) const override {
    switch (Type) {
    case ELF::R_AARCH64_NONE:
      return RelocationKind::None;
    case ELF::R_AARCH64_ABS64:
    case ELF::R_AARCH64_ABS32:
      return RelocationKind::Absolute;
    case ELF::R_AARCH64_PREL32:
      return RelocationKind::Distance;
    case ELF::R_AARCH64_GOTPCREL32:
      return RelocationKind::DistanceToCell;
    case ELF::R_AARCH64_ADD_ABS_LO12_NC:
    case ELF::R_AARCH64_LDST8_ABS_LO12_NC:
    case ELF::R_AARCH64_LDST16_ABS_LO12_NC:
    case ELF::R_AARCH64_LDST32_ABS_LO12_NC:
    case ELF::R_AARCH64_LDST64_ABS_LO12_NC:
    case ELF::R_AARCH64_LDST128_ABS_LO12_NC:
    case ELF::R_AARCH64_LD64_GOT_LO12_NC:
    case ELF::R_AARCH64_TLSDESC_LD64_LO12:
      return RelocationKind::PageOffset;
    case ELF::R_AARCH64_RELATIVE:
      return RelocationKind::Rebased;
    case ELF::R_AARCH64_GLOB_DAT:
      return RelocationKind::Cell;
    default:
      return RelocationKind::Other;
    }
  }
};

} // namespace

const Machine &Machine::aarch64() {
  static const AArch64 Only;
  return Only;
}
