// lld says of each bitcode symbol whether the outside can see it, but not why.
// Every such symbol is a root, with three exceptions in which lld sees more
// than the program does:
//
//  - wasm-ld sees all that is marked as used, as Swift's public symbols are.
//  The
//    World finds the user's own marks in the module.
//  - swiftrt.o takes the bounds of Swift's reflection sections, so lld counts
//    every symbol in them as seen. The runtime never walks those sections.
//  - `-static-stdlib` adds `-export-dynamic`, so every public symbol is seen.
//
// An exception holds only if no other reason is found. So the search for other
// reasons errs towards finding one: any mention in a native file, a script or
// the command line counts, even in an archive member that is never linked.

#include "link/Survey.h"
#include "abi/Libc.h"
#include "abi/swift/Dialect.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "link/EmbeddedBitcode.h"
#include "link/Runtimes.h"
#include "link/ThinModules.h"
#include "object/Symbols.h"
#include "world/Trust.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

static StringRef fileNameOf(MemoryBufferRef File) {
  return sys::path::filename(File.getBufferIdentifier());
}

namespace {

class Survey {
public:
  Survey(const LinkOptions &Line, ArrayRef<MemoryBufferRef> Files)
      : Line(Line), Files(Files) {}

  World run(ArrayRef<BitcodeInput> Inputs) {
    Result.IsExecutable = !Line.IsShared && Line.MakesWholeProgram;
    Result.ForeignCode = Line.IsShared ? "the output is a shared library" : "";
    Result.StripsDebugInfo = Line.StripsDebugInfo;
    Result.Folds = Line.Folds;
    if (Line.SharesFunctionTable)
      note(Result.ForeignCode, "the host has the table of functions");
    if (Line.HasWritableConstants)
      note(Result.PatchedTables, "the command line makes constants writable");
    for (const BitcodeInput &Input : Inputs)
      collectSeen(Input);
    for (const BitcodeInput &Input : Inputs)
      if (isThin(*Input.File))
        readThinModule(*Input.File);
    for (StringRef Argument : Line.Values)
      readWords(Argument, {Cause::OnCommandLine}, /*HasGlobs=*/true);
    for (MemoryBufferRef File : Files) {
      auto Thinned =
          Line.TakesFatObjects ? withBitcodeFrom(FatSection, File) : nullptr;
      readFile(Thinned ? Thinned->getMemBufferRef() : File);
    }
    noteStarters();
    if (Line.IsShared) {
      note(Result.UnknownSwiftCode, "the output is a shared library");
      note(Result.WalksSections, "the output is a shared library");
    }

    bool ExportsByDefault = HasStaticCore && Line.ExportsAsSwiftcDoes;
    for (auto &[Name, Symbol] : Seen)
      decide(Name, Symbol, ExportsByDefault);
    return std::move(Result);
  }

private:
  struct SeenSymbol {
    StringRef IRName;
    StringRef Section;
    bool IsExported = false;
    Cause Why;
    /// Whether lld sees it only for being in `llvm.used`, if for nothing else.
    bool IsUsed = false;
  };

  void collectSeen(const BitcodeInput &Input) {
    for (auto [Symbol, Resolution] :
         zip(Input.File->symbols(), Input.Resolutions)) {
      if (Resolution.LinkerRedefined)
        noteRebound(Symbol.getName(), Symbol.getIRName(), "the linker");
      if (!Resolution.Prevailing) {
        Needed[Symbol.getName()] = Symbol.getIRName();
        MayLoadCode |=
            Symbol.isUndefined() &&
            swift::hasTrait(swift::Trait::LoadsCode, Symbol.getName());
        continue;
      }
      Defined[Symbol.getName()] = Symbol.getIRName();
      HidesSome |= !Symbol.isWeak() &&
                   Symbol.getVisibility() == GlobalValue::HiddenVisibility;
      if (Resolution.VisibleToRegularObj || Resolution.LinkerRedefined)
        Seen[Symbol.getName()] = {
            Symbol.getIRName(),
            Symbol.getSectionName(),
            Resolution.ExportDynamic || Line.ExportsAllSeen,
            {Resolution.LinkerRedefined ? Cause::Redefined : Cause::None},
            Line.SeesUsedSymbols && Symbol.isUsed()};
    }
  }

  void noteMention(StringRef Name, const Cause &Why) {
    if (auto *Symbol = Seen.find(Name);
        Symbol != Seen.end() && !Symbol->second.Why)
      Symbol->second.Why = Why;
  }

  /// The name does not mean what xlto's models take it to.
  void noteRebound(StringRef Name, StringRef IRName, const Twine &By) {
    Result.Rebound.insert(IRName);
    if (swift::isMangled(Name) || swift::isNamedLikeRuntime(Name))
      note(Result.PatchedSwift, By + " redefines " + Name);
  }

  void noteOwnSymbol(const GlobalSymbol &Symbol) {
    StringRef Name = Symbol.Name;
    if (swift::isMangled(Name) ||
        (!Symbol.IsDefined && swift::isNamedLikeRuntime(Name)))
      note(Result.UnknownSwiftCode,
           Symbol.Origin + " is Swift code outside the bitcode");
    if (Symbol.IsDefined) {
      if (swift::isListedInRuntime(Name))
        note(Result.PatchedSwift, Symbol.Origin + " redefines " + Name);
      return;
    }
    if (swift::mayDo(swift::Trait::FindsTypes, Name))
      Result.NativeLookups.emplace_back(Name, Symbol.Origin);
    if (changesProtection(Name))
      note(Result.PatchedTables, Symbol.Origin + " uses " + Name);
    Result.CallsMain |= isMain(Name);
  }

  /// A module that stays thin is as opaque as a native object.
  void readThinModule(const lto::InputFile &File) {
    StringRef Origin = sys::path::filename(File.getName());
    Result.ForeignCode = (Origin + " cannot be merged").str();
    for (const lto::InputFile::Symbol &Symbol : File.symbols()) {
      noteOwnSymbol({Symbol.getName(), !Symbol.isUndefined(), Origin});
      if (auto Own = Defined.find(Symbol.getName()); Own != Defined.end())
        Result.Visible.try_emplace(Own->second,
                                   Cause{Cause::UsedByFile, Origin.str()});
    }
  }

  void readFile(MemoryBufferRef File) {
    StringRef Name = fileNameOf(File);
    if (isScript(File)) {
      // Elsewhere a pattern matches sections, not symbols.

      return readWords(File.getBuffer(), {Cause::NamedIn, Name.str()},
                       Line.HasSymbolPatterns);
    }
    if (isSwiftCore(File)) {
      Result.SwiftCore = File.getBufferIdentifier();
      HasStaticCore = identify_magic(File.getBuffer()) == file_magic::archive;
    }
    Trust Trusted = trustOf(File);
    bool IsOwn = Trusted == Trust::None;
    bool HasSwift = false;
    // No symbol need lead to it: it may run at start-up, stand in for a
    // function of the runtime's, or be named by a script or by --wrap.
    if (IsOwn)
      note(Result.ForeignCode,
           Name + " is native code that xlto does not know");
    if (!IsOwn && MayLoadCode)
      noteRuntime(File, Result);
    if (IsOwn && spellsSwiftSection(File))
      note(Result.WalksSections, Name + " names one of Swift's sections");
    forEachSymbol(File, [&](const GlobalSymbol &Symbol) {
      if (Seen.contains(Symbol.Name))
        noteMention(Symbol.Name,
                    {useBy(File, IsOwn && !Symbol.Origin.contains(
                                              "(compiler_builtins-")),
                     Symbol.Origin.str()});
      if (IsOwn)
        noteOwnSymbol(Symbol);
      HasSwift =
          HasSwift || (Symbol.IsDefined && swift::isMangled(Symbol.Name));
      if (auto Use = Needed.find(Symbol.Name);
          Use != Needed.end() && Symbol.IsDefined)
        (IsOwn ? Result.Rebound : Result.Provided).insert(Use->second);
    });
    if (IsOwn && Line.SkipsIdleMembers)
      noteActiveMembers(File);
    if (Trusted == Trust::Swift && HasSwift)
      checkSwiftLibrary(File.getBufferIdentifier(), Result);
  }

  void noteActiveMembers(MemoryBufferRef File) {
    forEachMember(File, [&](MemoryBufferRef Bytes) {
      std::optional<Object> O = Object::read(Bytes.getBuffer());
      if (!O)
        return;
      if (any_of(O->sections(), [&](const Section &S) {
            return isLoaded(S) && isAlwaysKept(S, O->nameOf(S));
          }))
        Active.insert(DefinedByMember.size());
      for (const Symbol &S : O->symbols())
        if (S.isUndefined())
          MembersUsing[O->nameOf(S)].push_back(DefinedByMember.size());
      std::vector<std::string> &Names = DefinedByMember.emplace_back();
      for (const Symbol &S : O->symbols())
        if (S.isDefined() && S.getBinding() != ELF::STB_LOCAL)
          Names.push_back(O->nameOf(S).str());
    });
  }

  /// A member that uses an active one starts it.
  void noteStarters() {
    for (size_t At = 0; At < Active.size(); ++At)
      for (StringRef Name : DefinedByMember[Active[At]]) {
        Active.insert_range(MembersUsing.lookup(Name));
        if (auto Use = Needed.find(Name); Use != Needed.end())
          Result.StartsMember.insert(Use->second);
      }
  }

  void readWords(StringRef Text, const Cause &Why, bool HasGlobs) {
    forEachWord(Text, [&](StringRef Word) {
      noteMention(Word, Why);
      if (!HasGlobs || Word.find_first_of("*?[") == StringRef::npos)
        return;
      auto Pattern = expectedToOptional(GlobPattern::create(Word));
      for (auto &[Name, Symbol] : Seen)
        if (Symbol.IsExported && (!Pattern || Pattern->match(Name)))
          noteMention(Name, Why);
    });
  }

  void decide(StringRef Name, SeenSymbol &Symbol, bool ExportsByDefault) {
    bool IsSwiftExport = Symbol.IsExported && swift::isMangled(Name);
    if (!Symbol.Why) {
      if (Symbol.IsUsed)
        return;
      if (IsSwiftExport && ExportsByDefault) {
        Result.ExportedByDefault.insert(Symbol.IRName);
        return;
      }
      if (!Symbol.IsExported &&
          swift::classifySection(Symbol.Section) == swift::Section::Reflection)
        return;
      Symbol.Why = {Symbol.IsExported ? exportBy(Line) : Cause::NeededByLinker};
      if (Symbol.Why.Is == Cause::ExportedByLibrary && HidesSome)
        Symbol.Why = {Cause::Interface};
    }
    if (IsSwiftExport)
      Result.noteUnreadCalls("the program exports " + Name);
    Result.Visible[Symbol.IRName] =
        isMain(Name) ? Cause{Cause::Entry} : Symbol.Why;
  }

  const LinkOptions &Line;
  ArrayRef<MemoryBufferRef> Files;

  bool HasStaticCore = false;
  /// If the bitcode cannot, nothing asks what the runtimes would load.
  bool MayLoadCode = false;
  /// Whether the authors have chosen what to export.
  bool HidesSome = false;
  /// The IR name of each symbol that bitcode defines.
  DenseMap<StringRef, StringRef> Defined;
  /// The same for each that it only uses, or has a losing definition of.
  DenseMap<StringRef, StringRef> Needed;
  MapVector<StringRef, SeenSymbol> Seen;
  /// Of the program's own native objects, by number. An active one has
  /// constructors, which run only if it is used.
  std::vector<std::vector<std::string>> DefinedByMember;
  StringMap<SmallVector<size_t, 1>> MembersUsing;
  SetVector<size_t> Active;
  World Result;
};

} // namespace

bool xlto::hasSwiftSymbols(const BitcodeInput &Input) {
  return any_of(Input.File->symbols(),
                [](const lto::InputFile::Symbol &Symbol) {
                  return swift::isMangled(Symbol.getName());
                });
}

static Error checkSwiftInput(const lto::InputFile &File) {
  Expected<std::vector<BitcodeModule>> InFile =
      getBitcodeModuleList(File.getFileBuffer());
  if (!InFile)
    return InFile.takeError();
  if (!swift::mayHaveForeignConvention(InFile->front()))
    return Error::success();
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = InFile->front().getLazyModule(
      Context, /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/false);
  return M ? swift::checkConventions(**M) : M.takeError();
}

Error xlto::checkSwiftInputs(ArrayRef<BitcodeInput> Inputs) {
  std::vector<std::string> Problems(Inputs.size());
  parallelFor(0, Inputs.size(), [&](size_t At) {
    if (hasSwiftSymbols(Inputs[At]))
      Problems[At] = toString(checkSwiftInput(*Inputs[At].File));
  });
  for (auto [Input, Problem] : zip(Inputs, Problems))
    if (!Problem.empty())
      return createStringError(Input.File->getName() + ": " + Problem);
  return Error::success();
}

Cause::Kind xlto::useBy(MemoryBufferRef File, bool IsOwn) {
  if (!IsOwn)
    return Cause::UsedByRuntime;
  return identify_magic(File.getBuffer()) == file_magic::elf_shared_object
             ? Cause::UsedByLibrary
             : Cause::UsedByFile;
}

Cause::Kind xlto::exportBy(const LinkOptions &Line) {
  if (Line.HasSymbolPatterns)
    return Cause::Interface;
  if (Line.IsShared)
    return Cause::ExportedByLibrary;
  return Line.ExportsAsSwiftcDoes ? Cause::ExportedBySwiftc : Cause::Exported;
}

bool xlto::haveOneProducer(ArrayRef<BitcodeInput> Inputs) {
  return all_equal(map_to_vector(Inputs, [](const BitcodeInput &Input) {
    return expectedToOptional(
        getBitcodeProducerString(Input.File->getFileBuffer()));
  }));
}

World xlto::surveyLink(const LinkOptions &Line, ArrayRef<MemoryBufferRef> Files,
                       ArrayRef<BitcodeInput> Inputs) {
  return Survey(Line, Files).run(Inputs);
}
