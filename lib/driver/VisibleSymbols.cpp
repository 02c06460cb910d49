#include "driver/VisibleSymbols.h"
#include "merge/Standalone.h"
#include "support/System.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto;

/// A comment starts at a `#` after white space. But Swift's names have those
/// too, as in `closure #1 in f()`, so before a digit both readings count.
static SmallVector<StringRef, 1> globsIn(StringRef Line) {
  SmallVector<StringRef, 1> Globs;
  Line = Line.trim();
  if (Line.empty() || Line.starts_with("#"))
    return Globs;
  for (size_t At = 1; At < Line.size(); ++At)
    if (Line[At] == '#' && isSpace(Line[At - 1])) {
      Globs.push_back(Line.take_front(At).rtrim());
      if (At + 1 == Line.size() || !isDigit(Line[At + 1]))
        return Globs;
    }
  Globs.push_back(Line);
  return Globs;
}

Expected<VisibleSymbols> VisibleSymbols::read(ArrayRef<std::string> Globs,
                                              ArrayRef<std::string> Lists) {
  VisibleSymbols Result;
  Result.IsListed = !Globs.empty() || !Lists.empty();
  auto Add = [&](StringRef Glob) {
    return NamePattern::create(Glob).moveInto(Result.Patterns.emplace_back());
  };
  for (const std::string &Glob : Globs)
    if (Error Failure = Add(Glob))
      return createStringError("--visible: " + toString(std::move(Failure)));
  for (const std::string &Path : Lists) {
    Expected<std::string> Text = readText(Path);
    if (!Text)
      return Text.takeError();
    unsigned Number = 0;
    for (StringRef Line : split(*Text, '\n'))
      // Some editors end a line with a carriage return alone.
      for (StringRef Entry : split(Line.rtrim('\r'), '\r')) {
        ++Number;
        for (StringRef Glob : globsIn(Entry))
          if (Error Failure = Add(Glob))
            return createStringError(Path + ":" + Twine(Number) + ": " +
                                     toString(std::move(Failure)));
      }
  }
  return Result;
}

World VisibleSymbols::worldOf(Module &M, ReadableNames &Names) const {
  if (!IsListed)
    return closeWorld(M, [](StringRef) { return true; });
  std::vector<StringRef> All;
  for (const GlobalValue &G : M.global_values())
    All.push_back(G.getName());
  Names.add(All);
  return closeWorld(M, [&](StringRef Name) {
    return any_of(Patterns, [&](const NamePattern &Pattern) {
      return Pattern.matches(Name, Names);
    });
  });
}
