// LLVM's tables for reading the instructions of one machine.

#ifndef XLTO_TARGET_DISASSEMBLER_H
#define XLTO_TARGET_DISASSEMBLER_H

#include "target/Machine.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"

namespace xlto::native {

class Disassembler {
protected:
  /// `GeneralClass` names the registers that hold words.
  Disassembler(llvm::StringRef TripleName, llvm::StringRef Features,
               llvm::StringRef GeneralClass);

  /// Fills in what LLVM's tables say of the first instruction, which lies at
  /// `At`. It gets one move, with all that is written.
  std::optional<Decoded> read(llvm::StringRef Code, uint64_t At,
                              llvm::MCInst &Raw) const;

  Register generalOf(const llvm::MCOperand &Operand) const {
    return Operand.isReg() ? General[Operand.getReg().id()] : NoRegister;
  }

  /// By LLVM's number of a register: the one that it is part of.
  std::vector<Register> General;
  std::unique_ptr<llvm::MCRegisterInfo> RegisterInfo;
  std::unique_ptr<llvm::MCSubtargetInfo> Subtarget;
  std::unique_ptr<llvm::MCInstrInfo> Instructions;
  std::unique_ptr<llvm::MCInstrAnalysis> Analysis;

private:
  std::unique_ptr<llvm::MCAsmInfo> Syntax;
  std::unique_ptr<llvm::MCContext> Context;
  std::unique_ptr<llvm::MCDisassembler> Reader;
};

} // namespace xlto::native

#endif
