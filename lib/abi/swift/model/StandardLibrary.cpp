#include "abi/swift/model/StandardLibrary.h"
#include "support/Cache.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

/// The library lies in lib/swift/linux or lib/swift_static/linux.
std::string StandardLibrary::inToolchain(const Twine &Path) const {
  SmallString<128> Root;
  if (sys::fs::real_path(CorePath, Root))
    Root = CorePath;
  sys::path::append(Root, "../../../..", Path);
  sys::path::remove_dots(Root, /*remove_dot_dot=*/true);
  return Root.str().str();
}

void StandardLibrary::giveUp(Error Cause) {
  Warn("generics of the Swift standard library stay unspecialized: " +
       toString(std::move(Cause)));
}

std::string StandardLibrary::imagePath() const {
  if (!isStatic())
    return CorePath;
  // The static library is built from the same source as the shared one.
  return sys::fs::exists(archivedImage())
             ? archivedImage()
             : inToolchain("lib/swift/linux/libswiftCore.so");
}

const SharedLibrary *StandardLibrary::image() {
  if (!std::exchange(HasTriedImage, true) && !CorePath.empty())
    if (Error Failure = SharedLibrary::open(imagePath()).moveInto(Image))
      giveUp(std::move(Failure));
  return Image ? &*Image : nullptr;
}

Module *StandardLibrary::bodies() {
  if (!std::exchange(HasTriedBodies, true) && image())
    if (Error Failure = loadBodies())
      giveUp(std::move(Failure));
  return Bodies.get();
}

void StandardLibrary::archive(
    function_ref<void(const Twine &, StringRef)> Add) {
  if (!image())
    return;
  if (isStatic())
    Add(archivedImage(), Image->file());
  if (auto Bitcode = expectedToOptional(readBodies()))
    Add(archivedBodies(), (*Bitcode)->getBuffer());
}

Expected<std::unique_ptr<MemoryBuffer>> StandardLibrary::readBodies() const {
  if (auto Archived = MemoryBuffer::getFile(archivedBodies()))
    return std::move(*Archived);
  std::string Key = ("swift-bodies-" + Twine(LibraryBodiesVersion) + "-" +
                     digestOf(Image->file()))
                        .str();
  return cached(Key, [&](raw_ostream &OS) {
    return emitLibraryBodies(inToolchain("bin/swiftc"),
                             inToolchain("lib/swift/linux/Swift.swiftmodule/" +
                                         Target::of(Client).SwiftName +
                                         ".swiftmodule"),
                             *Image, OS);
  });
}

Error StandardLibrary::loadBodies() {
  TimeTraceScope Timer("xlto load the standard library");
  auto Bitcode = readBodies();
  if (!Bitcode)
    return Bitcode.takeError();
  auto Loaded =
      getOwningLazyBitcodeModule(std::move(*Bitcode), Client.getContext());
  if (!Loaded)
    return Loaded.takeError();
  for (StringRef Flag : {"Swift Major Version", "Swift Minor Version"})
    if ((*Loaded)->getModuleFlag(Flag) != Client.getModuleFlag(Flag))
      return createStringError("the inputs come from another version of Swift "
                               "than " +
                               CorePath);
  Bodies = std::move(*Loaded);
  return Error::success();
}
