// What grew from one link to another, and why.

#ifndef XLTO_REPORT_DIFF_H
#define XLTO_REPORT_DIFF_H

#include "report/Report.h"
#include "llvm/Support/Error.h"

namespace xlto {

void printDiff(llvm::raw_ostream &OS, const Report &Old, const Report &New);

/// Reads "2000", "10K", "1.5MiB" or "5%" as bytes. A percentage is of `Base`.
llvm::Expected<uint64_t> parseLimit(llvm::StringRef Text, uint64_t Base);

} // namespace xlto

#endif
