// lld's command line for ELF, read with lld's own table of options.

#include "link/Flavor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"

LLD_HAS_DRIVER(elf)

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

namespace {

/// An option is named without dashes, and stands for all its spellings.
struct CommandLine {
  explicit CommandLine(ArrayRef<const char *> Words) {
    // As lld does, since its table has `--plugin-opt=VALUE` alone.
    StringSaver Saver(Storage);
    SmallVector<const char *> Joined;
    for (const char *Word : Words)
      if (!Joined.empty() &&
          is_contained<StringRef>({"-plugin-opt", "--plugin-opt"},
                                  Joined.back()))
        Joined.back() = Saver.save(Twine(Joined.back()) + "=" + Word).data();
      else
        Joined.push_back(Word);
    unsigned MissingIndex = 0;
    unsigned MissingCount = 0;
    Parsed = table().ParseArgs(Joined, MissingIndex, MissingCount);
  }

  bool has(ArrayRef<StringRef> Names) const {
    return any_of(Parsed, [&](const opt::Arg *Argument) {
      return any_of(Names, [&](StringRef Name) { return is(*Argument, Name); });
    });
  }

  /// Whether `--NAME` or `--no-NAME` comes last, if either is there.
  std::optional<bool> choice(StringRef Name) const {
    std::string Opposite = ("no-" + Name).str();
    for (const opt::Arg *Argument : reverse(Parsed))
      if (is(*Argument, Name) || is(*Argument, Opposite))
        return is(*Argument, Name);
    return std::nullopt;
  }

  /// The same for `-z KEYWORD` and `-z noKEYWORD`.
  std::optional<bool> keyword(StringRef Keyword) const {
    std::optional<bool> Last;
    for (const std::string &Value : values("z"))
      if (Value == Keyword || Value == ("no" + Keyword).str())
        Last = Value == Keyword;
    return Last;
  }

  std::vector<std::string> values(StringRef Name) const {
    std::vector<std::string> All;
    for (const opt::Arg *Argument : Parsed)
      if (is(*Argument, Name))
        append_range(All, Argument->getValues());
    return All;
  }

  std::string lastValue(StringRef Name, StringRef Default = "") const {
    std::vector<std::string> All = values(Name);
    return All.empty() ? Default.str() : All.back();
  }

  bool exportsAsSwiftcDoes() const {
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

  Folding folding() const {
    for (const opt::Arg *Argument : reverse(Parsed)) {
      if (is(*Argument, "icf=none"))
        return Folding::Refused;
      if (is(*Argument, "icf=safe") || is(*Argument, "icf=all"))
        return Folding::Asked;
    }
    return Folding::NotSaid;
  }

  std::string findLibrary(StringRef Name, bool IsStatic) const {
    SmallVector<std::string, 2> Files;
    if (Name.consume_front(":"))
      Files = {Name.str()};
    else if (IsStatic)
      Files = {("lib" + Name + ".a").str()};
    else
      Files = {("lib" + Name + ".so").str(), ("lib" + Name + ".a").str()};
    for (StringRef Folder : values("library-path")) {
      std::string Root = Folder.consume_front("=") ? lastValue("sysroot") : "";
      for (const std::string &File : Files)
        if (std::string Path = (Root + Folder + "/" + File).str();
            sys::fs::exists(Path))
          return Path;
    }
    return "";
  }

  std::vector<LinkOptions::Input> inputs() const {
    std::vector<LinkOptions::Input> All;
    bool IsData = false;
    // --push-state saves the top.
    SmallVector<bool> IsStatic{false};
    for (const opt::Arg *Each : Parsed) {
      if (Each->getOption().getKind() == opt::Option::InputClass) {
        All.push_back({Each->getValue(), IsData});
      } else if (is(*Each, "just-symbols")) {
        All.push_back({Each->getValue(), /*IsData=*/true});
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

  BumpPtrAllocator Storage;
  opt::InputArgList Parsed;
};

} // namespace

static LinkOptions parse(ArrayRef<const char *> Words) {
  CommandLine Line(Words);
  std::vector<std::string> Values;
  for (const opt::Arg *Each : Line.Parsed)
    append_range(Values, Each->getValues());
  bool HasScript = Line.has({"script", "default-script"});
  bool ExpectsPlugin = !Line.choice("fat-lto-objects") &&
                       !Line.has({"relocatable"}) &&
                       StringRef(Line.lastValue("plugin")).contains("LLVMgold");
  return {
      .Inputs = Line.inputs(),
      .Values = std::move(Values),
      .Output = Line.lastValue("o", "a.out"),
      .Map = Line.lastValue("Map"),
      .ShowsHelp = Line.has({"help"}),
      .ShowsVersion = Line.has({"version"}),
      .PrintsMap = Line.has({"print-map", "cref"}),
      .HasWindowsQuoting = Line.lastValue("rsp-quoting") == "windows",
      .MakesWholeProgram =
          !Line.has({"relocatable", "thinlto-index-only",
                     "thinlto-emit-index-files", "thinlto-single-module"}),
      .IsShared = Line.has({"shared"}),
      .KeepsRelocations = Line.has({"relocatable", "emit-relocs"}),
      .HasWritableConstants =
          Line.choice("omagic") == true || Line.keyword("relro") == false,
      // A sample profile and remarks go by line numbers.
      .StripsDebugInfo =
          Line.has({"strip-all", "strip-debug"}) &&
          !Line.has({"lto-sample-profile", "opt-remarks-filename",
                     "lto-emit-llvm", "lto-emit-asm", "lto-obj-path",
                     "save-temps", "plugin-opt=dwo_dir"}),
      .Folds = Line.folding(),
      .Collects = Line.choice("gc-sections"),
      .CollectsBoundedSections = Line.keyword("start-stop-gc") != false,
      .HasScript = HasScript,
      .MayRenameData = is_contained(Line.values("format"), "binary") &&
                       (HasScript || Line.has({"chroot", "remap-inputs",
                                               "remap-inputs-file"})),
      .HasSymbolPatterns = Line.has(
          {"dynamic-list", "version-script", "export-dynamic-symbol-list"}),
      .TakesEveryMember = Line.has({"whole-archive", "undefined-glob"}),
      .TakesFatObjects = Line.choice("fat-lto-objects").value_or(ExpectsPlugin),
      .IsFromDriverWithLto = Line.has({"plugin-opt=mcpu"}),
      .ExpectsPlugin = ExpectsPlugin,
      .IsUnoptimized = Line.lastValue("lto-O") == "0",
      .ChoosesPacking =
          Line.keyword("pack-relative-relocs") || Line.has({"pack-dyn-relocs"}),
      .ChoosesCache = Line.has({"thinlto-cache-dir", "thinlto-cache-policy"}),
      .Exports =
          Line.has({"export-dynamic", "dynamic-list", "export-dynamic-symbol",
                    "export-dynamic-symbol-list"}),
      .HidesArchives = is_contained(Line.values("exclude-libs"), "ALL"),
      .ExportsAsSwiftcDoes = Line.exportsAsSwiftcDoes(),
      .NeedsOneModule = Line.has({"lto-emit-llvm", "lto-partitions"}),
      .IsDistributed = Line.has({"thinlto-distributor"}),
      .CodeOptions =
          join(Line.values("plugin-opt=-"), " ") +
          Line.lastValue("thinlto-remote-compiler") +
          join(Line.values("thinlto-remote-compiler-prepend-arg"), " ") +
          join(Line.values("thinlto-remote-compiler-arg"), " ")};
}

const Flavor xlto::ElfFlavor{"ld.lld", parse, lld::elf::link, measureOutput};
