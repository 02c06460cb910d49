// lld does not say which archive members it took, so they are found again, and
// erring towards more: a member counts if it defines a name that anything else
// might need. Only Swift objects and the Swift runtime are looked into. Every
// name that another file uses is a root.

#include "link/NativeLink.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "link/NativeFiles.h"
#include "link/Survey.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

Collection xlto::planCollection(ArrayRef<const char *> Arguments) {
  // These keep everything, or show relocations that pruning would clear.
  if (hasOption(Arguments, {"r", "i", "relocatable", "shared", "Bshareable",
                            "no-gc-sections", "q", "emit-relocs"}))
    return {};
  bool IsAsked = hasOption(Arguments, {"gc-sections"});
  bool HasStaticRuntime = any_of(Arguments, [](StringRef Argument) {
    return Argument.contains("swift_static") ||
           Argument.ends_with("libswiftCore.a");
  });
  // A script may place sections that nothing refers to.
  if (!IsAsked && hasOption(Arguments, {"T", "script"}))
    return {};
  bool KeepsNamedSections = any_of(Arguments, [](StringRef Argument) {
    return Argument.ends_with("nostart-stop-gc");
  });
  // lld would keep every record, even one whose descriptor is cut.
  return {HasStaticRuntime || (IsAsked && !KeepsNamedSections),
          HasStaticRuntime && (!IsAsked || KeepsNamedSections)};
}

namespace {

class Gatherer {
public:
  Gatherer(ArrayRef<const char *> Arguments, const Inputs &Rewritten)
      : Rewritten(Rewritten),
        TakesEveryMember(
            hasOption(Arguments, {"whole-archive", "undefined-glob"})),
        Exports(hasOption(Arguments, {"E", "export-dynamic", "dynamic-list",
                                      "export-dynamic-symbol",
                                      "export-dynamic-symbol-list"})) {
    for (auto [Index, Argument] : enumerate(Arguments)) {
      addWords(Argument, "named on the command line");
      HidesArchives |= Index && StringRef(Argument) == "ALL" &&
                       StringRef(Arguments[Index - 1]) == "--exclude-libs";
    }
    addRoot("_start", "entry point");
  }

  bool addFile(MemoryBufferRef File) {
    StringRef Name = sys::path::filename(File.getBufferIdentifier());
    file_magic Kind = identify_magic(File.getBuffer());
    if (Kind == file_magic::unknown && !File.getBuffer().contains('\0')) {
      addWords(File.getBuffer(), "named in " + Name);
      return !File.getBuffer().contains("KEEP");
    }
    bool IsRuntime = swift::isRuntimeFile(Name);
    bool IsPatchable = Rewritten.isReplaced(File);
    bool IsOwn = !IsRuntime && !isSystemRuntimeFile(Name);
    if (Kind == file_magic::elf_shared_object || (!IsRuntime && !IsPatchable)) {
      bool HasHiddenSwift = false;
      forEachNativeSymbol(File, [&](const NativeSymbol &Symbol) {
        StringRef Plain = Symbol.Name.split('@').first;
        // Even a definition may give way to another.
        addRoot(Plain, "used by " + Symbol.Origin);
        if (IsOwn && !Symbol.IsDefined)
          noteLookup(Plain, Symbol.Origin);
        HasHiddenSwift |= IsOwn && Symbol.IsDefined && swift::isMangled(Plain);
      });
      // Its mangled names are out of sight.
      if (HasHiddenSwift && Result.LooksUpTypes.empty())
        Result.LooksUpTypes = (Name + " is Swift code that is not read").str();
      return true;
    }

    bool IsArchive = Kind == file_magic::archive;
    bool IsReadable = true;
    IsReadable &= forEachMember(File, [&](MemoryBufferRef Member) {
      std::optional<Object> O = Object::read(Member.getBuffer());
      if (!O) {
        IsReadable &=
            identify_magic(Member.getBuffer()) != file_magic::elf_relocatable;
        return;
      }
      std::string Origin =
          IsArchive ? (Name + "(" + Member.getBufferIdentifier() + ")").str()
                    : Name.str();
      addCandidate({Origin, std::move(*O), IsPatchable, IsRuntime,
                    Exports && !(IsArchive && HidesArchives)},
                   /*IsLazy=*/IsArchive && !TakesEveryMember);
    });
    return IsReadable;
  }

  bool addGenerated(StringRef Bytes) {
    std::optional<Object> O = Object::read(Bytes);
    if (O)
      addCandidate(
          {.Name = "the bitcode", .Elf = std::move(*O), .IsRoot = true},
          /*IsLazy=*/false);
    return O.has_value();
  }

  void need(StringRef Name) { Needed.push_back(Name); }

  Linked finish() {
    for (StringRef Name : Result.Roots.keys())
      need(Name);
    while (!Needed.empty()) {
      auto Entry = Definers.find(Needed.pop_back_val());
      if (Entry != Definers.end())
        for (unsigned Index : std::exchange(Entry->second, {}))
          take(Index);
    }
    for (auto [Candidate, IsTaken] : zip(Candidates, Taken))
      if (IsTaken)
        Result.Objects.push_back(std::move(Candidate));
    return std::move(Result);
  }

private:
  void addRoot(StringRef Name, const Twine &Why) {
    if (auto [Entry, IsNew] = Result.Roots.try_emplace(Name); IsNew)
      Entry->second = Why.str();
  }

  void addWords(StringRef Text, const Twine &Why) {
    forEachWord(Text, [&](StringRef Word) {
      addRoot(Word, Why);
      addRoot(("__wrap_" + Word).str(), Why);
      // As in -uname and -ename.
      addRoot(Word.drop_front(), Why);
    });
  }

  void noteLookup(StringRef Symbol, StringRef Origin) {
    if (Result.LooksUpTypes.empty() && swift::powersOf(Symbol).FindsTypes)
      Result.LooksUpTypes = (Origin + " uses " + Symbol).str();
  }

  void addCandidate(LinkedObject File, bool IsLazy) {
    unsigned Index = Candidates.size();
    const Object &O = Candidates.emplace_back(std::move(File)).Elf;
    Taken.push_back(false);
    if (!IsLazy)
      return take(Index);
    for (const Symbol &S : O.symbols())
      if (S.isDefined() && S.getBinding() != ELF::STB_LOCAL)
        Definers[O.nameOf(S)].push_back(Index);
  }

  void take(unsigned Index) {
    if (Taken[Index])
      return;
    Taken[Index] = true;
    const LinkedObject &File = Candidates[Index];
    for (const Symbol &S : File.Elf.symbols())
      if (S.isUndefined()) {
        need(File.Elf.nameOf(S));
        if (!File.IsRuntime)
          noteLookup(File.Elf.nameOf(S), File.Name);
      }
  }

  const Inputs &Rewritten;
  bool TakesEveryMember;
  bool Exports;
  bool HidesArchives = false;
  std::deque<LinkedObject> Candidates;
  std::vector<bool> Taken;
  DenseMap<StringRef, SmallVector<unsigned, 1>> Definers;
  SmallVector<StringRef> Needed;
  Linked Result;
};

} // namespace

std::optional<Linked>
xlto::gatherNativeLink(ArrayRef<const char *> Arguments,
                       ArrayRef<MemoryBufferRef> Files, const Inputs &Rewritten,
                       ArrayRef<StringRef> Generated,
                       ArrayRef<std::string> BitcodeSymbols) {
  Gatherer All(Arguments, Rewritten);
  for (StringRef Name : BitcodeSymbols)
    All.need(Name);
  if (!all_of(Generated,
              [&](StringRef Bytes) { return All.addGenerated(Bytes); }) ||
      !all_of(Files, [&](MemoryBufferRef File) { return All.addFile(File); }))
    return std::nullopt;
  return All.finish();
}
