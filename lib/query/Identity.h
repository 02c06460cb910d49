// What a program can tell from a function's address.

#ifndef XLTO_QUERY_IDENTITY_H
#define XLTO_QUERY_IDENTITY_H

#include "world/World.h"

namespace xlto {

/// Whether the address of a Swift function may be compared with another.
bool hasIdentity(const llvm::Function &F, Folding Folds);

/// Whether the program can see the address as a number.
bool showsAddress(const llvm::Constant &Reference);

} // namespace xlto

#endif
