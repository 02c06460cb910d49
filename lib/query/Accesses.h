// Finds the exclusivity checks that make no difference.

#ifndef XLTO_QUERY_ACCESSES_H
#define XLTO_QUERY_ACCESSES_H

#include "query/Calls.h"

namespace xlto::swift {

/// A call to `swift_beginAccess`.
struct Access {
  llvm::CallInst *Begin;
  /// Whether it stays registered until a call to `swift_endAccess`.
  bool IsTracked;
  bool CanFail = true;
  bool CanFailOthers = true;
};

std::vector<Access> findAccesses(const Calls &Graph);

} // namespace xlto::swift

#endif
