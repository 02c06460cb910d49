// A shared library as data: its exports, and what it holds once it is loaded at
// address zero. None of its code is run.

#ifndef XLTO_IMAGE_SHAREDLIBRARY_H
#define XLTO_IMAGE_SHAREDLIBRARY_H

#include "image/Image.h"
#include "llvm/Support/MemoryBuffer.h"

namespace xlto {

class SharedLibrary : public Image {
public:
  static llvm::Expected<SharedLibrary> open(llvm::StringRef Path);

  llvm::StringRef file() const { return File->getBuffer(); }
  Address exported(llvm::StringRef Name) const {
    auto Entry = Exports.find(Name);
    return Entry == Exports.end() ? Address{} : at(Entry->second);
  }
  /// The symbol of the data that is exported at this address, if any.
  llvm::StringRef nameAt(int64_t Offset) const {
    return DataNames.lookup(Offset);
  }

  llvm::StringRef bytesAt(int64_t Offset) const override;
  Address pointerAt(int64_t Offset) const override {
    auto Entry = Pointers.find(Offset);
    return Entry == Pointers.end() ? Address{} : at(Entry->second);
  }
  Address relativePointerAt(int64_t Offset) const override;

private:
  Address at(int64_t Offset) const { return {nullptr, Offset, this}; }
  llvm::Error read();

  std::unique_ptr<llvm::MemoryBuffer> File;
  std::vector<std::pair<uint64_t, llvm::StringRef>> Segments;
  llvm::DenseMap<llvm::StringRef, int64_t> Exports;
  llvm::DenseMap<uint64_t, llvm::StringRef> DataNames;
  llvm::DenseMap<uint64_t, int64_t> Pointers;
};

} // namespace xlto

#endif
