// Finds out which async closure a function awaits.

#ifndef XLTO_PASSES_SWIFT_ASYNC_CALLEES_H
#define XLTO_PASSES_SWIFT_ASYNC_CALLEES_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Instructions.h"

namespace xlto::async {

/// Null unless every path that gives `Pointer` a value gives the same global.
llvm::GlobalVariable *onlyGlobalIn(llvm::Value &Pointer);

/// The calls that these values may come from, directly or through stack slots.
/// Once those are inlined, the values may be known.
llvm::SmallPtrSet<const llvm::CallInst *, 8>
findSourcesOf(llvm::ArrayRef<llvm::Value *> Pointers);

} // namespace xlto::async

#endif
