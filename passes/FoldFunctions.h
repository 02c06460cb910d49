#ifndef XLTO_PASSES_FOLDFUNCTIONS_H
#define XLTO_PASSES_FOLDFUNCTIONS_H

#include "link/World.h"
#include "passes/Rewrites.h"
#include "llvm/IR/Module.h"

namespace xlto {

/// Merges equal Swift functions whose addresses nobody can compare. It blurs
/// the flow of values, so it should be the last rewrite.
void foldFunctions(llvm::Module &M, const World &Outside, Rewrites &Log);

} // namespace xlto

#endif
