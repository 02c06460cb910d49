// Works out how to cut swiftc's sections of data into things that can move
// apart.

#ifndef XLTO_LINK_DATASPLITTER_H
#define XLTO_LINK_DATASPLITTER_H

#include "object/Split.h"
#include <map>

namespace xlto::native {

/// By the index of the section, for those that have more than one piece.
std::map<unsigned, SectionSplit> splitData(const Object &O);

} // namespace xlto::native

#endif
