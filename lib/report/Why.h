// Answers "why is this in my program?".

#ifndef XLTO_REPORT_WHY_H
#define XLTO_REPORT_WHY_H

#include "report/Names.h"
#include "report/Report.h"

namespace xlto {

/// Prints why each match lives or was removed, and what the passes said of its
/// calls. `All` asks for every reason. Returns whether there was a match.
bool printWhy(llvm::raw_ostream &OS, const Report &R,
              const NamePattern &Pattern, bool All = false);

/// The end of a message about a pattern with no match: the nearest names, or
/// nothing.
std::string suggestNames(const Report &R, const NamePattern &Pattern);

/// The name, with the file and line if they are known.
std::string placedNameOf(const Report &R, NodeId Id);

} // namespace xlto

#endif
