#include "link/CommandLine.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace xlto;

// lld's library has this class, but its header and the numbers of its options
// are not installed. So options are found by name.
namespace lld::elf {
class ELFOptTable : public opt::GenericOptTable {
public:
  ELFOptTable();
};
} // namespace lld::elf

static const opt::OptTable &table() {
  static const lld::elf::ELFOptTable Table;
  return Table;
}

static bool is(const opt::Arg &Argument, StringRef Name) {
  static const auto Meanings = [] {
    StringMap<SmallVector<unsigned, 2>> All;
    for (unsigned Id : seq_inclusive(1U, table().getNumOptions())) {
      opt::Option Each = table().getOption(Id);
      All[Each.getName().rtrim('=')].push_back(
          Each.getUnaliasedOption().getID());
    }
    return All;
  }();
  auto Meaning = Meanings.find(Name);
  if (Meaning == Meanings.end())
    reportFatalInternalError("lld has no option named " + Name);
  return is_contained(Meaning->second, Argument.getOption().getID());
}

CommandLine::CommandLine(ArrayRef<const char *> Words) : Words(Words) {
  // As lld does, since its table has `--plugin-opt=VALUE` alone.
  StringSaver Saver(Storage);
  SmallVector<const char *> Joined;
  for (const char *Word : Words)
    if (!Joined.empty() &&
        is_contained<StringRef>({"-plugin-opt", "--plugin-opt"}, Joined.back()))
      Joined.back() = Saver.save(Twine(Joined.back()) + "=" + Word).data();
    else
      Joined.push_back(Word);
  unsigned MissingIndex = 0;
  unsigned MissingCount = 0;
  Parsed = table().ParseArgs(Joined, MissingIndex, MissingCount);
}

bool CommandLine::has(ArrayRef<StringRef> Names) const {
  return any_of(Parsed, [&](const opt::Arg *Argument) {
    return any_of(Names, [&](StringRef Name) { return is(*Argument, Name); });
  });
}

std::optional<bool> CommandLine::choice(StringRef Name) const {
  std::string Opposite = ("no-" + Name).str();
  for (const opt::Arg *Argument : reverse(Parsed))
    if (is(*Argument, Name) || is(*Argument, Opposite))
      return is(*Argument, Name);
  return std::nullopt;
}

std::optional<bool> CommandLine::keyword(StringRef Keyword) const {
  std::optional<bool> Last;
  for (const std::string &Value : values("z"))
    if (Value == Keyword || Value == ("no" + Keyword).str())
      Last = Value == Keyword;
  return Last;
}

std::vector<std::string> CommandLine::values(StringRef Name) const {
  std::vector<std::string> All;
  for (const opt::Arg *Argument : Parsed)
    if (is(*Argument, Name))
      append_range(All, Argument->getValues());
  return All;
}

StringRef CommandLine::lastValue(StringRef Name) const {
  for (const opt::Arg *Argument : reverse(Parsed))
    if (is(*Argument, Name))
      return Argument->getValue();
  return "";
}

bool CommandLine::makesWholeProgram() const {
  return !has({"relocatable", "thinlto-index-only", "thinlto-emit-index-files",
               "thinlto-single-module"});
}

bool CommandLine::exportsAsSwiftcDoes() const {
  SmallVector<const opt::Arg *> All(Parsed.begin(), Parsed.end());
  auto Exports = [](const opt::Arg *Each) {
    return is(*Each, "export-dynamic");
  };
  if (has({"shared"}) || count_if(All, Exports) != 1)
    return false;
  auto Rest = ArrayRef(All).drop_until(Exports).drop_front();
  return !Rest.empty() && is(*Rest.front(), "exclude-libs") &&
         Rest.front()->containsValue("ALL");
}

Folding CommandLine::folding() const {
  for (const opt::Arg *Argument : reverse(Parsed)) {
    if (is(*Argument, "icf=none"))
      return Folding::Refused;
    if (is(*Argument, "icf=safe") || is(*Argument, "icf=all"))
      return Folding::Asked;
  }
  return Folding::NotSaid;
}

std::string CommandLine::findLibrary(StringRef Name, bool IsStatic) const {
  SmallVector<std::string, 2> Files;
  if (Name.consume_front(":"))
    Files = {Name.str()};
  else if (IsStatic)
    Files = {("lib" + Name + ".a").str()};
  else
    Files = {("lib" + Name + ".so").str(), ("lib" + Name + ".a").str()};
  for (StringRef Folder : values("library-path")) {
    StringRef Root = Folder.consume_front("=") ? lastValue("sysroot") : "";
    for (const std::string &File : Files)
      if (std::string Path = (Root + Folder + "/" + File).str();
          sys::fs::exists(Path))
        return Path;
  }
  return "";
}

std::vector<CommandLine::Input> CommandLine::inputs() const {
  std::vector<Input> All;
  bool IsData = false;
  // --push-state saves the top.
  SmallVector<bool> IsStatic{false};
  for (const opt::Arg *Each : Parsed) {
    if (Each->getOption().getKind() == opt::Option::InputClass) {
      All.push_back({Each->getValue(), IsData});
    } else if (is(*Each, "library")) {
      if (std::string Path = findLibrary(Each->getValue(), IsStatic.back());
          !Path.empty())
        All.push_back({Path, IsData});
    } else if (is(*Each, "format")) {
      IsData = Each->containsValue("binary");
    } else if (is(*Each, "Bstatic") || is(*Each, "Bdynamic") ||
               is(*Each, "omagic") || is(*Each, "nmagic")) {
      IsStatic.back() = !is(*Each, "Bdynamic");
    } else if (is(*Each, "push-state")) {
      IsStatic.push_back(IsStatic.back());
    } else if (is(*Each, "pop-state") && IsStatic.size() > 1) {
      IsStatic.pop_back();
    }
  }
  return All;
}
