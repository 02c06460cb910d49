// lld does not say which archive members it took, so they are found again, and
// erring towards more: a member counts if it defines a name that anything else
// might need. Only Swift objects and the Swift runtime are looked into. Every
// name that another file uses is a root.

#include "abi/swift/Dialect.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "link/Survey.h"
#include "object/Symbols.h"
#include "object/wasm/View.h"
#include "world/Trust.h"
#include "world/World.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

namespace {

class Gatherer {
public:
  Gatherer(const LinkOptions &Line, const Inputs &Rewritten)
      : Line(Line), Rewritten(Rewritten) {
    for (StringRef Word : Line.Values)
      addWords(Word, {Cause::OnCommandLine});
    addRoot("_start", {Cause::Entry});
  }

  bool addFile(MemoryBufferRef File) {
    StringRef Name = sys::path::filename(File.getBufferIdentifier());
    file_magic Kind = identify_magic(File.getBuffer());
    if (isScript(File)) {
      addWords(File.getBuffer(), {Cause::NamedIn, Name.str()});
      return !File.getBuffer().contains("KEEP");
    }
    Trust Trusted = trustOf(File);
    bool IsRuntime = Trusted == Trust::Swift;
    bool IsPatchable = Rewritten.isReplaced(File);
    bool IsOwn = Trusted == Trust::None;
    if (IsOwn)
      noteSpelledSection(File);
    if (Kind == file_magic::elf_shared_object || (!IsRuntime && !IsPatchable)) {
      bool HasHiddenSwift = false;
      forEachSymbol(File, [&](const GlobalSymbol &Symbol) {
        // Even a definition may give way to another.
        addRoot(Symbol.Name, {useBy(File, IsOwn), Symbol.Origin.str()});
        if (IsOwn)
          noteOwnSymbol(Symbol.Name, Symbol.IsDefined, Symbol.Origin);
        if (IsOwn)
          noteUnreadSymbol(Symbol.Name, Symbol.IsDefined, Symbol.Origin);
        HasHiddenSwift |=
            IsOwn && Symbol.IsDefined && swift::isMangled(Symbol.Name);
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
        IsReadable &= !is_contained(
            {file_magic::elf_relocatable, file_magic::wasm_object},
            identify_magic(Member.getBuffer()));
        return;
      }
      std::string Origin =
          IsArchive ? (Name + "(" +
                       sys::path::filename(Member.getBufferIdentifier()) + ")")
                          .str()
                    : Name.str();
      // A debugger may call or inspect any of it.
      bool IsRoot = !IsRuntime && swift::isUnoptimized(*O);
      bool CanPatch = IsPatchable && (!O->wasm() || O->wasm()->hasNull());
      addCandidate({Origin, std::move(*O), CanPatch, IsRuntime,
                    Line.Exports && !(IsArchive && Line.HidesArchives)
                        ? exportBy(Line)
                        : Cause::None,
                    IsRoot, Name},
                   /*IsLazy=*/IsArchive && !Line.TakesEveryMember);
    });
    return IsReadable;
  }

  bool addGenerated(StringRef Bytes) {
    noteSpelledSection({Bytes, "the bitcode"});
    std::optional<Object> O = Object::read(Bytes);
    if (O)
      addCandidate(
          {.Name = "the bitcode", .Elf = std::move(*O), .IsGenerated = true},
          /*IsLazy=*/false);
    return O.has_value();
  }

  /// The bitcode's own graph saw what each call is given.
  void forgetSymbolLookups() {
    erase_if(Lookups, [](const auto &Each) {
      return swift::mayDo(swift::Trait::FindsSymbols, Each.first);
    });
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
    for (const auto &[Name, Origin] : Lookups)
      if (!OwnNames.contains(Name))
        note(Result.LooksUpTypes, Twine(Origin) + " uses " + Name);
    for (auto [Candidate, IsTaken] : zip(Candidates, Taken))
      if (IsTaken)
        Result.Objects.push_back(std::move(Candidate));
    return std::move(Result);
  }

private:
  void addRoot(StringRef Name, const Cause &Why) {
    Result.Roots.try_emplace(Name, Why);
  }

  void addWords(StringRef Text, const Cause &Why) {
    forEachWord(Text, [&](StringRef Word) {
      addRoot(Word, Why);
      addRoot(("__wrap_" + Word).str(), Why);
    });
  }

  void noteOwnSymbol(StringRef Name, bool IsDefined, StringRef Origin) {
    if (IsDefined && swift::isNamedLikeRuntime(Name))
      OwnNames.insert(Name);
    else if (!IsDefined && swift::mayDo(swift::Trait::FindsTypes, Name))
      Lookups.emplace_back(Name, Origin);
  }

  /// Of code whose calls are not those that swiftc makes, or are not in view.
  void noteUnreadSymbol(StringRef Name, bool IsDefined, StringRef Origin) {
    if (swift::isMangled(Name) ||
        (!IsDefined && swift::isNamedLikeRuntime(Name)))
      note(Result.CallsAnySlot, Origin + " uses " + Name);
  }

  void noteSpelledSection(MemoryBufferRef File) {
    if (Result.LooksUpTypes.empty() && spellsSwiftSection(File))
      Result.LooksUpTypes = (sys::path::filename(File.getBufferIdentifier()) +
                             " names one of Swift's sections")
                                .str();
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
    bool IsRead =
        File.IsRuntime || File.IsGenerated || swift::containsSwift(File.Elf);
    for (const Symbol &S : File.Elf.symbols()) {
      if (!IsRead)
        noteUnreadSymbol(File.Elf.nameOf(S), !S.isUndefined(), File.Name);
      if (S.isUndefined())
        need(File.Elf.nameOf(S));
      if (!File.IsRuntime && S.getBinding() != ELF::STB_LOCAL)
        noteOwnSymbol(File.Elf.nameOf(S), !S.isUndefined(), File.Name);
    }
  }

  const LinkOptions &Line;
  const Inputs &Rewritten;

  std::deque<LinkedObject> Candidates;
  std::vector<bool> Taken;
  DenseMap<StringRef, SmallVector<unsigned, 1>> Definers;
  SmallVector<StringRef> Needed;
  /// What the program's own code uses to find types, and in which file.
  std::vector<std::pair<std::string, std::string>> Lookups;
  /// What it defines under a name like the runtime's, as swiftc's helpers are.
  StringSet<> OwnNames;
  Linked Result;
};

} // namespace

std::optional<Linked>
xlto::gatherNativeLink(const LinkOptions &Line, ArrayRef<MemoryBufferRef> Files,
                       const Inputs &Rewritten, ArrayRef<StringRef> Generated,
                       ArrayRef<std::string> BitcodeSymbols,
                       bool BitcodeLooksUpSymbols) {
  Gatherer All(Line, Rewritten);
  for (StringRef Name : BitcodeSymbols)
    All.need(Name);
  if (!all_of(Generated,
              [&](StringRef Bytes) { return All.addGenerated(Bytes); }))
    return std::nullopt;
  if (!BitcodeLooksUpSymbols)
    All.forgetSymbolLookups();
  if (!all_of(Files, [&](MemoryBufferRef File) { return All.addFile(File); }))
    return std::nullopt;
  return All.finish();
}
