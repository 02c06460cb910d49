#include "world/Cause.h"

using namespace llvm;
using namespace xlto;

static constexpr struct {
  StringLiteral Words, Advice;
  bool IsBound;
} Table[] = {
    {"", "", false},
#define CAUSE(Name, Words, Advice) {Words, Advice, false},
#define BOUND(Name, Words, Advice) {Words, Advice, true},
#include "world/Causes.def"
};

std::string xlto::describe(const Cause &Why) {
  auto [Before, After] = Table[Why.Is].Words.split("{0}");
  return (Before + Why.Subject + After).str();
}

StringRef xlto::adviceFor(Cause::Kind Is) { return Table[Is].Advice; }

bool xlto::savesAtMost(Cause::Kind Is) { return Table[Is].IsBound; }
