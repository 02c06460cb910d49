#include "target/Disassembler.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace xlto::native;

namespace {

/// In the order of their encodings.
enum : Register {
  Rax,
  Rcx,
  Rdx,
  Rbx,
  Rsp,
  Rbp,
  Rsi,
  Rdi,
  R8,
  R9,
  R13 = 13,
  R14
};

/// What the name of an opcode says.
struct Form {
  enum Operands : uint8_t { Usual, Copy, Constant, Add, Subtract };
  Move::Kind Is = Move::Other;
  Operands Takes = Usual;
  bool IsConditional = false, EndsWithField = false, IsPadding = false;
  bool IsTrap = false, IsLea = false;
  /// Of its operand in memory, unless a vector register says more.
  uint8_t Bytes = 0;
};

class Decoder : Disassembler {
public:
  static const Decoder &get() {
    static const Decoder Only;
    return Only;
  }

  std::optional<Decoded> decode(StringRef Code, uint64_t At) const {
    MCInst Raw;
    std::optional<Decoded> I = read(Code, At, Raw);
    if (!I)
      return I;
    const Form &Named = Forms[Raw.getOpcode()];
    if (!I->Target)
      I->Target = Analysis->evaluateMemoryOperandAddress(Raw, Subtarget.get(),
                                                         At, I->Size);
    if (Named.EndsWithField) {
      I->FieldType = ELF::R_X86_64_PC32;
      I->FieldBits = UINT32_MAX;
    }
    I->IsPadding = Named.IsPadding;
    I->IsTrap = Named.IsTrap;
    I->IsBarrier |= Named.IsTrap;
    describe(Raw, Named, I->Does.front());
    return I;
  }

private:
  static Form formOf(StringRef Name) {
    Name.consume_back("_REV");
    Form F =
        StringSwitch<Form>(Name)
            .Case("MOV64rr", {Move::Sum, Form::Copy})
            .Case("CMOV64rr", {Move::Sum, Form::Copy, true})
            .Case("LEA64r", {Move::Sum})
            .Cases({"MOV32ri", "MOV64ri32"}, {Move::Sum, Form::Constant})
            .Cases({"ADD64ri8", "ADD64ri32", "ADD64rr"}, {Move::Sum, Form::Add})
            .Cases({"SUB64ri8", "SUB64ri32"}, {Move::Sum, Form::Subtract})
            .Case("MOV64rm", {Move::Load})
            .Case("CMOV64rm", {Move::Load, Form::Usual, true})
            .Case("MOV64mr", {Move::Store})
            .Case("PUSH64rmm", {Move::PushLoaded})
            .StartsWith("PUSH64", {Move::Push})
            .Case("POP64r", {Move::Pop})
            .EndsWith("MOV64toPQIrr", {Move::Vectorize})
            .StartsWith("CALL64r", {Move::Go})
            .StartsWith("JMP64r", {Move::Go})
            .StartsWith("CALL64m", {Move::GoLoaded})
            .StartsWith("JMP64m", {Move::GoLoaded})
            .Default({});
    F.IsLea = Name.starts_with("LEA");
    F.EndsWithField =
        Name.ends_with("_4") || Name.ends_with("pcrel32") || Name == "LEA64r";
    F.IsPadding = Name.starts_with("NOOP") || Name == "INT3";
    F.IsTrap = Name == "TRAP";
    unsigned Bits = 0;
    // One that extends ends with the size that it reads, as `MOVSX64rm32` does.
    bool Extends = Name.starts_with("MOVSX") || Name.starts_with("MOVZX");
    StringRef Digits =
        (Extends ? Name.split("rm").second : Name).drop_until(isDigit);
    F.Bytes = !Digits.consumeInteger(10, Bits) &&
                      is_contained({8U, 16U, 32U, 64U}, Bits)
                  ? Bits / CHAR_BIT
                  : 2 * ElfWordSize;
    return F;
  }

  void describe(const MCInst &Raw, const Form &Named, Move &M) const {
    // An address is a base, a scale, an index, an offset and a segment.
    constexpr unsigned Scale = 1, Index = 2, Offset = 3, NumAddressOperands = 5;
    const MCInstrDesc &Kind = Instructions->get(Raw.getOpcode());
    M.Is = Named.Is;
    M.IsConditional = Named.IsConditional;
    std::optional<unsigned> Memory;
    uint8_t Bytes = Named.Bytes;
    for (auto [Number, Operand, Info] :
         zip(seq(Raw.getNumOperands()), Raw, Kind.operands())) {
      if (!Memory && (Named.IsLea ? Number == 1
                                  : Info.OperandType == MCOI::OPERAND_MEMORY))
        Memory = Number;
      if (Operand.isReg())
        Bytes = std::max(Bytes, VectorBytes[Operand.getReg().id()]);
    }
    if (Memory && *Memory + NumAddressOperands <= Raw.getNumOperands()) {
      M.Base = generalOf(Raw.getOperand(*Memory));
      M.Index = generalOf(Raw.getOperand(*Memory + Index));
      M.Scale = Raw.getOperand(*Memory + Scale).getImm();
      M.Offset = Raw.getOperand(*Memory + Offset).getImm();
      M.BytesRead = Kind.mayLoad() && !Named.IsPadding ? Bytes : 0;
      M.BytesWritten = Kind.mayStore() ? Bytes : 0;
    }
    if (M.Is == Move::Other || !Raw.getNumOperands())
      return;

    const MCOperand &Last = Raw.getOperand(Raw.getNumOperands() - 1);
    if (M.Is != Move::PushLoaded && M.Is != Move::GoLoaded)
      M.Value = generalOf(M.Is == Move::Store || M.Is == Move::Vectorize
                              ? Last
                              : Raw.getOperand(0));
    if (Named.Takes == Form::Copy) {
      M.Base = generalOf(Raw.getOperand(M.IsConditional ? 2 : 1));
    } else if (Named.Takes == Form::Constant) {
      M.Offset = Last.getImm();
    } else if (Named.Takes != Form::Usual) {
      M.Base = M.Value;
      M.Index = generalOf(Last);
      if (Last.isImm())
        M.Offset = Named.Takes == Form::Add ? Last.getImm() : -Last.getImm();
    }
  }

  Decoder() : Disassembler("x86_64-unknown-linux-gnu", "", "GR64") {
    for (unsigned Opcode : seq(Instructions->getNumOpcodes()))
      Forms.push_back(formOf(Instructions->getName(Opcode)));
    VectorBytes.assign(RegisterInfo->getNumRegs(), 0);
    for (const MCRegisterClass &Class : RegisterInfo->regclasses())
      if (StringRef(RegisterInfo->getRegClassName(&Class)).starts_with("VR"))
        for (MCPhysReg Each : Class)
          VectorBytes[Each] = Class.getSizeInBits() / CHAR_BIT;
  }

  std::vector<Form> Forms;
  /// By LLVM's number of a register.
  std::vector<uint8_t> VectorBytes;
};

struct X86 : Machine {
  std::optional<Decoded> decodeFirst(StringRef Code,
                                     uint64_t At) const override {
    return Decoder::get().decode(Code, At);
  }

  const Habits &habits() const override {
    static const Habits Own{.WordSize = ElfWordSize,
                            .DistanceType = ELF::R_X86_64_PC32,
                            .DistanceBias = sizeof(uint32_t),
                            .LongJump =
                                StringLiteral::withInnerNUL("\xE9\0\0\0\0"),
                            // endbr64; ret
                            .EmptyFunction = "\xF3\x0F\x1E\xFA\xC3"};
    return Own;
  }

  bool callsRegister(StringRef Name) const override {
    return Name.starts_with("__llvm_retpoline_") ||
           Name.starts_with("__llvm_lvi_thunk_") ||
           Name.starts_with("__x86_indirect_thunk_");
  }

  /// From Swift's docs/ABI/CallConvSummary.rst.
  const Roles &roles() const override {
    static const Register Arguments[] = {Rdi, Rsi, Rdx, Rcx, R8, R9};
    // r12 to r15, rbp, rsp and rbx. A call that throws sets r12, to an object.
    static const Roles Swift{Rsp, Rbp, R13, R14, Rax, Arguments, 0xF038};
    return Swift;
  }

  RelocationKind classify(uint32_t Type) const override {
    switch (Type) {
    case ELF::R_X86_64_NONE:
      return RelocationKind::None;
    case ELF::R_X86_64_64:
    case ELF::R_X86_64_32:
    case ELF::R_X86_64_32S:
      return RelocationKind::Absolute;
    case ELF::R_X86_64_PC32:
      return RelocationKind::Distance;
    case ELF::R_X86_64_GOTPCREL:
      return RelocationKind::DistanceToCell;
    case ELF::R_X86_64_RELATIVE:
      return RelocationKind::Rebased;
    case ELF::R_X86_64_GLOB_DAT:
      return RelocationKind::Cell;
    default:
      return RelocationKind::Other;
    }
  }
};

} // namespace

const Machine &Machine::x86() {
  static const X86 Only;
  return Only;
}
