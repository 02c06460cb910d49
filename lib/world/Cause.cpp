#include "world/Cause.h"

using namespace llvm;
using namespace xlto;

static constexpr std::pair<StringLiteral, StringLiteral> Table[] = {
    {"", ""},
#define CAUSE(Name, Words, Advice) {Words, Advice},
#include "world/Causes.def"
};

std::string xlto::describe(const Cause &Why) {
  auto [Before, After] = Table[Why.Is].first.split("{0}");
  return (Before + Why.Subject + After).str();
}

StringRef xlto::adviceFor(Cause::Kind Is) { return Table[Is].second; }
