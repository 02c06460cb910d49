#ifndef XLTO_DRIVER_LINK_H
#define XLTO_DRIVER_LINK_H

#include "driver/Options.h"
#include "link/Flavor.h"

namespace xlto {

/// `Words` are lld's own, with response files expanded, and `Line` is their
/// meaning.
[[noreturn]] void linkAndExit(const Flavor &Driver,
                              llvm::ArrayRef<const char *> Words,
                              const LinkOptions &Line, Options Opts);

} // namespace xlto

#endif
