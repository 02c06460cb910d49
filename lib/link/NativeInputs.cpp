#include "link/NativeInputs.h"
#include "abi/swift/Dialect.h"
#include "link/IcuObject.h"
#include "support/Cache.h"
#include "world/Trust.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

std::pair<const char *, std::string> Inputs::filterIcu(MemoryBufferRef File) {
  std::pair<const char *, std::string> Found;
  if (Icu)
    forEachMember(File, [&](MemoryBufferRef Member) {
      std::optional<Object> O = Object::read(Member.getBuffer());
      if (!O || !holdsIcuPackage(*O))
        return;
      if (Error Failure = filterIcuPackage(*O, Icu).moveInto(Found.second))
        IcuFailure = toString(std::move(Failure));
      else
        Found.first = Member.getBufferStart();
    });
  HasFilteredIcu |= Found.first != nullptr;
  return Found;
}

std::unique_ptr<MemoryBuffer> Inputs::rewrite(MemoryBufferRef File) {
  StringRef Name = sys::path::filename(File.getBufferIdentifier());
  Trust Trusted = trustOf(File);
  bool IsRuntime = Trusted == Trust::Swift &&
                   identify_magic(File.getBuffer()) == file_magic::archive;
  auto Retain = [&](StringRef Bytes, bool IsSwift) {
    return retainSections(Bytes, IsSwift || Trusted == Trust::Swift ||
                                         Trusted == Trust::System
                                     ? Retained::Named
                                     : *Implied);
  };
  bool IsSwift = IsRuntime;
  bool HasRetained = false;
  bool IsReadable = forEachMember(File, [&](MemoryBufferRef Member) {
    if (IsSwift)
      return;
    std::optional<Object> O = Object::read(Member.getBuffer());
    IsSwift = O && swift::containsSwift(*O);
    HasRetained |= Implied && Retain(Member.getBuffer(), IsSwift);
  });
  if (!IsReadable || (!IsSwift && !HasRetained))
    return nullptr;

  TimeTraceScope Timer("xlto split a native file", Name);
  std::pair<const char *, std::string> Filtered;
  if (IsRuntime)
    Filtered = filterIcu(File);
  auto Make = [&](raw_ostream &OS) {
    return writeRewritten(
        File,
        [&](MemoryBufferRef Member) {
          StringRef Bytes = Member.getBufferStart() == Filtered.first
                                ? StringRef(Filtered.second)
                                : Member.getBuffer();
          std::optional<Object> O = Object::read(Bytes);
          std::optional<std::string> New =
              O && (IsRuntime || !swift::isUnoptimized(*O))
                  ? rewriteObject(*O, IsRuntime)
                  : std::nullopt;
          std::optional<std::string> Marked =
              Implied || IsRuntime
                  ? Retain(New ? *New : Bytes, O && swift::containsSwift(*O))
                  : std::nullopt;
          if (Marked)
            return std::move(*Marked);
          return New ? std::move(*New) : Bytes.str();
        },
        OS);
  };
  HasSwift |= IsSwift;
  // The user's own files change with every build, and so may a choice.
  auto Made = IsRuntime && !Filtered.first
                  ? cached(("split-" + Twine(RewriterVersion) + "-" +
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
