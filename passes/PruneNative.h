// Lets go of what is dead in native Swift objects, for lld to collect.

#ifndef XLTO_PASSES_PRUNENATIVE_H
#define XLTO_PASSES_PRUNENATIVE_H

#include "lift/native/LiftNative.h"
#include "passes/Rewrites.h"
#include "solve/Liveness.h"

namespace xlto {

/// lld has parsed the objects by now, but reads their relocations only when it
/// collects sections. So clearing one in memory takes the reference away.
void pruneNative(const native::LiftedObjects &Lifted, const Liveness &Live,
                 Rewrites &Log);

} // namespace xlto

#endif
