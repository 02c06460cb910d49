#include "native/Inputs.h"
#include "abi/swift/Runtime.h"
#include "native/Rewriter.h"
#include "support/Cache.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"
#include <deque>

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

using Rewrite = function_ref<std::optional<std::string>(StringRef Bytes)>;

static Error writeRewritten(MemoryBufferRef File, Rewrite Change,
                            raw_ostream &OS) {
  std::deque<std::string> Storage;
  std::vector<NewArchiveMember> Members;
  forEachMember(File, [&](MemoryBufferRef Member) {
    std::optional<std::string> New = Change(Member.getBuffer());
    // The members of a thin archive last only as long as this visit.
    Members.emplace_back(MemoryBufferRef(
        Storage.emplace_back(New ? std::move(*New) : Member.getBuffer().str()),
        Storage.emplace_back(
            sys::path::filename(Member.getBufferIdentifier()))));
  });
  if (identify_magic(File.getBuffer()) != file_magic::archive) {
    OS << Members.front().Buf->getBuffer();
    return Error::success();
  }
  // lld reads the members' own symbol tables.
  return writeArchiveToStream(OS, Members, SymtabWritingMode::NoSymtab,
                              object::Archive::K_GNU, /*Deterministic=*/true,
                              /*Thin=*/false);
}

std::unique_ptr<MemoryBuffer> Inputs::rewrite(MemoryBufferRef File) {
  StringRef Name = sys::path::filename(File.getBufferIdentifier());
  bool IsRuntime = swift::isRuntimeFile(Name) && Name.ends_with(".a");
  bool IsSwift = IsRuntime;
  bool HasNamedSections = false;
  bool IsReadable = forEachMember(File, [&](MemoryBufferRef Member) {
    if (IsSwift)
      return;
    std::optional<Object> O = Object::read(Member.getBuffer());
    IsSwift = O && O->definesSwift();
    HasNamedSections |=
        RetainsNamedSections && retainNamedSections(Member.getBuffer());
  });
  if (!IsReadable || (!IsSwift && !HasNamedSections))
    return nullptr;

  TimeTraceScope Timer("xlto split a native file", Name);
  auto Make = [&](raw_ostream &OS) {
    return writeRewritten(
        File,
        [&](StringRef Bytes) {
          std::optional<Object> O = Object::read(Bytes);
          std::optional<std::string> New =
              O ? rewriteObject(*O, IsRuntime) : std::nullopt;
          std::optional<std::string> Retained =
              RetainsNamedSections || IsRuntime
                  ? retainNamedSections(New ? *New : Bytes)
                  : std::nullopt;
          return Retained ? Retained : New;
        },
        OS);
  };
  HasSwift |= IsSwift;
  // The user's own files change with every build.
  auto Made = IsRuntime ? cached(("split-" + Twine(RewriterVersion) + "-" +
                                  digestOf(File.getBuffer()))
                                     .str(),
                                 Make)
                        : uncached(Make);
  return expectedToOptional(std::move(Made)).value_or(nullptr);
}

std::unique_ptr<MemoryBuffer> Inputs::replace(MemoryBufferRef File) {
  auto [Entry, IsNew] = Replacements.try_emplace(File.getBufferIdentifier());
  if (IsNew)
    Entry->second = rewrite(File);
  if (!Entry->second)
    return nullptr;
  return MemoryBuffer::getMemBuffer(Entry->second->getBuffer(),
                                    File.getBufferIdentifier(),
                                    /*RequiresNullTerminator=*/false);
}

bool Inputs::isReplaced(MemoryBufferRef File) const {
  auto Entry = Replacements.find(File.getBufferIdentifier());
  return Entry != Replacements.end() && Entry->second &&
         Entry->second->getBufferStart() == File.getBufferStart();
}
