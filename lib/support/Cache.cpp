// An entry ends with a digest of its name and content, and appears by a rename.
// So a reader needs no lock and never trusts half a file. Writers take a lock
// only to save each other the work, and the system drops it if they are killed.

#include "support/Cache.h"
#include "support/System.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"
#include <unistd.h>

using namespace llvm;
using namespace xlto;

static constexpr size_t DigestSize = 32;

std::string xlto::digestOf(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return utohexstr(Hash.high64, /*LowerCase=*/true, DigestSize / 2) +
         utohexstr(Hash.low64, /*LowerCase=*/true, DigestSize / 2);
}

/// Entries become code in the user's programs, so nobody else may write them.
static bool makePrivateFolder(const Twine &Path) {
  sys::fs::file_status Status;
  return !sys::fs::create_directories(Path, /*IgnoreExisting=*/true,
                                      sys::fs::owner_all) &&
         !sys::fs::status(Path, Status) && sys::fs::is_directory(Status) &&
         Status.getUser() == geteuid() &&
         !(Status.permissions() & sys::fs::others_write);
}

static SmallVector<std::string, 2> cacheFolders() {
  SmallVector<std::string, 2> Folders;
  SmallString<128> Path;
  if (sys::path::cache_directory(Path))
    Folders.push_back((Path + "/xlto").str());
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Path);
  Folders.push_back((Path + "/xlto-cache-" + Twine(geteuid())).str());
  return Folders;
}

static std::string sealOf(StringRef Path, StringRef Content) {
  return digestOf(digestOf(Content) + sys::path::filename(Path).str());
}

std::unique_ptr<MemoryBuffer> xlto::readCacheEntry(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File || (*File)->getBufferSize() < DigestSize)
    return nullptr;
  StringRef Content = (*File)->getBuffer().drop_back(DigestSize);
  if (!(*File)->getBuffer().ends_with(sealOf(Path, Content)))
    return nullptr;
  return MemoryBuffer::getMemBufferCopy(Content, Path);
}

void xlto::writeCacheEntry(StringRef Path, StringRef Content) {
  // A full disk costs the next link time, and this one nothing.
  consumeError(writeFile(
      Path, [&](raw_ostream &OS) { OS << Content << sealOf(Path, Content); }));
}

Expected<std::unique_ptr<MemoryBuffer>>
xlto::uncached(function_ref<Error(raw_ostream &)> Make) {
  std::string Content;
  raw_string_ostream OS(Content);
  if (Error Failure = Make(OS))
    return Failure;
  return MemoryBuffer::getMemBufferCopy(Content);
}

Expected<std::unique_ptr<MemoryBuffer>>
xlto::cached(StringRef Key, function_ref<Error(raw_ostream &)> Make) {
  for (const std::string &Folder : cacheFolders()) {
    if (!makePrivateFolder(Folder))
      continue;
    std::string Path = (Folder + "/" + Key).str();
    if (auto Entry = readCacheEntry(Path))
      return Entry;
    int Lock = -1;
    if (sys::fs::openFileForWrite(Path + ".lock", Lock, sys::fs::CD_OpenAlways))
      continue;
    scope_exit Unlock([&] { close(Lock); });
    if (!sys::fs::lockFile(Lock))
      if (auto Entry = readCacheEntry(Path))
        return Entry;

    auto Made = uncached(Make);
    if (Made)
      writeCacheEntry(Path, (*Made)->getBuffer());
    return Made;
  }
  return uncached(Make);
}
