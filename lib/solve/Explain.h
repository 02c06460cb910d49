// The chain from a live node back to a root, as text.

#ifndef XLTO_SOLVE_EXPLAIN_H
#define XLTO_SOLVE_EXPLAIN_H

#include "solve/Liveness.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace xlto {

/// Prints why `Id` lives. Where a rule has several premises, the first one
/// continues the chain, and each other one gets a chain of its own below.
void explain(llvm::raw_ostream &OS, const Graph &G, const Liveness &Live,
             NodeId Id, llvm::function_ref<std::string(NodeId)> NameOf);

} // namespace xlto

#endif
