// Spells a function type so that a call and any function that it may reach
// without undefined behaviour come out the same.

#ifndef XLTO_LIFT_TABLES_SIGNATURES_H
#define XLTO_LIFT_TABLES_SIGNATURES_H

#include "llvm/IR/Module.h"

namespace xlto::tables {

class Signatures {
public:
  explicit Signatures(const llvm::Module &M);

  std::string of(const llvm::FunctionType &Type) const {
    return spell(Type, KeepsWidths);
  }
  /// As between two files of one compiler.
  std::string exactly(const llvm::FunctionType &Type) const {
    return spell(Type, /*WithWidths=*/true);
  }

private:
  std::string spell(const llvm::FunctionType &Type, bool WithWidths) const;

  const llvm::DataLayout &DL;
  bool KeepsWidths;
};

} // namespace xlto::tables

#endif
