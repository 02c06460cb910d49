// Finds code that reads, writes or calls through Swift's metadata by hand.

#ifndef XLTO_LIFT_SWIFT_BYHAND_H
#define XLTO_LIFT_SWIFT_BYHAND_H

#include "lift/Lift.h"

namespace xlto::swift {

/// Adds to the World what the live code would make true.
void noteHandiwork(llvm::Module &M, const Program &P, const Solution &Solved,
                   World &Outside);

} // namespace xlto::swift

#endif
