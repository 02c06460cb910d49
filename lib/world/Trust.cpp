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
#include "abi/swift/Dialect.h"
#include "abi/swift/Symbols.h"
#include "object/Object.h"
#include "object/Symbols.h"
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

static bool isStartFile(MemoryBufferRef File) {
  static const GlobPattern Used = glob(
      "{main,abort,atexit,etext,_DYNAMIC,_GLOBAL_OFFSET_TABLE_,_ITM_*Table,"
      "__cxa_finalize,__*register_frame_info,__executable_start,__gmon_start__,"
      "__GI_mem*,__libc_start_main,__libc_csu_*,__monstartup,_mcleanup,_init,_"
      "fini,"
      "__EH_FRAME_LIST_END__,__TMC_END__,__dso_handle,__stack_chk_fail_local}");
  static const GlobPattern Defined =
      glob("{_start,_start_c,_init,_fini,_IO_stdin_used,__data_start,"
           "data_start,_fp_hw,_dl_relocate_static_pie,__dso_handle,__TMC_END__,"
           "__EH_FRAME_LIST_END__,__gmon_start__,__x86.get_pc_thunk.*}");
  // The program may find a function in a section, and give it an object.
  bool Fits = !anySection(File, [](ELFSectionRef Section) {
    return isInMemory(Section) &&
           !expectedToOptional(Section.getName()).value_or("").starts_with(".");
  });
  forEachSymbol(File, [&](const GlobalSymbol &Symbol) {
    Fits &= (Symbol.IsDefined ? Defined : Used).match(Symbol.Name);
  });
  return Fits;
}

/// It only hands the bounds of Swift's sections to the runtime.
static bool isSwiftStartFile(MemoryBufferRef File) {
  static const GlobPattern Known =
      glob("{__start_swift*,__stop_swift*,swift_addNewDSOImage,__ehdr_start,"
           "__dso_handle,_swift_backtrace_*,_GLOBAL_OFFSET_TABLE_}");
  bool Fits = true;
  forEachSymbol(File, [&](const GlobalSymbol &Symbol) {
    Fits &= Known.match(Symbol.Name);
  });
  return Fits;
}

static StringRef nameOf(MemoryBufferRef File) {
  return sys::path::filename(File.getBufferIdentifier());
}

Trust native::trustOf(MemoryBufferRef File) {
  static const Library Libraries[] = {
#define LIBRARY(Is, Name, Mark) {Trust::Is, glob(Name), glob(Mark)},
#include "abi/Runtimes.def"
#undef LIBRARY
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
  if (!anySection(File, hasCodeOrAddresses))
    return Trust::Inert;
  if (Name == "swiftrt.o" && isSwiftStartFile(File))
    return Trust::Swift;
  return Name.contains("crt") && Name.ends_with(".o") && isStartFile(File)
             ? Trust::System
             : Trust::None;
}

bool native::isSwiftCore(MemoryBufferRef File) {
  return nameOf(File).starts_with("libswiftCore.") &&
         trustOf(File) == Trust::Swift;
}

/// The standard library has a constant for each release up to its own, such as
/// `_SwiftStdlibVersion.v6_3_0`.
std::string native::unknownVersionOf(MemoryBufferRef Core) {
  bool IsAtLeastSix = false;
  std::string Unknown;
  forEachSymbol(Core, [&](const GlobalSymbol &Symbol) {
    IsAtLeastSix |= Symbol.Name == "swift_willThrowTypedImpl";
    StringRef Rest = Symbol.Name;
    unsigned Length = 0;
    unsigned Major = 0;
    unsigned Minor = 0;
    if (Rest.consume_front("$sSo19_SwiftStdlibVersionasE") &&
        !Rest.consumeInteger(10, Length) && Rest.consume_front("v") &&
        !Rest.consumeInteger(10, Major) && Rest.consume_front("_") &&
        !Rest.consumeInteger(10, Minor) && Major >= 6 &&
        !swift::isKnownVersion(Major, Minor))
      Unknown = std::max(Unknown, (Twine(Major) + "." + Twine(Minor)).str());
  });
  return IsAtLeastSix ? Unknown : "5";
}

bool native::spellsSwiftSection(MemoryBufferRef File) {
  return anySection(File, [](ELFSectionRef Section) {
    return isInMemory(Section) && expectedToOptional(Section.getContents())
                                      .value_or("")
                                      .contains(swift::SectionPrefix);
  });
}
