// Finds code that handles C++ vtables, or machine code, by hand.

#ifndef XLTO_LIFT_TABLES_BYHAND_H
#define XLTO_LIFT_TABLES_BYHAND_H

#include "world/World.h"

namespace xlto::tables {

/// Adds to the World what a run of `F` would make true.
void noteHandiwork(llvm::Function &F, World &Outside);

} // namespace xlto::tables

#endif
