#ifndef XLTO_TOOLS_LINK_H
#define XLTO_TOOLS_LINK_H

#include "passes/Options.h"

namespace xlto {

/// `Arguments` are lld's own, with response files expanded.
[[noreturn]] void linkAndExit(llvm::ArrayRef<const char *> Arguments,
                              Options Opts);

} // namespace xlto

#endif
