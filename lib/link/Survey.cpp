// lld says of each bitcode symbol whether the outside can see it, but not why.
// Every such symbol is a root, with two exceptions in which lld sees more than
// the program does:
//
//  - swiftrt.o takes the bounds of Swift's reflection sections, so lld counts
//    every symbol in them as seen. The runtime never walks those sections.
//  - `-static-stdlib` adds `-export-dynamic`, so every public symbol is seen.
//
// An exception holds only if no other reason is found. So the search for other
// reasons errs towards finding one: any mention in a native file, a script or
// the command line counts, even in an archive member that is never linked.

#include "link/Survey.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "link/NativeFiles.h"
#include "link/ThinModules.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

static bool isOption(StringRef Argument, ArrayRef<StringRef> Names) {
  if (!Argument.consume_front("-"))
    return false;
  Argument.consume_front("-");
  Argument.consume_front("plugin-opt=");
  return is_contained(Names, Argument.split('=').first);
}

bool xlto::hasOption(ArrayRef<const char *> Arguments,
                     ArrayRef<StringRef> Names) {
  return any_of(Arguments,
                [&](StringRef Argument) { return isOption(Argument, Names); });
}

bool xlto::stripsDebugInfo(ArrayRef<const char *> Arguments) {
  return hasOption(Arguments, {"s", "S", "strip-all", "strip-debug"});
}

bool xlto::makesWholeProgram(ArrayRef<const char *> Arguments) {
  return !hasOption(Arguments,
                    {"r", "i", "relocatable", "thinlto-index-only",
                     "thinlto-emit-index-files", "thinlto-single-module"});
}

static StringRef fileNameOf(MemoryBufferRef File) {
  return sys::path::filename(File.getBufferIdentifier());
}

namespace {

class Survey {
public:
  Survey(ArrayRef<const char *> Arguments, ArrayRef<MemoryBufferRef> Files)
      : Arguments(Arguments), Files(Files),
        IsShared(hasOption(Arguments, {"shared", "Bshareable"})) {}

  World run(ArrayRef<BitcodeInput> Inputs) {
    Result.ForeignCode = IsShared ? "the output is a shared library" : "";
    Result.StripsDebugInfo = stripsDebugInfo(Arguments);
    for (const BitcodeInput &Input : Inputs)
      collectSeen(Input);
    for (const BitcodeInput &Input : Inputs)
      if (isThin(*Input.File))
        readThinModule(*Input.File);
    for (StringRef Argument : Arguments)
      readWords(Argument, "named on the command line", /*HasGlobs=*/true);
    for (MemoryBufferRef File : Files)
      readFile(File);
    if (IsShared) {
      noteSwiftCode("the output is a shared library");
      Result.NativeLookups.emplace_back("swift_enumerateAllMetadataSections",
                                        "a host of the shared library");
    }

    bool ExportsByDefault = exportsOnlyForStaticStdlib();
    for (auto &[Name, Symbol] : Seen)
      decide(Name, Symbol, ExportsByDefault);
    return std::move(Result);
  }

private:
  struct SeenSymbol {
    StringRef IRName;
    StringRef Section;
    bool IsExported = false;
    std::string Why;
  };

  void collectSeen(const BitcodeInput &Input) {
    for (auto [Symbol, Resolution] :
         zip(Input.File->symbols(), Input.Resolutions)) {
      if (!Resolution.Prevailing) {
        Needed[Symbol.getName()] = Symbol.getIRName();
        continue;
      }
      Defined[Symbol.getName()] = Symbol.getIRName();
      if (Resolution.VisibleToRegularObj || Resolution.LinkerRedefined)
        Seen[Symbol.getName()] = {
            Symbol.getIRName(), Symbol.getSectionName(),
            static_cast<bool>(Resolution.ExportDynamic),
            Resolution.LinkerRedefined ? "redefined by the linker" : ""};
    }
  }

  void noteMention(StringRef Name, const Twine &Why) {
    if (auto *Symbol = Seen.find(Name);
        Symbol != Seen.end() && Symbol->second.Why.empty())
      Symbol->second.Why = Why.str();
  }

  void noteSwiftCode(const Twine &Why) {
    if (Result.UnknownSwiftCode.empty())
      Result.UnknownSwiftCode = Why.str();
  }

  void noteOwnSymbol(const NativeSymbol &Symbol) {
    StringRef Name = Symbol.Name.split('@').first;
    if (swift::isMangled(Name) ||
        (!Symbol.IsDefined && Name.starts_with("swift_")))
      noteSwiftCode(Symbol.Origin + " is Swift code outside the bitcode");
    if (!Symbol.IsDefined && swift::powersOf(Name).FindsTypes)
      Result.NativeLookups.emplace_back(Name, Symbol.Origin);
  }

  /// Of several files that define a symbol, the least known one counts.
  void noteProvider(const NativeSymbol &Symbol, World::Provider Kind) {
    StringRef Name = Symbol.Name.split('@').first;
    Result.HasForeignFiles |= Kind == World::Provider::Foreign;
    if (Defined.contains(Name) ||
        (!Symbol.IsDefined && Name.starts_with("__start_") &&
         !Name.starts_with("__start_swift"))) {
      if (Kind == World::Provider::Foreign && Result.ForeignCode.empty())
        Result.ForeignCode = (Symbol.Origin + " has the symbol " + Name).str();
    } else if (auto Use = Needed.find(Name);
               Use != Needed.end() && Symbol.IsDefined) {
      World::Provider &Known = Result.Providers[Use->second];
      Known = std::max(Known, Kind);
    }
  }

  /// A module that stays thin is as opaque as a native object.
  void readThinModule(const lto::InputFile &File) {
    StringRef Origin = sys::path::filename(File.getName());
    Result.ForeignCode = (Origin + " cannot be merged").str();
    for (const lto::InputFile::Symbol &Symbol : File.symbols()) {
      noteOwnSymbol({Symbol.getName(), !Symbol.isUndefined(), Origin});
      if (auto Own = Defined.find(Symbol.getName()); Own != Defined.end())
        Result.Visible.try_emplace(Own->second, ("used by " + Origin).str());
    }
  }

  void readFile(MemoryBufferRef File) {
    StringRef Name = fileNameOf(File);
    if (identify_magic(File.getBuffer()) == file_magic::unknown) {
      // Elsewhere a pattern matches sections, not symbols.
      bool HasGlobs = hasOption(Arguments, {"dynamic-list", "version-script",
                                            "export-dynamic-symbol-list"});
      if (!File.getBuffer().contains('\0') && !isSystemRuntimeFile(Name))
        readWords(File.getBuffer(), "named in " + Name, HasGlobs);
      return;
    }
    if (Name.split('.').first == "libswiftCore")
      Result.SwiftCore = File.getBufferIdentifier();
    bool IsRuntime = isSystemRuntimeFile(Name) || swift::isRuntimeFile(Name);
    std::optional<World::Provider> Kind;
    forEachNativeSymbol(File, [&](const NativeSymbol &Symbol) {
      if (!Kind)
        Kind = IsRuntime ? World::Provider::Runtime : kindOfProvider(File);
      noteProvider(Symbol, *Kind);
      noteMention(Symbol.Name, "used by " + Symbol.Origin);
      if (!IsRuntime)
        noteOwnSymbol(Symbol);
    });
  }

  void readWords(StringRef Text, const Twine &Why, bool HasGlobs) {
    forEachWord(Text, [&](StringRef Word) {
      noteMention(Word, Why);
      // As in -u$sName.
      if (size_t Start = Word.find("$s"); Start != StringRef::npos)
        noteMention(Word.drop_front(Start), Why);
      if (!HasGlobs || Word.find_first_of("*?[") == StringRef::npos)
        return;
      auto Pattern = expectedToOptional(GlobPattern::create(Word));
      for (auto &[Name, Symbol] : Seen)
        if (Symbol.IsExported && (!Pattern || Pattern->match(Name)))
          noteMention(Name, Why);
    });
  }

  bool exportsOnlyForStaticStdlib() const {
    auto IsExport = [](StringRef Argument) {
      return isOption(Argument, {"export-dynamic", "E"});
    };
    if (IsShared || count_if(Arguments, IsExport) != 1)
      return false;
    ArrayRef<const char *> Rest = Arguments.drop_until(IsExport).drop_front();
    return Rest.size() >= 2 && StringRef(Rest[0]) == "--exclude-libs" &&
           StringRef(Rest[1]) == "ALL" &&
           any_of(Files, [](MemoryBufferRef File) {
             return fileNameOf(File) == "libswiftCore.a";
           });
  }

  void decide(StringRef Name, SeenSymbol &Symbol, bool ExportsByDefault) {
    bool IsSwiftExport = Symbol.IsExported && swift::isMangled(Name);
    if (Symbol.Why.empty()) {
      if (IsSwiftExport && ExportsByDefault) {
        Result.ExportedByDefault.insert(Symbol.IRName);
        return;
      }
      if (!Symbol.IsExported &&
          swift::classifySection(Symbol.Section) == swift::Section::Reflection)
        return;
      Symbol.Why = Symbol.IsExported ? "exported" : "the linker needs it";
    }
    if (IsSwiftExport)
      noteSwiftCode("the program exports " + Name);
    Result.Visible[Symbol.IRName] = Name == "main" ? "entry point" : Symbol.Why;
  }

  ArrayRef<const char *> Arguments;
  ArrayRef<MemoryBufferRef> Files;
  bool IsShared;
  /// The IR name of each symbol that bitcode defines.
  DenseMap<StringRef, StringRef> Defined;
  /// The same for each that it only uses, or has a losing definition of.
  DenseMap<StringRef, StringRef> Needed;
  MapVector<StringRef, SeenSymbol> Seen;
  World Result;
};

} // namespace

World xlto::surveyLink(ArrayRef<const char *> Arguments,
                       ArrayRef<MemoryBufferRef> Files,
                       ArrayRef<BitcodeInput> Inputs) {
  return Survey(Arguments, Files).run(Inputs);
}
