// Why a node lives or not, in words.

#ifndef XLTO_SOLVE_EXPLAIN_H
#define XLTO_SOLVE_EXPLAIN_H

#include "solve/Liveness.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"
#include <variant>

namespace xlto {

/// Text that mentions nodes.
using Phrase = llvm::SmallVector<std::variant<llvm::StringRef, NodeId>, 4>;
using NodeNamer = llvm::function_ref<std::string(NodeId)>;

void printPhrase(llvm::raw_ostream &OS, const Phrase &Words, NodeNamer NameOf);

/// One rule that concludes `Id`, as in "referenced by main".
Phrase describeRule(const Graph &G, NodeId Id, const Reason &Rule);

/// Why the dead node `Id` is not kept by any of `Rules`, which are all that
/// conclude it. Those that came nearest to firing are first.
std::vector<Phrase> describeRemoval(const Graph &G, const Liveness &Live,
                                    NodeId Id, llvm::ArrayRef<Reason> Rules);

/// Prints the shortest chain from `Id` back to a root. Where a rule has several
/// premises, the first one continues the chain, and each other one gets a chain
/// of its own below.
void explain(llvm::raw_ostream &OS, const Graph &G, const Liveness &Live,
             NodeId Id, NodeNamer NameOf);

/// Prints every independent reason: each rule that would keep `Id` by itself,
/// with its shortest chain. If there is only one, the question passes on to its
/// premises.
void explainAll(llvm::raw_ostream &OS, const Graph &G, NodeId Id,
                llvm::ArrayRef<llvm::SmallVector<Reason, 1>> RulesByConclusion,
                NodeNamer NameOf);

} // namespace xlto

#endif
