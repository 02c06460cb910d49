#ifndef XLTO_PASSES_SWIFT_NAMEDTYPES_H
#define XLTO_PASSES_SWIFT_NAMEDTYPES_H

#include "passes/common/Rewrites.h"
#include "passes/swift/specialize/Handles.h"

namespace xlto {

/// Has `F` ask for the types that it names without a search for conformances.
void spellOutNamedTypes(llvm::Function &F, swift::Evaluator &Values,
                        Handles &Constants, Rewrites &Log);

} // namespace xlto

#endif
