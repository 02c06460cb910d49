// The functions and tables of a module that the table rules apply to.

#ifndef XLTO_LIFT_TABLES_FIND_H
#define XLTO_LIFT_TABLES_FIND_H

#include "abi/DispatchTable.h"
#include "world/World.h"

namespace xlto::tables {

/// Whether `F` is internal, and not Swift's.
bool isOwnFunction(const llvm::Function &F);

/// Whether the rules hold for the module, and it takes the address of such a
/// function.
bool applyTo(const llvm::Module &M, const World &Outside);

std::vector<DispatchTable> findDispatchTables(llvm::Module &M,
                                              const World &Outside);

} // namespace xlto::tables

#endif
