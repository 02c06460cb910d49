#include "target/Machine.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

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
  bool IsBarrier = false, IsTrap = false, IsLea = false;
  /// Of its operand in memory, unless a vector register says more.
  uint8_t Bytes = 0;
};

class Decoder {
public:
  static const Decoder &get() {
    static const Decoder Only;
    return Only;
  }

  std::optional<Decoded> decode(StringRef Code, uint64_t At) const {
    MCInst Raw;
    Decoded I;
    if (Disassembler->getInstruction(Raw, I.Size,
                                     arrayRefFromStringRef(Code.drop_front(At)),
                                     At, nulls()) != MCDisassembler::Success)
      return std::nullopt;
    const Form &Named = Forms[Raw.getOpcode()];
    const MCInstrDesc &Kind = Instructions->get(Raw.getOpcode());
    if (uint64_t Target = 0; Analysis->evaluateBranch(Raw, At, I.Size, Target))
      I.Target = Target;
    else
      I.Target = Analysis->evaluateMemoryOperandAddress(Raw, Subtarget.get(),
                                                        At, I.Size);
    I.EndsWithField = Named.EndsWithField;
    I.IsPadding = Named.IsPadding;
    I.IsCall = Kind.isCall() && !Kind.isBarrier();
    I.IsBarrier = Named.IsBarrier;
    I.IsBranch = Kind.isBranch();
    I.IsTrap = Named.IsTrap;
    I.Does = moveOf(Raw, Named, Kind);
    return I;
  }

private:
  static Form formOf(StringRef Name, const MCInstrDesc &Kind) {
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
    F.IsBarrier = Kind.isBarrier() || Kind.isReturn() || F.IsTrap;
    unsigned Bits = 0;
    // One that extends ends with the size that it reads, as `MOVSX64rm32` does.
    bool Extends = Name.starts_with("MOVSX") || Name.starts_with("MOVZX");
    StringRef Digits =
        (Extends ? Name.split("rm").second : Name).drop_until(isDigit);
    F.Bytes = !Digits.consumeInteger(10, Bits) &&
                      is_contained({8U, 16U, 32U, 64U}, Bits)
                  ? Bits / CHAR_BIT
                  : 2 * ObjectWordSize;
    return F;
  }

  Register generalOf(const MCOperand &Operand) const {
    return Operand.isReg() ? General[Operand.getReg().id()] : NoRegister;
  }

  Move moveOf(const MCInst &Raw, const Form &Named,
              const MCInstrDesc &Kind) const {
    // An address is a base, a scale, an index, an offset and a segment.
    constexpr unsigned Scale = 1, Index = 2, Offset = 3, NumAddressOperands = 5;
    Move M{.Is = Named.Is, .IsConditional = Named.IsConditional};
    std::optional<unsigned> Memory;
    uint8_t Bytes = Named.Bytes;
    for (auto [Number, Operand, Info] :
         zip(seq(Raw.getNumOperands()), Raw, Kind.operands())) {
      if (!Memory && (Named.IsLea ? Number == 1
                                  : Info.OperandType == MCOI::OPERAND_MEMORY))
        Memory = Number;
      if (Operand.isReg())
        Bytes = std::max(Bytes, VectorBytes[Operand.getReg().id()]);
      if (Number < Kind.getNumDefs() && generalOf(Operand) != NoRegister)
        M.Written.set(generalOf(Operand));
    }
    for (MCPhysReg Each : Kind.implicit_defs())
      if (General[Each] != NoRegister)
        M.Written.set(General[Each]);
    if (Memory && *Memory + NumAddressOperands <= Raw.getNumOperands()) {
      M.Base = generalOf(Raw.getOperand(*Memory));
      M.Index = generalOf(Raw.getOperand(*Memory + Index));
      M.Scale = Raw.getOperand(*Memory + Scale).getImm();
      M.Offset = Raw.getOperand(*Memory + Offset).getImm();
      M.BytesRead = Kind.mayLoad() && !Named.IsPadding ? Bytes : 0;
      M.BytesWritten = Kind.mayStore() ? Bytes : 0;
    }
    if (M.Is == Move::Other || !Raw.getNumOperands())
      return M;

    const MCOperand &Last = Raw.getOperand(Raw.getNumOperands() - 1);
    if (M.Is != Move::PushLoaded && M.Is != Move::GoLoaded)
      M.Value = generalOf(M.Is == Move::Store ? Last : Raw.getOperand(0));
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
    return M;
  }

  void listRegisters() {
    General.assign(Registers->getNumRegs(), NoRegister);
    VectorBytes.assign(Registers->getNumRegs(), 0);
    for (const MCRegisterClass &Class : Registers->regclasses()) {
      StringRef Name = Registers->getRegClassName(&Class);
      for (MCPhysReg Each : Class) {
        if (Name == "GR64" && StringRef(Registers->getName(Each)) != "RIP")
          for (MCPhysReg Part : Registers->subregs_inclusive(Each))
            General[Part] = Registers->getEncodingValue(Each);
        if (Name.starts_with("VR"))
          VectorBytes[Each] = Class.getSizeInBits() / CHAR_BIT;
      }
    }
  }

  Decoder() {
    InitializeAllTargetInfos();
    InitializeAllTargetMCs();
    InitializeAllDisassemblers();
    Triple Name("x86_64-unknown-linux-gnu");
    std::string Failure;
    const Target *Found = TargetRegistry::lookupTarget(Name, Failure);
    if (!Found)
      reportFatalUsageError(Twine(Failure));
    Registers.reset(Found->createMCRegInfo(Name));
    Syntax.reset(Found->createMCAsmInfo(*Registers, Name, MCTargetOptions()));
    Subtarget.reset(Found->createMCSubtargetInfo(Name, "", ""));
    Instructions.reset(Found->createMCInstrInfo());
    Analysis.reset(Found->createMCInstrAnalysis(Instructions.get()));
    Context = std::make_unique<MCContext>(Name, Syntax.get(), Registers.get(),
                                          Subtarget.get());
    Disassembler.reset(Found->createMCDisassembler(*Subtarget, *Context));
    for (unsigned Opcode : seq(Instructions->getNumOpcodes()))
      Forms.push_back(
          formOf(Instructions->getName(Opcode), Instructions->get(Opcode)));
    listRegisters();
  }

  std::vector<Form> Forms;
  /// By LLVM's number of a register: the one that it is part of, and its size.
  std::vector<Register> General;
  std::vector<uint8_t> VectorBytes;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Syntax;
  std::unique_ptr<MCSubtargetInfo> Subtarget;
  std::unique_ptr<MCInstrInfo> Instructions;
  std::unique_ptr<MCInstrAnalysis> Analysis;
  std::unique_ptr<MCContext> Context;
  std::unique_ptr<MCDisassembler> Disassembler;
};

struct X86 : Machine {
  std::optional<Decoded> decode(StringRef Code, uint64_t At) const override {
    return Decoder::get().decode(Code, At);
  }

  StringRef longJump() const override {
    return StringLiteral::withInnerNUL("\xE9\0\0\0\0");
  }

  /// It starts with `endbr64`, as it is called through a pointer.
  StringRef emptyFunction() const override { return "\xF3\x0F\x1E\xFA\xC3"; }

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

  uint32_t distanceType() const override { return ELF::R_X86_64_PC32; }
};

} // namespace

const Machine *Machine::of(const Elf::Ehdr &Header) {
  static const X86 Only;
  return Header.checkMagic() && Header.getFileClass() == ELF::ELFCLASS64 &&
                 Header.getDataEncoding() == ELF::ELFDATA2LSB &&
                 Header.e_machine == ELF::EM_X86_64
             ? &Only
             : nullptr;
}
