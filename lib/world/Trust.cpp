// A file's name only suggests a model, and its contents must confirm it:
//
//   libutil.so  defines the version GLIBC_2.2.5  ->  glibc's
//   libutil.so  defines split(char const *)      ->  may do anything
//
// A library needs a mark: a symbol that only the real one has. A start file is
// too small for that, so each of its symbols must be one that start files have.
//
// Soundness: whatever is not confirmed may do anything. That includes the
// system's other libraries, since nearly every one calls pointers that it is
// given or finds, and some load code.

#include "world/Trust.h"
#include "abi/swift/Runtime.h"
#include "object/Symbols.h"
#include "object/wasm/View.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::object;
using namespace xlto;
using namespace xlto::native;

namespace {
struct Library {
  Trust Is;
  GlobPattern Name;
  GlobPattern Mark;
};

struct StartFile {
  Trust Is;
  GlobPattern Name, Defined, Used;
};
} // namespace

static GlobPattern glob(StringRef Pattern) {
  constexpr size_t MaxAlternatives = 128;
  return cantFail(GlobPattern::create(Pattern, MaxAlternatives));
}

static bool anySection(MemoryBufferRef File,
                       function_ref<bool(ELFSectionRef)> Fits) {
  bool Found = false;
  forEachMember(File, [&](MemoryBufferRef Member) {
    if (!Found && Member.getBuffer().starts_with(ELF::ElfMagic))
      if (auto Object =
              expectedToOptional(ObjectFile::createELFObjectFile(Member)))
        Found = any_of((*Object)->sections(), Fits);
  });
  return Found;
}

static bool anyWasm(MemoryBufferRef File,
                    function_ref<bool(const WasmObjectFile &)> Fits) {
  bool Found = false;
  forEachMember(File, [&](MemoryBufferRef Member) {
    if (!Found && identify_magic(Member.getBuffer()) == file_magic::wasm_object)
      if (auto Object = openWasm(Member.getBuffer()))
        Found = Fits(*Object);
  });
  return Found;
}

static bool runsOrPoints(const WasmObjectFile &File) {
  const WasmSection *Data = findSection(File, wasm::WASM_SEC_DATA);
  return File.isSharedObject() || !File.functions().empty() ||
         (Data && !Data->Relocations.empty());
}

/// Swift's runtime is also built by hand, and then gets any name. So all that
/// it defines must be the runtime's, but for the inline functions of C++.
static bool holdsOnlySwiftCore(MemoryBufferRef File) {
  if (identify_magic(File.getBuffer()) != file_magic::archive)
    return false;
  bool IsMarked = false, HasOthers = false;
  forEachSymbol(File, [&](const GlobalSymbol &Symbol) {
    if (!Symbol.IsDefined || Symbol.IsWeak || HasOthers)
      return;
    IsMarked |= Symbol.Name == swift::symbol::CoreMark;
    HasOthers = swift::isMangled(Symbol.Name)
                    ? !swift::isInToolchainModule(Symbol.Name)
                    : !swift::hasTrait(swift::Trait::MayBeInCore, Symbol.Name);
  });
  return IsMarked && !HasOthers;
}

static bool isInMemory(ELFSectionRef Section) {
  return Section.getFlags() & ELF::SHF_ALLOC;
}

static bool hasCodeOrAddresses(ELFSectionRef Section) {
  auto Relocated = expectedToOptional(Section.getRelocatedSection());
  if (!Relocated)
    return true;
  return *Relocated == Section.getObject()->section_end()
             ? Section.isText() && Section.getSize()
             : isInMemory(**Relocated);
}

static bool confirms(MemoryBufferRef File, const StartFile &Model) {
  // The program may find a function in a section, and give it an object.
  bool Fits =
      Model.Is == Trust::Swift || !anySection(File, [](ELFSectionRef Section) {
        return isInMemory(Section) && !expectedToOptional(Section.getName())
                                           .value_or("")
                                           .starts_with(".");
      });
  forEachSymbol(File, [&](const GlobalSymbol &Symbol) {
    Fits &= (Symbol.IsDefined ? Model.Defined : Model.Used).match(Symbol.Name);
  });
  return Fits;
}

static StringRef nameOf(MemoryBufferRef File) {
  return sys::path::filename(File.getBufferIdentifier());
}

Trust native::trustOf(MemoryBufferRef File) {
  static const Library Libraries[] = {
#define LIBRARY(Is, Name, Mark) {Trust::Is, glob(Name), glob(Mark)},
#define START_FILE(...)
#include "abi/Runtimes.def"
#undef LIBRARY
#undef START_FILE
  };
  static const StartFile StartFiles[] = {
#define LIBRARY(...)
#define START_FILE(Is, Name, Defined, Used)                                    \
  {Trust::Is, glob(Name), glob(Defined), glob(Used)},
#include "abi/Runtimes.def"
  };
  StringRef Name = nameOf(File);
  for (const Library &Each : Libraries) {
    bool IsMarked = false;
    if (Each.Name.match(Name))
      forEachSymbol(File, [&](const GlobalSymbol &Symbol) {
        IsMarked =
            IsMarked || (Symbol.IsDefined && Each.Mark.match(Symbol.Name));
      });
    if (IsMarked)
      return Each.Is;
  }
  if (identify_magic(File.getBuffer()) == file_magic::elf_shared_object)
    return Trust::None;
  bool IsWasm = anyWasm(File, runsOrPoints);
  if (!IsWasm && !anySection(File, hasCodeOrAddresses))
    return Trust::Inert;
  if (IsWasm && holdsOnlySwiftCore(File))
    return Trust::Swift;
  for (const StartFile &Each : StartFiles)
    if (Each.Name.match(Name) && confirms(File, Each))
      return Each.Is;
  return Trust::None;
}

bool native::isSwiftCore(MemoryBufferRef File) {
  return nameOf(File).starts_with(swift::library::Core)
             ? trustOf(File) == Trust::Swift
             : anyWasm(File, runsOrPoints) && holdsOnlySwiftCore(File);
}

bool native::spellsSwiftSection(MemoryBufferRef File) {
  return anySection(File, [](ELFSectionRef Section) {
    return isInMemory(Section) && expectedToOptional(Section.getContents())
                                      .value_or("")
                                      .contains(swift::SectionPrefix);
  });
}
