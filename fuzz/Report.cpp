// The input is a saved link. What parses is printed, parsed again and asked
// about.

#include "fuzz/Fuzz.h"
#include "report/Formats.h"
#include "report/Scope.h"

using namespace llvm;
using namespace xlto;

void xlto::fuzz(StringRef Input) {
  std::optional<Report> R = parseAndReprint<Report>(
      Input, parseJson, [](raw_ostream &OS, const Report &Parsed) {
        printJson(OS, Parsed, /*IsDiscreet=*/false);
      });
  if (!R)
    return;

  printSummary(nulls(), *R);
  printDiff(nulls(), *R, Report());
  printDiff(nulls(), Report(), *R);
  for (bool All : {false, true})
    printWhy(nulls(), *R, cantFail(NamePattern::create("*")), All);
  suggestNames(*R, cantFail(NamePattern::create("Lib.main")));
  for (const Symbol &S : R->Symbols)
    for (StringRef Language : {"$s", "_R", "_Z"})
      scopeOf(Language, S.Readable);
}
