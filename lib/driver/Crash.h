// What a user reads when the linker crashes.

#ifndef XLTO_DRIVER_CRASH_H
#define XLTO_DRIVER_CRASH_H

#include "llvm/ADT/StringRef.h"

namespace xlto {

/// From now on, a crash names the function that was being compiled, and says
/// how to write a reproducer beside `Output`.
void explainCrashes(llvm::StringRef Output);

} // namespace xlto

#endif
