// A repair of what swiftc promises about an accessor's arguments.

#ifndef XLTO_PASSES_ACCESSORCAPTURES_H
#define XLTO_PASSES_ACCESSORCAPTURES_H

#include "llvm/IR/Function.h"

namespace xlto {

/// For `F` itself, and for the accessors that it calls.
void admitCaptures(llvm::Function &F);

} // namespace xlto

#endif
