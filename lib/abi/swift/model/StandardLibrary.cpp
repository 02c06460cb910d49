#include "abi/swift/model/StandardLibrary.h"
#include "abi/swift/Symbols.h"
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

std::string StandardLibrary::imagePath(const Part &Which) const {
  if (!isStatic() && &Which == &Core)
    return CorePath;
  // The static library is built from the same source as the shared one.
  return sys::fs::exists(archived(Which, "image"))
             ? archived(Which, "image")
             : inToolchain("lib/swift/linux/libswift" + Which.Library + ".so");
}

const SharedLibrary *StandardLibrary::imageOf(Part &Which) {
  if (!std::exchange(Which.HasTriedImage, true) && !CorePath.empty())
    if (Error Failure =
            SharedLibrary::open(imagePath(Which)).moveInto(Which.Image))
      giveUp(std::move(Failure));
  return Which.Image ? &*Which.Image : nullptr;
}

Module *StandardLibrary::bodiesOf(Part &Which) {
  if (!std::exchange(Which.HasTriedBodies, true) && imageOf(Which))
    if (Error Failure = loadBodies(Which))
      giveUp(std::move(Failure));
  return Which.Bodies.get();
}

const SharedLibrary *StandardLibrary::concurrencyImage() {
  return Client.getFunction(symbol::TaskAllocate) && image()
             ? imageOf(Concurrency)
             : nullptr;
}

Module *StandardLibrary::concurrencyBodies() {
  return concurrencyImage() && bodies() ? bodiesOf(Concurrency) : nullptr;
}

bool StandardLibrary::exports(const Module &From, StringRef Name) {
  return image()->exported(Name) || (&From == Concurrency.Bodies.get() &&
                                     Concurrency.Image->exported(Name));
}

void StandardLibrary::archive(
    function_ref<void(const Twine &, StringRef)> Add) {
  for (Part *Each : {&Core, &Concurrency}) {
    if (!(Each == &Core ? image() : concurrencyImage()))
      return;
    if (isStatic() || Each != &Core)
      Add(archived(*Each, "image"), Each->Image->file());
    if (auto Bitcode = expectedToOptional(readBodies(*Each)))
      Add(archived(*Each, "bodies"), (*Bitcode)->getBuffer());
  }
}

Expected<std::unique_ptr<MemoryBuffer>>
StandardLibrary::readBodies(const Part &Which) const {
  if (auto Archived = MemoryBuffer::getFile(archived(Which, "bodies")))
    return std::move(*Archived);
  std::string Key =
      ("swift-" + Which.Tag + "bodies-" + Twine(LibraryBodiesVersion) + "-" +
       digestOf(Which.Image->file()))
          .str();
  return cached(Key, [&](raw_ostream &OS) {
    return emitLibraryBodies(
        inToolchain("bin/swiftc"), Which.Module,
        inToolchain("lib/swift/linux/" + Which.Module + ".swiftmodule/" +
                    Target::of(Client).SwiftName + ".swiftmodule"),
        {&*Which.Image, &*Core.Image}, OS);
  });
}

Error StandardLibrary::loadBodies(Part &Which) {
  TimeTraceScope Timer("xlto load the standard library");
  auto Bitcode = readBodies(Which);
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
  Which.Bodies = std::move(*Loaded);
  return Error::success();
}
