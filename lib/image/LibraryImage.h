// A shared library or an archive as data: its exports, and what it holds once
// it is loaded. None of its code is run.

#ifndef XLTO_IMAGE_LIBRARYIMAGE_H
#define XLTO_IMAGE_LIBRARYIMAGE_H

#include "image/Image.h"
#include "object/Object.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/MemoryBuffer.h"

namespace xlto {

class LibraryImage : public Image {
public:
  static llvm::Expected<LibraryImage> open(llvm::StringRef Path);

  llvm::StringRef file() const { return File->getBuffer(); }
  Address exported(llvm::StringRef Name) const {
    auto Entry = Exports.find(Name);
    return Entry == Exports.end() ? Address{} : at(Entry->second);
  }
  /// The symbol of the data that is exported or imported at this address, if
  /// any.
  llvm::StringRef nameAt(int64_t Offset) const {
    return DataNames.lookup(Offset);
  }

  /// Visits the start and the size of each section of that name.
  void forEachSection(llvm::StringRef Name,
                      llvm::function_ref<void(Address, uint64_t)> Visit) const;
  /// Visits a symbol of data once for each place where code takes its address.
  void forEachMention(llvm::function_ref<void(llvm::StringRef)> Visit) const;

  llvm::StringRef bytesAt(int64_t Offset) const override;
  Address pointerAt(int64_t Offset) const override {
    auto Entry = Pointers.find(Offset);
    return Entry == Pointers.end() ? Address{} : at(Entry->second);
  }
  Address relativePointerAt(int64_t Offset) const override;

private:
  friend class ArchiveLoader;
  struct Section {
    uint64_t Start;
    llvm::StringRef Bytes, Name;
    bool IsCode = false;
  };

  Address at(int64_t Offset) const { return {nullptr, Offset, this}; }
  llvm::Error readShared();
  llvm::Error readArchive();
  /// An address that has no bytes.
  int64_t import(llvm::StringRef Name);

  std::unique_ptr<llvm::MemoryBuffer> File;
  /// An archive's, which hold the names and bytes below.
  std::vector<native::Object> Members;
  /// In the order of their addresses.
  std::vector<Section> Sections;
  llvm::BumpPtrAllocator Relocated;
  llvm::DenseMap<llvm::StringRef, int64_t> Exports, Imports;
  llvm::DenseMap<uint64_t, llvm::StringRef> DataNames;
  llvm::DenseMap<uint64_t, int64_t> Pointers;
  /// What the relocations of an archive's code lead to.
  std::vector<int64_t> Mentioned;
};

} // namespace xlto

#endif
