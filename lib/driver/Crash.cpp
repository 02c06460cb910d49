#include "driver/Crash.h"
#include "report/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include <unistd.h>

using namespace llvm;
using namespace xlto;

/// The innermost that this thread's notes name, as `on function "NAME"` or
/// `on function '@NAME'`.
static std::string functionAtWork() {
  for (const auto *Entry =
           static_cast<const PrettyStackTraceEntry *>(SavePrettyStackState());
       Entry; Entry = Entry->getNextEntry()) {
    std::string Note;
    raw_string_ostream OS(Note);
    Entry->print(OS);
    if (StringRef Name =
            StringRef(Note).split(" on function ").second.trim("\"'@\n");
        !Name.empty())
      return Name.str();
  }
  return "";
}

static void explain(void *Advice) {
  // The heap may be damaged, and must not make the process hang.
  constexpr unsigned Seconds = 20;
  alarm(Seconds);
  errs() << static_cast<const char *>(Advice);
  if (std::string Name = functionAtWork(); !Name.empty()) {
    ReadableNames Names;
    Names.add(StringRef(Name));
    errs() << "It happened in the function " << Names.of(Name) << '\n';
  }
}

void xlto::explainCrashes(StringRef Output) {
  SmallString<128> Archive(
      Output.starts_with("/dev/") || Output == "-" ? "link" : Output);
  Archive += ".tar";
  std::ignore = sys::fs::make_absolute(Archive);
  std::string Option;
  raw_string_ostream OS(Option);
  sys::printArg(OS, ("--reproduce=" + Archive).str(), /*Quote=*/false);
  if (!all_of(Option, [](char C) {
        return isAlnum(C) || StringRef("-=/._+%").contains(C);
      }))
    Option = "'" + join(split(Option, '\''), R"('\'')") + "'";
  static std::string Advice =
      "ld.xlto: internal error. To report it, build again with\n"
      "  XLTO_OPTIONS=" +
      Option +
      "\n"
      "in the environment, and send that archive, which holds your program's "
      "code.\n"
      "`ld.xlto @response.txt` in its folder replays the link.\n";
  // This comes after LLVM's stack dump, where it is seen.
  setBugReportMsg("");
  sys::AddSignalHandler(explain, Advice.data());
}
