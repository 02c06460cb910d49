// Completes the archive that lld writes for --reproduce, so that it replays
// xlto's work too.

#ifndef XLTO_LINK_REPRODUCER_H
#define XLTO_LINK_REPRODUCER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"

namespace xlto {

/// Says how lld's command line differs from the user's: it lacks the `Taken`
/// options, and ends with `Added` of xlto's making.
void noteCommandLineChanges(llvm::ArrayRef<std::string> Taken, unsigned Added);

/// Known by the time that lld opens its first input.
bool isReproducing();

/// Does nothing if there is no archive, or it already has the path.
void addToReproducer(const llvm::Twine &Path, llvm::StringRef Bytes);

} // namespace xlto

#endif
