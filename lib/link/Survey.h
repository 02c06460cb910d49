// Works out the World from lld's resolutions and the other files in the link.

#ifndef XLTO_LINK_SURVEY_H
#define XLTO_LINK_SURVEY_H

#include "link/CommandLine.h"
#include "link/Lld.h"
#include "world/World.h"

namespace xlto {

World surveyLink(const CommandLine &Line,
                 llvm::ArrayRef<llvm::MemoryBufferRef> Files,
                 llvm::ArrayRef<BitcodeInput> Inputs);

} // namespace xlto

#endif
