// Code that is built for a debugger, which may call or inspect any of it.

#ifndef XLTO_LINK_UNOPTIMIZED_H
#define XLTO_LINK_UNOPTIMIZED_H

#include "link/Lld.h"

namespace xlto {

/// Whether the bitcode has code, and no compiler has optimized any of it.
bool isAllUnoptimized(const LinkOptions &Line,
                      llvm::ArrayRef<BitcodeInput> Inputs);

} // namespace xlto

#endif
