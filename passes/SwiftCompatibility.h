// Repairs that upstream LLVM needs to compile Swift's bitcode right. They are
// no optimizations, so they run whichever passes are chosen.

#ifndef XLTO_PASSES_SWIFTCOMPATIBILITY_H
#define XLTO_PASSES_SWIFTCOMPATIBILITY_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace xlto {

/// Must run before anything else reads the module. Fails if that is invalid
/// even so.
llvm::Error repairSwiftBitcode(llvm::Module &M);

/// Must run between xlto's first passes and LLVM's.
void repairForOptimization(llvm::Module &M);

/// Must run just before code generation.
void repairForCodeGeneration(llvm::Module &M);

} // namespace xlto

#endif
