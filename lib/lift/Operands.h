// What `dlsym` and `dlopen` may find, going by the names that they are given.

#ifndef XLTO_LIFT_OPERANDS_H
#define XLTO_LIFT_OPERANDS_H

#include "world/World.h"

namespace xlto {

/// Whether this is a call of one of them that yields no more than the program
/// could have linked to, with no effect on the rules.
bool findsNothingNew(const llvm::Use &Mention, const World &Outside);

} // namespace xlto

#endif
