// Checks RuntimeLookups.def against a library of the link, which may be of a
// version that was never tested.

#ifndef XLTO_ABI_SWIFT_LOOKUPCHECK_H
#define XLTO_ABI_SWIFT_LOOKUPCHECK_H

#include "llvm/Support/Error.h"

namespace xlto::swift {

/// The protocols that the table calls quiet, but that the library in this file
/// may ask for. The answer is cached.
llvm::Expected<std::vector<std::string>>
unlistedLookupsOf(llvm::StringRef Path);

} // namespace xlto::swift

#endif
