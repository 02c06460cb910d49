// What a user could change, where, and how much that would save.

#ifndef XLTO_REPORT_COSTS_H
#define XLTO_REPORT_COSTS_H

#include "report/Report.h"
#include "solve/Retained.h"
#include <map>

namespace xlto {

/// What the link knows, and a saved report does not hold.
struct CostFacts {
  /// What an option would save beyond what the graph shows.
  std::map<Cause::Kind, uint64_t> Savings;
  /// By node: whether it is a definition in bitcode.
  std::vector<bool> IsBitcode;
  /// What comes from the archives that FoundationEssentials does without.
  std::vector<NodeId> OnlyInFoundation;
};

/// Those that are worth a change, the largest first.
std::vector<Cost> findCosts(const Report &R, const CostFacts &Known,
                            const Liveness &Live,
                            const RetainedSizes &Retained);

} // namespace xlto

#endif
