// Reads a mangled type name as the runtime would.

#ifndef XLTO_ABI_SWIFT_MODEL_TYPENAMES_H
#define XLTO_ABI_SWIFT_MODEL_TYPENAMES_H

#include "abi/swift/model/Types.h"

namespace xlto::swift {

/// Use `TypeModel::named`, which remembers the answer.
const ConcreteType *readTypeName(TypeModel &Model, Address Name,
                                 const ConcreteType *Context);

} // namespace xlto::swift

#endif
