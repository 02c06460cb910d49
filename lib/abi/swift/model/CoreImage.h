// libswiftCore.so as data: its exports, and what its descriptors hold once it
// is loaded at address zero. None of its code is run.

#ifndef XLTO_ABI_SWIFT_MODEL_COREIMAGE_H
#define XLTO_ABI_SWIFT_MODEL_COREIMAGE_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include <optional>
#include <vector>

namespace xlto::swift {

class CoreImage {
public:
  static llvm::Expected<CoreImage> open(llvm::StringRef Path);

  llvm::StringRef file() const { return File->getBuffer(); }

  std::optional<uint64_t> exported(llvm::StringRef Name) const;
  /// The symbol of an exported descriptor or value witness table, if any.
  llvm::StringRef descriptorName(uint64_t At) const {
    return DescriptorNames.lookup(At);
  }

  /// The bytes from this address to the end of its segment.
  llvm::StringRef bytesAt(uint64_t At) const;
  /// Where a relocation makes this word point, if that is in the library.
  std::optional<uint64_t> pointerAt(uint64_t At) const;

private:
  llvm::Error read();

  std::unique_ptr<llvm::MemoryBuffer> File;
  std::vector<std::pair<uint64_t, llvm::StringRef>> Segments;
  llvm::DenseMap<llvm::StringRef, uint64_t> Exports;
  llvm::DenseMap<uint64_t, llvm::StringRef> DescriptorNames;
  llvm::DenseMap<uint64_t, uint64_t> Pointers;
};

} // namespace xlto::swift

#endif
