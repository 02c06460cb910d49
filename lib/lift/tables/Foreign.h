// Which native functions may call the slots of the program's tables.

#ifndef XLTO_LIFT_TABLES_FOREIGN_H
#define XLTO_LIFT_TABLES_FOREIGN_H

#include "world/World.h"
#include "llvm/IR/InstrTypes.h"

namespace xlto::tables {

/// What a symbol that the bitcode only declares may do.
struct Threat {
  bool CallsCxx = false;
  bool CallsRust = false;
  bool ReadsTypeInfo = false;
};

Threat threatOf(const llvm::GlobalValue &Declared, const World &Outside);

struct Callback {
  llvm::Value *Callee;
  llvm::FunctionType *Type;
};

/// The function that a call of the C library is given to run, if any.
std::optional<Callback> callbackOf(const llvm::CallBase &Call);

} // namespace xlto::tables

#endif
