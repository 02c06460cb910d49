// What would go if this went.

#ifndef XLTO_SOLVE_RETAINED_H
#define XLTO_SOLVE_RETAINED_H

#include "solve/Liveness.h"

namespace xlto {

struct RetainedSizes {
  /// The bytes that die without each node, its own included. Zero if it is
  /// dead.
  std::vector<uint64_t> OfNode;
  /// The bytes that die without the roots and escapes that give this reason.
  llvm::StringMap<uint64_t> OfReason;
};

/// `Sizes` has the bytes of each node.
RetainedSizes findRetainedSizes(const Graph &G, const Liveness &Live,
                                llvm::ArrayRef<uint64_t> Sizes);

} // namespace xlto

#endif
