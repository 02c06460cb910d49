// LLVM's own cache trusts whatever it reads, and fails the link if it cannot
// write. This one checks each entry, and a failure costs only time. Entries are
// named so that lld prunes them by --thinlto-cache-policy.

#include "link/ObjectCache.h"
#include "lld/Common/ErrorHandler.h"
#include "support/Cache.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace xlto;

namespace {

class CollectingStream : public CachedFileStream {
public:
  explicit CollectingStream(std::function<Error(StringRef)> Take)
      : CachedFileStream(nullptr), Take(std::move(Take)) {
    OS = std::make_unique<raw_svector_ostream>(Bytes);
  }

  Error commit() override {
    return joinErrors(CachedFileStream::commit(), Take(Bytes));
  }

private:
  std::function<Error(StringRef)> Take;
  SmallString<0> Bytes;
};

} // namespace

std::unique_ptr<CachedFileStream>
xlto::collectObject(std::function<Error(StringRef)> Take) {
  return std::make_unique<CollectingStream>(std::move(Take));
}

Error xlto::addObject(const AddStreamFn &AddStream, unsigned Task,
                      StringRef Module, StringRef Bytes) {
  auto Stream = AddStream(Task, Module);
  if (!Stream)
    return Stream.takeError();
  *(*Stream)->OS << Bytes;
  return (*Stream)->commit();
}

/// What LLVM leaves out of its keys.
static std::string describe(const lto::Config &Settings) {
  const TargetOptions &Target = Settings.Options;
  std::string Text;
  raw_string_ostream OS(Text);
  OS << static_cast<int>(Target.BBSections) << Target.BBAddrMap
     << Target.UniqueBasicBlockSectionNames << Settings.RunCSIRInstr;
  if (Target.BBSectionsFuncListBuf)
    OS << Target.BBSectionsFuncListBuf->getBuffer();
  std::vector<std::string> Files = Settings.PassPlugins;
  Files.push_back(Settings.CSIRProfile);
  for (const std::string &Path : Files) {
    OS << Path;
    if (auto File = MemoryBuffer::getFile(Path))
      OS << digestOf((*File)->getBuffer());
  }
  return Text;
}

FileCache xlto::objectCache(StringRef Folder, const lto::Config &Settings,
                            StringRef Salt, AddStreamFn AddStream) {
  // A .dwo file is written beside its object, and is not kept with it.
  if (!Settings.DwoDir.empty())
    return {};
  std::string Shape = digestOf(describe(Settings) + Salt.str());
  auto Find = [Folder = Folder.str(), Shape, AddStream = std::move(AddStream)](
                  unsigned Task, StringRef Key,
                  const Twine &Module) -> Expected<AddStreamFn> {
    auto Pass = [=, Name = Module.str()](StringRef Bytes) {
      return addObject(AddStream, Task, Name, Bytes);
    };
    std::string Path =
        Folder + "/llvmcache-xlto-" + digestOf(Shape + Key.str());
    if (std::unique_ptr<MemoryBuffer> Entry = readCacheEntry(Path)) {
      if (Error Failure = Pass(Entry->getBuffer()))
        return Failure;
      return AddStreamFn();
    }
    return [=](unsigned, const Twine &) {
      return collectObject([=](StringRef Bytes) {
        // Code generation goes on after an error.
        if (!lld::errorCount() && !sys::fs::create_directories(Folder))
          writeCacheEntry(Path, Bytes);
        return Pass(Bytes);
      });
    };
  };
  return {Find, Folder.str()};
}
