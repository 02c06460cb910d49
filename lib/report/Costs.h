// The escapes of a program: what xlto must allow for, what each costs, and what
// the user can do about it.

#ifndef XLTO_REPORT_COSTS_H
#define XLTO_REPORT_COSTS_H

#include "report/Report.h"
#include "solve/Retained.h"

namespace xlto {

/// With the file's name, the reason for what no graph accounts for.
inline constexpr llvm::StringLiteral NativeFileReason = "native code from ";

/// Those that keep more than a few bytes, the largest first.
std::vector<Cost> findCosts(const Graph &G, const Liveness &Live,
                            const RetainedSizes &Retained);

} // namespace xlto

#endif
