// The report that `xlto run` leaves beside a program.

#ifndef XLTO_REPORT_SAVEDLINK_H
#define XLTO_REPORT_SAVEDLINK_H

#include "report/Report.h"
#include "llvm/Support/Error.h"

namespace xlto {

/// Writes it without folders and the text of strings, as it may be shipped by
/// accident.
llvm::Error saveLink(llvm::StringRef Program, const Report &R);

/// Whether the file is a report, a program, or a script that may stand for one.
bool leadsToSavedLink(llvm::StringRef Path);

/// `Path` is a report, or leads to a program that `xlto run` has linked.
llvm::Expected<Report>
readSavedLink(llvm::StringRef Path,
              llvm::function_ref<void(const llvm::Twine &)> Warn);

} // namespace xlto

#endif
