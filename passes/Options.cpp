#include "passes/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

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

Error Options::set(StringRef Name, StringRef Value) {
  if (Value.empty())
    return createStringError("a value is missing");
  if (Name == "passes")
    return parsePasses(Value).moveInto(Passes);
  if (Name == "keep" || Name == "why") {
    Expected<NamePattern> Pattern = NamePattern::create(Value);
    if (!Pattern)
      return Pattern.takeError();
    (Name == "keep" ? Keep : Why).push_back(std::move(*Pattern));
  } else if (Name == "emit-ir") {
    EmitIR = Value;
  } else if (Name == "growth") {
    StringRef Number = Value;
    Number.consume_back("%");
    if (Number.getAsDouble(Growth) || !(Growth >= 0 && Growth <= MaxGrowth))
      return createStringError("expected a percentage from 0 to " +
                               Twine(MaxGrowth) + ", not '" + Value + "'");
  } else if (Value.getAsInteger(10, Bisect.emplace())) {
    return createStringError("expected a number of rewrites, not '" + Value +
                             "'");
  }
  return Error::success();
}
