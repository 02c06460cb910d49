#include "target/Disassembler.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace xlto::native;

Disassembler::Disassembler(StringRef TripleName, StringRef Features,
                           StringRef GeneralClass) {
  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  InitializeAllDisassemblers();
  Triple Name(TripleName);
  std::string Failure;
  const Target *Found = TargetRegistry::lookupTarget(Name, Failure);
  if (!Found)
    reportFatalUsageError(Twine(Failure));
  RegisterInfo.reset(Found->createMCRegInfo(Name));
  Syntax.reset(Found->createMCAsmInfo(*RegisterInfo, Name, MCTargetOptions()));
  Subtarget.reset(Found->createMCSubtargetInfo(Name, "", Features));
  Instructions.reset(Found->createMCInstrInfo());
  Analysis.reset(Found->createMCInstrAnalysis(Instructions.get()));
  Context = std::make_unique<MCContext>(Name, Syntax.get(), RegisterInfo.get(),
                                        Subtarget.get());
  Reader.reset(Found->createMCDisassembler(*Subtarget, *Context));

  General.assign(RegisterInfo->getNumRegs(), NoRegister);
  for (const MCRegisterClass &Class : RegisterInfo->regclasses())
    if (RegisterInfo->getRegClassName(&Class) == GeneralClass)
      for (MCPhysReg Each : Class)
        if (Each != RegisterInfo->getProgramCounter())
          for (MCPhysReg Part : RegisterInfo->subregs_inclusive(Each))
            General[Part] = RegisterInfo->getEncodingValue(Each);
}

std::optional<Decoded> Disassembler::read(StringRef Code, uint64_t At,
                                          MCInst &Raw) const {
  Decoded I;
  if (Reader->getInstruction(Raw, I.Size, arrayRefFromStringRef(Code), At,
                             nulls()) != MCDisassembler::Success)
    return std::nullopt;
  const MCInstrDesc &Kind = Instructions->get(Raw.getOpcode());
  if (uint64_t Target = 0; Analysis->evaluateBranch(Raw, At, I.Size, Target))
    I.Target = Target;
  I.IsCall = Kind.isCall() && !Kind.isBarrier();
  I.IsReturn = Kind.isReturn();
  I.IsBarrier = Kind.isBarrier() || I.IsReturn;
  I.IsBranch = Kind.isBranch();

  Registers &Written = I.Does.emplace_back().Written;
  auto Write = [&](MCRegister Whole) {
    for (MCPhysReg Part : RegisterInfo->subregs_inclusive(Whole))
      if (General[Part] != NoRegister)
        Written.set(General[Part]);
  };
  for (const MCOperand &Operand :
       Raw.getOperands().take_front(Kind.getNumDefs()))
    if (Operand.isReg() && Operand.getReg())
      Write(Operand.getReg());
  for_each(Kind.implicit_defs(), Write);
  return I;
}
