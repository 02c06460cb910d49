// Answers "why is this in my program?".

#ifndef XLTO_REPORT_WHY_H
#define XLTO_REPORT_WHY_H

#include "report/Names.h"
#include "solve/Liveness.h"

namespace xlto {

/// Prints why each match lives, or that it was removed. `Dropped` has symbols
/// that LTO discarded before the graph was made. No match is an error.
llvm::Error printWhy(llvm::raw_ostream &OS, const Graph &G,
                     const Liveness &Live, const NamePattern &Pattern,
                     ReadableNames &Names,
                     llvm::ArrayRef<llvm::StringRef> Dropped = {});

} // namespace xlto

#endif
