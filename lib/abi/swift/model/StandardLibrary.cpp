#include "abi/swift/model/StandardLibrary.h"
#include "abi/swift/Symbols.h"
#include "support/Cache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

void StandardLibrary::giveUp(Error Cause) {
  Warn("generics of the Swift standard library stay unspecialized: " +
       toString(std::move(Cause)));
}

std::string StandardLibrary::imagePath(const Part &Which) const {
  if (&Which == &Core)
    return CorePath;
  return sys::fs::exists(archived(Which, "image"))
             ? archived(Which, "image")
             : beside(CorePath, "libswift" + Which.Library +
                                    sys::path::extension(CorePath));
}

const LibraryImage *StandardLibrary::imageOf(Part &Which) {
  if (!std::exchange(Which.HasTriedImage, true) && !CorePath.empty())
    if (Error Failure =
            LibraryImage::open(imagePath(Which)).moveInto(Which.Image))
      giveUp(std::move(Failure));
  return Which.Image ? &*Which.Image : nullptr;
}

Module *StandardLibrary::bodiesOf(Part &Which) {
  if (!std::exchange(Which.HasTriedBodies, true) && imageOf(Which))
    if (Error Failure = loadBodies(Which))
      giveUp(std::move(Failure));
  return Which.Bodies.get();
}

const LibraryImage *StandardLibrary::concurrencyImage() {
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
    if (Each != &Core)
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
  return cached(Key, [&](raw_ostream &OS) -> Error {
    auto Binary = findModule(CorePath, Which.Module, Client.getTargetTriple());
    if (!Binary)
      return Binary.takeError();
    std::vector<std::string> Problems;
    for (const std::string &Compiler : findCompilers(CorePath)) {
      Error Failure = unlessFailedLately(Key + identityOf(Compiler), [&] {
        return emitLibraryBodies(Compiler, *Binary,
                                 {&*Which.Image, &*Core.Image}, OS);
      });
      if (!Failure)
        return Failure;
      Problems.push_back(toString(std::move(Failure)));
    }
    return createStringError(Problems.empty() ? "swiftc is not on PATH"
                                              : join(Problems, "; "));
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
