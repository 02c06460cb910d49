#ifndef XLTO_DRIVER_LINK_H
#define XLTO_DRIVER_LINK_H

#include "link/CommandLine.h"
#include "driver/Options.h"

namespace xlto {

/// `Arguments` are lld's own, with response files expanded.
[[noreturn]] void linkAndExit(const CommandLine &Line, Options Opts);

} // namespace xlto

#endif
