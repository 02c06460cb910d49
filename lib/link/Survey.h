// Works out the World from lld's resolutions and the other files in the link.

#ifndef XLTO_LINK_SURVEY_H
#define XLTO_LINK_SURVEY_H

#include "link/Lld.h"
#include "link/World.h"

namespace xlto {

/// Whether the command line has one of these options, with either kind of
/// dash, and with or without a value.
bool hasOption(llvm::ArrayRef<const char *> Arguments,
               llvm::ArrayRef<llvm::StringRef> Names);

World surveyLink(llvm::ArrayRef<const char *> Arguments,
                 llvm::ArrayRef<llvm::MemoryBufferRef> Files,
                 llvm::ArrayRef<BitcodeInput> Inputs);

/// Some options make a part of a program, or no code at all.
bool makesWholeProgram(llvm::ArrayRef<const char *> Arguments);

bool stripsDebugInfo(llvm::ArrayRef<const char *> Arguments);

} // namespace xlto

#endif
