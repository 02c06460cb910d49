#include "tools/Ask.h"
#include "tools/BuildPlan.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <array>
#include <cstdio>

using namespace llvm;
using namespace xlto;

std::string xlto::ask(ArrayRef<std::string> Command) {
  std::string Line =
      join(map_range(Command, shellWord), " ") + " </dev/null 2>/dev/null";
  // NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c): Each is quoted.
  FILE *Pipe = popen(Line.c_str(), "r");
  if (!Pipe)
    return "";
  std::string Answer;
  std::array<char, 4096> Block{};
  while (!feof(Pipe) && !ferror(Pipe))
    Answer.append(Block.data(), fread(Block.data(), 1, Block.size(), Pipe));
  return pclose(Pipe) == 0 ? Answer : "";
}

std::vector<std::string> xlto::valuesOf(ArrayRef<std::string> Command,
                                        ArrayRef<StringRef> Names) {
  std::vector<std::string> Values;
  for (size_t At = 1; At < Command.size() && Command[At] != "--"; ++At) {
    auto [Name, Value] = StringRef(Command[At]).split('=');
    if (!is_contained(Names, Name))
      continue;
    if (Name != Command[At])
      Values.push_back(Value.str());
    else if (At + 1 < Command.size())
      Values.push_back(Command[++At]);
  }
  return Values;
}

std::vector<std::string> xlto::sameCargo(ArrayRef<std::string> Command) {
  if (sys::path::filename(Command.front()) != "cargo")
    return {"cargo"};
  std::vector<std::string> Words{Command.front()};
  if (Command.size() > 1 && Command[1].starts_with('+'))
    Words.push_back(Command[1]);
  for (const std::string &Setting : valuesOf(Command, {"--config"}))
    Words.push_back("--config=" + Setting);
  return Words;
}
