// Which functions may be changed, copied and inlined.

#ifndef XLTO_PASSES_COMMON_COPYABLE_H
#define XLTO_PASSES_COMMON_COPYABLE_H

#include "llvm/IR/Instructions.h"

namespace xlto {

bool isSwiftCode(const llvm::Function &F);
bool canChange(const llvm::Function &F);
bool canCopy(const llvm::Function &F);
/// A copy's name depends on nothing but that function's other copies, so
/// profiles find it in the next link.
std::string freeCopyName(const llvm::Module &M, llvm::StringRef Original);
/// Makes a local copy, named after `Original`.
llvm::Function &makeSpecialCopy(llvm::Function &F, llvm::StringRef Original);
/// What the code generator gives `F` at least, and programs count on.
llvm::Align alignmentOf(const llvm::Function &F);

/// Whether a direct call of `F` is treated as one through a pointer is.
bool canCallDirectly(const llvm::Function *F);
bool canInline(llvm::CallInst &Call, llvm::Function &Callee);

} // namespace xlto

#endif
