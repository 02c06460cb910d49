// Speeds up the generic code that stays generic.

#ifndef XLTO_PASSES_METADATACACHES_H
#define XLTO_PASSES_METADATACACHES_H

#include "abi/swift/model/StandardLibrary.h"
#include "passes/Rewrites.h"

namespace xlto {

/// Keeps LLVM from inlining the accessors of generic types, so that their calls
/// can be found afterwards.
void keepAccessorsApart(llvm::Module &M);

/// Has those accessors remember their recent answers.
void cacheMetadata(llvm::Module &M, swift::StandardLibrary &Library,
                   Rewrites &Log);

} // namespace xlto

#endif
