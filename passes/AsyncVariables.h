#ifndef XLTO_PASSES_ASYNCVARIABLES_H
#define XLTO_PASSES_ASYNCVARIABLES_H

#include "llvm/IR/Function.h"

namespace xlto {

/// Locates variables by the async context itself, and not by its entry value.
/// Any pass may then run.
void dropEntryValues(llvm::Function &F);

/// Undoes that, where code generation can bear it. No pass may run afterwards.
void restoreEntryValues(llvm::Function &F);

} // namespace xlto

#endif
