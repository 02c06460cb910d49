#ifndef XLTO_PASSES_FOLDFUNCTIONS_H
#define XLTO_PASSES_FOLDFUNCTIONS_H

#include "passes/Rewrites.h"
#include "llvm/IR/Module.h"

namespace xlto {

/// Merges equal Swift functions whose addresses nobody can compare. It blurs
/// the flow of values, so it should be the last rewrite.
void foldFunctions(llvm::Module &M, Rewrites &Log);

} // namespace xlto

#endif
