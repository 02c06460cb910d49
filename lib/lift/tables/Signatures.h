// Spells a function type so that a call and any function that it may reach come
// out the same.

#ifndef XLTO_LIFT_TABLES_SIGNATURES_H
#define XLTO_LIFT_TABLES_SIGNATURES_H

#include "llvm/IR/InstrTypes.h"

namespace xlto::tables {

/// With the width of each scalar. One compiler spells one type alike
/// everywhere, and so do all versions of clang.
std::string signatureOf(const llvm::FunctionType &Type,
                        const llvm::DataLayout &DL);

/// How many registers of each kind the arguments take. Any two compilers agree
/// on that, or they could not call each other.
struct Registers {
  unsigned Words = 0;
  unsigned Floats = 0;

  explicit Registers(const llvm::Function &F);
  explicit Registers(const llvm::CallBase &Call);
  Registers(llvm::ArrayRef<llvm::Type *> Parameters,
            llvm::AttributeList Attributes, const llvm::DataLayout &DL);

  std::string text() const;
};

} // namespace xlto::tables

#endif
