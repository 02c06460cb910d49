// The assembler works out a relative pointer within one section itself, and
// leaves no relocation to show for it.

#ifndef XLTO_LIFT_NATIVE_HIDDENPOINTERS_H
#define XLTO_LIFT_NATIVE_HIDDENPOINTERS_H

#include "lift/native/Atoms.h"

namespace xlto::native {

/// Visits each word of a section that may be such a pointer. `Field` is its
/// offset in `From`, and `Offset` that of its target in `To`.
void forEachHiddenPointer(
    const Object &O, const Atoms &Parts, unsigned Section,
    llvm::function_ref<void(const Atom &From, int64_t Field, const Atom &To,
                            int64_t Offset)>
        Visit);

} // namespace xlto::native

#endif
