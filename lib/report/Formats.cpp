#include "report/Formats.h"
#include "support/System.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace xlto;

static auto printerFor(StringRef Path) -> decltype(&printHtml) {
  if (Path.ends_with_insensitive(".json"))
    return [](raw_ostream &OS, const Report &R) {
      printJson(OS, R, /*IsDiscreet=*/false);
    };
  if (Path.ends_with_insensitive(".html"))
    return printHtml;
  return Path == "-" || Path.ends_with_insensitive(".txt") ? printSummary
                                                           : nullptr;
}

Error xlto::checkReportPath(StringRef Path) {
  if (printerFor(Path))
    return Error::success();
  return createStringError("expected a name that ends in .json, .html or .txt, "
                           "or - for standard output, not '" +
                           Path + "'");
}

Error xlto::writeReport(StringRef Path, const Report &R) {
  if (Error Failure = checkReportPath(Path))
    return Failure;
  return writeFile(Path, [&](raw_ostream &OS) { printerFor(Path)(OS, R); });
}
