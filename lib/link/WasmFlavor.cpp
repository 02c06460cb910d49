// wasm-ld's command line. lld's library hides its table of options, so those
// that take a value are listed here, and test/wasm/options.test checks the
// list.

#include "link/Flavor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"

LLD_HAS_DRIVER(wasm)

using namespace llvm;
using namespace xlto;

// clang-format off
static constexpr StringLiteral TakeValues[] = {
    "L", "Map", "O", "e", "entry", "error-limit", "export", "export-if-defined",
    "keep-section", "l", "library", "library-path", "m", "mllvm", "o",
    "reproduce", "rpath", "rsp-quoting", "soname", "thinlto-cache-policy",
    "threads", "trace-symbol", "u", "undefined", "unresolved-symbols", "wrap",
    "y", "z"};
// clang-format on

namespace {

struct CommandLine {
  /// An input has no name.
  struct Option {
    StringRef Name, Value;
  };

  explicit CommandLine(ArrayRef<const char *> Words) {
    while (!Words.empty()) {
      StringRef Word = Words.consume_front();
      auto [Name, Value] = Word.ltrim('-').split('=');
      if (!Word.starts_with('-') || Name.empty())
        All.push_back({"", Word});
      else if (!is_contained(TakeValues, Name) && !Word.starts_with("--") &&
               StringRef("Llmo").contains(Name.front()) &&
               !Name.starts_with("lto-") && Name != "merge-data-segments")
        All.push_back({Word.substr(1, 1), Word.drop_front(2)});
      else if (is_contained(TakeValues, Name) && !Word.contains('=') &&
               !Words.empty())
        All.push_back({Name, Words.consume_front()});
      else
        All.push_back({Name, Value});
    }
  }

  bool has(ArrayRef<StringRef> Names) const { return last(Names); }
  const Option *last(ArrayRef<StringRef> Names) const {
    auto Found = find_if(reverse(All), [&](const Option &Each) {
      return is_contained(Names, Each.Name);
    });
    return Found == All.rend() ? nullptr : &*Found;
  }
  StringRef lastValue(StringRef Name) const {
    return last(Name) ? last(Name)->Value : "";
  }
  /// Whether `--NAME` comes after any `--no-NAME`.
  bool choice(StringRef Name, bool Default) const {
    const Option *Last = last({Name, ("no-" + Name).str()});
    return Last ? Last->Name == Name : Default;
  }

  std::string findLibrary(StringRef Name) const {
    std::string File =
        Name.consume_front(":") ? Name.str() : ("lib" + Name + ".a").str();
    for (auto [Kind, Folder] : All)
      if (std::string Path = (Folder + "/" + File).str();
          (Kind == "L" || Kind == "library-path") && sys::fs::exists(Path))
        return Path;
    return "";
  }

  SmallVector<Option> All;
};

} // namespace

static bool namesBitcode(const LinkOptions::Input &File) {
  file_magic Kind;
  return sys::fs::is_regular_file(File.Path) &&
         !identify_magic(File.Path, Kind) && Kind == file_magic::bitcode;
}

static LinkOptions parse(ArrayRef<const char *> Words) {
  CommandLine Line(Words);
  LinkOptions Out{};
  for (const char *Word : Words)
    if (StringRef Joined = Word;
        Joined.consume_front("-u") || Joined.consume_front("-e"))
      Out.Values.push_back(Joined.str());
  for (auto [Name, Value] : Line.All) {
    Out.Values.push_back(Value.str());
    if (Name == "mllvm")
      Out.CodeOptions += Value.str() + " ";
    if (std::string Path = Name.empty() ? Value.str()
                           : Name == "l" || Name == "library"
                               ? Line.findLibrary(Value)
                               : "";
        !Path.empty())
      Out.Inputs.push_back({Path, /*IsData=*/false});
  }
  Out.Output = Line.lastValue("o");
  Out.Map = Line.lastValue("Map");
  Out.ShowsHelp = Line.has({"help"});
  Out.ShowsVersion = Line.has({"version"});
  Out.PrintsMap = Line.has({"M", "print-map"});
  Out.HasWindowsQuoting = Line.lastValue("rsp-quoting") == "windows";
  Out.MakesWholeProgram = !Line.has({"r", "i", "relocatable"});
  // Each is loaded by other modules, or loads them.
  Out.IsShared = Line.has({"shared"}) || Line.choice("pie", false) ||
                 Line.lastValue("unresolved-symbols") == "import-dynamic";
  Out.KeepsRelocations = !Out.MakesWholeProgram || Line.has({"emit-relocs"});
  bool Strips = Line.has({"s", "S", "strip-all", "strip-debug"});
  Out.StripsDebugInfo = Strips && !Line.has({"save-temps", "lto-obj-path"}) &&
                        none_of(Out.Values, [](StringRef Kept) {
                          return Kept.starts_with(".debug");
                        });
  Out.MayShortenNumbers = Out.StripsDebugInfo && !Out.KeepsRelocations;
  Out.Collects = Line.choice("gc-sections", Out.MakesWholeProgram);
  Out.CollectsBoundedSections = true;
  Out.TakesEveryMember = Line.has({"whole-archive"});
  Out.IsFromDriverWithLto = any_of(Out.Inputs, namesBitcode);
  Out.IsUnoptimized = Line.has({"lto-O0"});
  Out.ChoosesPacking = true;
  Out.ChoosesCache = Line.has({"thinlto-cache-dir", "thinlto-cache-policy"});
  Out.Exports =
      Line.has({"E", "export-all"}) || Line.choice("export-dynamic", false);
  Out.SharesFunctionTable =
      Line.has({"export-table", "import-table", "export-all"}) ||
      is_contained(Out.Values, "__indirect_function_table");
  Out.ExportsAllSeen = Out.Exports || Out.IsShared;
  Out.SeesUsedSymbols = !Out.ExportsAllSeen;
  Out.HasFinalDefinitions = !Out.IsShared;
  Out.SkipsIdleMembers = true;
  // The code generator gives all of a module the features of any function, such
  // as atomics, and writes out its custom sections.
  Out.NeedsOneModule = true;
  return Out;
}

bool xlto::emulatesWasm(ArrayRef<const char *> Words) {
  return any_of(CommandLine(Words).All, [](CommandLine::Option Each) {
    return Each.Name == "m" && Each.Value.starts_with("wasm");
  });
}

const Flavor xlto::WasmFlavor{"wasm-ld", parse, lld::wasm::link, measureWasm};
