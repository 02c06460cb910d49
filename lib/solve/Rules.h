// A graph's rules in one form: if all premises live, so does the conclusion.

#ifndef XLTO_SOLVE_RULES_H
#define XLTO_SOLVE_RULES_H

#include "solve/Liveness.h"

namespace xlto {

/// The premises of a rule that concludes `Id`. A root has none.
Condition premisesOf(const Graph &G, NodeId Id, const Reason &Rule);

/// For each node, every rule that could make it live.
std::vector<llvm::SmallVector<Reason, 1>> rulesByConclusion(const Graph &G);

} // namespace xlto

#endif
