// A repair that LLVM 22 needs for code built with `-fstrict-vtable-pointers`.

#ifndef XLTO_PASSES_INVARIANTGROUPS_H
#define XLTO_PASSES_INVARIANTGROUPS_H

#include "llvm/IR/Module.h"

namespace xlto {

/// Must run before any pass that numbers values.
void dropInvariantGroups(llvm::Module &M);

} // namespace xlto

#endif
