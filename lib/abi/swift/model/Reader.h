// Follows the program's declarations into the standard library: its bitcode, or
// libswiftCore.so. Each descriptor then has one address, which is its identity.

#ifndef XLTO_ABI_SWIFT_MODEL_READER_H
#define XLTO_ABI_SWIFT_MODEL_READER_H

#include "abi/swift/Descriptors.h"
#include "abi/swift/model/StandardLibrary.h"

namespace xlto::swift {

class Reader {
public:
  Reader(llvm::Module &M, StandardLibrary &Library)
      : M(M), T(Target::of(M)), Library(Library) {}

  llvm::Module &program() const { return M; }
  const Target &target() const { return T; }
  StandardLibrary &library() const { return Library; }

  /// Follows a declaration to the standard library's definition, if any.
  Address define(Address At) const;
  /// The standard library's export of this name. Of the concurrency library
  /// only protocols and their requirements are known.
  Address symbol(const llvm::Twine &Name) const;
  /// The symbol of a descriptor. Empty if the library does not export it.
  llvm::StringRef nameOf(Address Descriptor) const;
  bool isInProgram(Address At) const {
    return At.Base && At.Base->getParent() == &M;
  }

  /// The definitions of what the fields point to.
  Address pointer(Address At) const { return define(readPointer(At)); }
  Address relative(Address At) const { return define(readRelativePointer(At)); }
  Address indirectable(Address At) const {
    return define(readIndirectable(At));
  }

private:
  llvm::Module &M;
  Target T;
  StandardLibrary &Library;
};

} // namespace xlto::swift

#endif
