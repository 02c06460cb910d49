#ifndef XLTO_FUZZ_FUZZ_H
#define XLTO_FUZZ_FUZZ_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ErrorHandling.h"

namespace xlto {

/// Each fuzzer defines this.
void fuzz(llvm::StringRef Input);

inline void require(bool Holds, const char *Claim) {
  if (!Holds)
    llvm::reportFatalInternalError(Claim);
}

} // namespace xlto

#endif
