// What takes the place of a function that no call can reach.

#ifndef XLTO_PASSES_REMOVE_TRAP_H
#define XLTO_PASSES_REMOVE_TRAP_H

#include "llvm/IR/Module.h"

namespace xlto {

/// Says that xlto removed the function, and how to keep it.
llvm::Function &getTrap(llvm::Module &M);
/// The same, at an address of its own. `Serial` differs each time.
llvm::Function &makeTrapFor(llvm::Function &Dead, uint32_t Serial);
bool isTrap(const llvm::GlobalValue &G);

} // namespace xlto

#endif
