// Reads Swift's descriptors wherever they are: in the program's bitcode, in the
// standard library's bitcode, or in libswiftCore.so. Each descriptor has one
// address, so addresses serve as identities.

#ifndef XLTO_ABI_SWIFT_MODEL_READER_H
#define XLTO_ABI_SWIFT_MODEL_READER_H

#include "image/ConstantData.h"
#include "abi/swift/model/StandardLibrary.h"

namespace xlto::swift {

/// As in ConstantData.h, a read gives nothing if the bytes hold something else.
class Reader {
public:
  Reader(llvm::Module &M, StandardLibrary &Library);

  llvm::Module &program() const { return M; }
  StandardLibrary &library() const { return Library; }

  /// Follows a declaration to the standard library's definition, if any.
  Address define(Address At) const;
  /// The standard library's export of this name.
  Address symbol(const llvm::Twine &Name) const;
  /// The symbol of a descriptor. Empty if the library does not export it.
  llvm::StringRef nameOf(Address Descriptor) const;
  bool isInProgram(Address At) const {
    return At && At.Base->getParent() == &M;
  }

  /// Whether a list of this length can start here.
  bool hasRoom(Address First, uint64_t Count, uint64_t Stride) const;

  std::optional<uint64_t> integer(Address At, unsigned Bytes) const;
  std::optional<llvm::StringRef> string(Address At) const;
  Address pointer(Address At) const;
  Address relative(Address At) const;
  /// A relative pointer whose low bit says that it leads to a cell.
  Address indirectable(Address At) const;

private:
  bool isInImage(Address At) const { return At.Base == ImageStart.get(); }

  llvm::Module &M;
  StandardLibrary &Library;
  /// Stands for address zero of the image, and belongs to no module.
  std::unique_ptr<llvm::GlobalVariable> ImageStart;
};

} // namespace xlto::swift

#endif
