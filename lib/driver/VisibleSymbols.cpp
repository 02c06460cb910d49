#include "driver/VisibleSymbols.h"
#include "merge/Standalone.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace xlto;

Expected<VisibleSymbols> VisibleSymbols::read(ArrayRef<std::string> Globs,
                                              ArrayRef<std::string> Lists) {
  std::vector<std::string> All = Globs;
  for (const std::string &Path : Lists) {
    auto List = MemoryBuffer::getFileOrSTDIN(Path);
    if (!List)
      return createFileError(Path, List.getError());
    for (line_iterator Line(**List, true, '#'); !Line.is_at_end(); ++Line) {
      StringRef Glob = *Line;
      Glob.consume_front("\xEF\xBB\xBF");
      if (Glob = Glob.trim(); !Glob.empty() && !Glob.starts_with("#"))
        All.emplace_back(Glob);
    }
  }

  VisibleSymbols Result;
  Result.IsListed = !Globs.empty() || !Lists.empty();
  for (const std::string &Glob : All)
    if (Error Failure =
            NamePattern::create(Glob).moveInto(Result.Patterns.emplace_back()))
      return createStringError("--visible: " + toString(std::move(Failure)));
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
