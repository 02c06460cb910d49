// An entry ends with a digest of its name and content, and appears by a rename.
// So a reader needs no lock and never trusts half a file. Writers take a lock
// only to save each other the work, and the system drops it if they are killed.

#include "support/Cache.h"
#include "support/System.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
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

std::string xlto::identityOf(StringRef Path) {
  sys::fs::file_status Status;
  std::ignore = sys::fs::status(Path, Status);
  return digestOf(
      (Twine(Status.getSize()) + " " +
       Twine(Status.getLastModificationTime().time_since_epoch().count()))
          .str());
}

static bool isWritableByOthers(const sys::fs::file_status &Status) {
  return Status.permissions() & (sys::fs::group_write | sys::fs::others_write);
}

/// Entries become code in the user's programs, so nobody else may write them.
static bool isOnlyOurs(const Twine &Path) {
  sys::fs::file_status Status;
  return !sys::fs::status(Path, Status, /*follow=*/false) &&
         Status.getUser() == geteuid() && !isWritableByOthers(Status);
}

/// Whether no other user can put something else in the place of `Path`, which
/// has no symbolic link in it.
static bool staysInPlace(StringRef Path) {
  sys::fs::file_status Status;
  for (StringRef Above = sys::path::parent_path(Path); !Above.empty();
       Above = sys::path::parent_path(Above))
    if (sys::fs::status(Above, Status) ||
        !is_contained({0U, geteuid()}, Status.getUser()) ||
        (isWritableByOthers(Status) &&
         !(Status.permissions() & sys::fs::sticky_bit)))
      return false;
  return true;
}

/// Returns its real path, or nothing.
static std::optional<std::string> makePrivateFolder(const Twine &Path,
                                                    bool MayBeLink) {
  SmallString<128> Real;
  if (sys::fs::create_directories(Path, /*IgnoreExisting=*/true,
                                  sys::fs::owner_all) ||
      (!MayBeLink && sys::fs::is_symlink_file(Path)) ||
      sys::fs::real_path(Path, Real) || !sys::fs::is_directory(Real) ||
      !isOnlyOurs(Real) || !staysInPlace(Real) ||
      sys::fs::access(Real, sys::fs::AccessMode::Write))
    return std::nullopt;
  return Real.str().str();
}

/// Under sudo the home folder may be another user's, who could not use what is
/// made there.
static bool liesInOwnFolder(StringRef Path) {
  sys::fs::file_status Status;
  while (!Path.empty() && sys::fs::status(Path, Status))
    Path = sys::path::parent_path(Path);
  return is_contained({0U, geteuid()}, Status.getUser());
}

std::optional<std::string> xlto::cacheFolder(StringRef Name) {
  std::optional<std::string> Above = cacheFolder();
  return Above ? makePrivateFolder(*Above + "/" + Name, /*MayBeLink=*/true)
               : std::nullopt;
}

std::optional<std::string> xlto::cacheFolder() {
  // By the XDG specification, an empty or relative path counts as none.
  SmallString<128> Base(sys::Process::GetEnv("XDG_CACHE_HOME").value_or(""));
  if (!sys::path::is_absolute(Base) && sys::path::home_directory(Base) &&
      !Base.empty())
    Base += "/.cache";
  if (sys::path::is_absolute(Base) && liesInOwnFolder(Base))
    if (auto Folder = makePrivateFolder(Base + "/xlto", /*MayBeLink=*/true))
      return Folder;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Base);
  return makePrivateFolder(Base + "/xlto-cache-" + Twine(geteuid()),
                           /*MayBeLink=*/false);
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
      Path, [&](raw_ostream &OS) { OS << Content << sealOf(Path, Content); },
      sys::fs::all_read | sys::fs::owner_write));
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
  std::optional<std::string> Folder = cacheFolder();
  if (!Folder)
    return uncached(Make);
  std::string Path = (*Folder + "/" + Key).str();
  auto Read = [&] { return isOnlyOurs(Path) ? readCacheEntry(Path) : nullptr; };
  if (auto Entry = Read())
    return Entry;
  int Lock = -1;
  if (sys::fs::openFileForWrite(Path + ".lock", Lock, sys::fs::CD_OpenAlways))
    return uncached(Make);
  scope_exit Unlock([&] { close(Lock); });
  if (!sys::fs::lockFile(Lock))
    if (auto Entry = Read())
      return Entry;

  auto Made = uncached(Make);
  if (Made)
    writeCacheEntry(Path, (*Made)->getBuffer());
  return Made;
}

/// The cause may pass, as a lack of memory does.
Error xlto::unlessFailedLately(StringRef Key, function_ref<Error()> Try) {
  std::optional<std::string> Folder = cacheFolder();
  if (!Folder)
    return Try();
  std::string Path = (*Folder + "/failed-" + digestOf(Key));
  sys::fs::file_status Status;
  if (!sys::fs::status(Path, Status) &&
      std::chrono::abs(std::chrono::system_clock::now() -
                       Status.getLastModificationTime()) <
          std::chrono::hours(1))
    if (auto Entry = readCacheEntry(Path))
      return createStringError(Entry->getBuffer());
  Error Failure = Try();
  if (!Failure)
    return Failure;
  std::string Message = toString(std::move(Failure));
  writeCacheEntry(Path, Message);
  return createStringError(Message);
}
