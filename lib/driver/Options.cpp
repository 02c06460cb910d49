#include "driver/Options.h"
#include "report/Formats.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace xlto;

static constexpr int MaxGrowth = 1000;

static Expected<PassSelection> parsePasses(StringRef List) {
  PassSelection Chosen = PassSelection::none();
  if (List == "none")
    return Chosen;
  for (StringRef Name : split(List, ',')) {
    bool *Flag = StringSwitch<bool *>(Name.trim())
                     .Case("devirtualize", &Chosen.Devirtualize)
                     .Case("specialize", &Chosen.Specialize)
                     .Case("dead-tables", &Chosen.DeadTables)
                     .Case("dead-functions", &Chosen.DeadFunctions)
                     .Case("cold-code", &Chosen.ColdCode)
                     .Default(nullptr);
    if (!Flag)
      return createStringError(
          "unknown pass '" + Name +
          "'; expected any of devirtualize, specialize, dead-tables, "
          "dead-functions and cold-code, or none");
    *Flag = true;
  }
  return Chosen;
}

/// Nothing stands for all.
static Expected<std::optional<std::vector<std::string>>>
parseNames(StringRef List) {
  if (List == "all")
    return std::nullopt;
  std::vector<std::string> Names;
  if (List != "none")
    for (StringRef Name : split(List, ','))
      if (Names.emplace_back(Name.trim()).empty())
        return createStringError("'" + List + "' has an empty name");
  return Names;
}

Error Options::set(StringRef Name, StringRef Value) {
  if (Value.empty())
    return createStringError("a value is missing");
  if (Name == "passes") {
    NamesPasses = true;
    return parsePasses(Value).moveInto(Passes.Chosen);
  }
  if (Name == "keep" || Name == "why") {
    Expected<NamePattern> Pattern = NamePattern::create(Value);
    if (!Pattern)
      return Pattern.takeError();
    (Name == "keep" ? Keep : Why).push_back(std::move(*Pattern));
  } else if (Name == "emit-ir") {
    EmitIR = Value;
  } else if (Name == "verify") {
    Passes.Verifies = Value == "each";
    if (!Passes.Verifies && Value != "none")
      return createStringError("expected each or none, not '" + Value + "'");
  } else if (Name == "drop") {
    DropsRustBacktraces = Value == "rust-backtraces";
    if (!DropsRustBacktraces && Value != "none")
      return createStringError("expected rust-backtraces or none, not '" +
                               Value + "'");
  } else if (Name == "icu-locales" || Name == "icu-charsets") {
    return parseNames(Value).moveInto(Name == "icu-locales" ? Icu.Locales
                                                            : Icu.Charsets);
  } else if (Name == "report") {
    Reports.emplace_back(Value);
    return checkReportPath(Value);
  } else if (Name == "growth") {
    StringRef Number = Value;
    Number.consume_back("%");
    if (Number.getAsDouble(Passes.Growth) ||
        !(Passes.Growth >= 0 && Passes.Growth <= MaxGrowth))
      return createStringError("expected a percentage from 0 to " +
                               Twine(MaxGrowth) + ", not '" + Value + "'");
  } else if (Name == "parts") {
    if (Value.getAsInteger(10, Parts.emplace()) || *Parts < 1 ||
        *Parts > MaxParts)
      return createStringError("expected a number from 1 to " +
                               Twine(MaxParts) + ", not '" + Value + "'");
  } else if (Value.getAsInteger(10, Bisect.emplace())) {
    return createStringError("expected a number of rewrites, not '" + Value +
                             "'");
  }
  return Error::success();
}

Error Options::take(SmallVectorImpl<const char *> &Arguments) {
  SmallVector<const char *> Rest;
  for (size_t At = 0; At < Arguments.size(); ++At) {
    StringRef Argument = Arguments[At];
    if (!Argument.consume_front("--xlto-")) {
      Rest.push_back(Arguments[At]);
      continue;
    }
    auto [Name, Value] = Argument.split('=');
    if (!is_contained(Names, Name))
      return createStringError("unknown option '--xlto-" + Name +
                               "'; xlto has --xlto-" +
                               join(ArrayRef(Names), ", --xlto-"));
    if (!Argument.contains('=') && At + 1 < Arguments.size())
      Value = Arguments[++At];
    if (Error Failure = set(Name, Value))
      return createStringError("--xlto-" + Name + ": " +
                               toString(std::move(Failure)));
    if (Name == "report" || Name == "emit-ir")
      Value = sys::path::filename(Value);
    Taken.push_back(("--xlto-" + Name + "=" + Value).str());
  }
  Arguments = Rest;
  return Error::success();
}

SmallVector<const char *> xlto::optionsInEnvironment(StringSaver &Saver) {
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(sys::Process::GetEnv("XLTO_OPTIONS").value_or(""),
                             Saver, Words);
  return Words;
}
