#include "target/Machine.h"
#include "llvm/ADT/StringExtras.h"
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
    StringRef Name = Instructions->getName(Raw.getOpcode());
    const MCInstrDesc &Kind = Instructions->get(Raw.getOpcode());
    if (uint64_t Target = 0;
        Analysis->evaluateBranch(Raw, At, I.Size, Target)) {
      I.Target = Target;
      I.EndsWithField = Name.ends_with("_4") || Name.ends_with("pcrel32");
    } else {
      I.Target = Analysis->evaluateMemoryOperandAddress(Raw, Subtarget.get(),
                                                        At, I.Size);
      I.EndsWithField = Name == "LEA64r";
    }
    I.IsPadding = Name.starts_with("NOOP") || Name == "INT3";
    I.IsCall = Kind.isCall() && !Kind.isBarrier();
    I.IsBarrier = Kind.isBarrier() || Kind.isReturn() || Name == "TRAP";
    return I;
  }

private:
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
  }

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
