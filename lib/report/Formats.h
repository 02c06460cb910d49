// The forms of a report. docs/report.md describes them.

#ifndef XLTO_REPORT_FORMATS_H
#define XLTO_REPORT_FORMATS_H

#include "report/Names.h"
#include "report/Report.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto {

inline constexpr llvm::StringLiteral ReportFormat = "xlto-report";
inline constexpr unsigned ReportVersion = 1;

/// `xlto run` saves each link under the program's name and this.
inline constexpr llvm::StringLiteral SavedLinkSuffix = ".xlto.json";

/// A discreet report has no folder's name and no string's text in it.
void printJson(llvm::raw_ostream &OS, const Report &R, bool IsDiscreet);

llvm::Expected<Report> parseJson(llvm::MemoryBufferRef File);

void printSummary(llvm::raw_ostream &OS, const Report &R);
/// What went, and the largest saving that is left, for the end of a line.
std::string describeOutcome(const Report &R);
void printHtml(llvm::raw_ostream &OS, const Report &R);

/// The symbols that retain the most, the largest first.
std::vector<NodeId> largestSubtrees(const Report &R);

/// Fails unless the path is `-`, or ends in .txt, .json or .html.
llvm::Error checkReportPath(llvm::StringRef Path);
/// Writes the form that the path asks for.
llvm::Error writeReport(llvm::StringRef Path, const Report &R);

void printDiff(llvm::raw_ostream &OS, const Report &Old, const Report &New);

/// Reads "2000", "10K", "1.5MiB" or "5%" as bytes. A percentage is of `Base`.
llvm::Expected<uint64_t> parseLimit(llvm::StringRef Text, uint64_t Base);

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
