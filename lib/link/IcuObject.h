// The object that holds ICU's data, and nothing else.

#ifndef XLTO_LINK_ICUOBJECT_H
#define XLTO_LINK_ICUOBJECT_H

#include "abi/icu/Choice.h"
#include "object/Split.h"
#include <map>

namespace xlto::native {

bool holdsIcuPackage(const Object &O);

/// A copy of such an object, with only what is chosen.
llvm::Expected<std::string> filterIcuPackage(const Object &O,
                                             const icu::Choice &Chosen);

/// Each item is a piece. Empty for any other object.
std::map<unsigned, SectionSplit> splitIcuPackage(const Object &O);

} // namespace xlto::native

#endif
