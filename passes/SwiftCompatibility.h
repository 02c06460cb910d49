// Repairs that upstream LLVM needs to compile Swift's bitcode right. They are
// no optimizations, so they run whichever passes are chosen.

#ifndef XLTO_PASSES_SWIFTCOMPATIBILITY_H
#define XLTO_PASSES_SWIFTCOMPATIBILITY_H

#include "llvm/IR/Module.h"

namespace xlto {

/// Must run before LLVM verifies or optimizes the module.
void repairSwiftBitcode(llvm::Module &M);

/// Must run just before code generation.
void relaxAsyncTailCalls(llvm::Module &M);

} // namespace xlto

#endif
