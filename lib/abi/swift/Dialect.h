// Swift writes its bitcode with a fork of LLVM. This is where the two differ.

#ifndef XLTO_ABI_SWIFT_DIALECT_H
#define XLTO_ABI_SWIFT_DIALECT_H

#include "object/Object.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace xlto::swift {

bool containsSwift(const llvm::Module &M);
bool containsSwift(const native::Object &O);

/// The runtime's C++ defines Swift symbols too.
bool isMadeBySwiftc(const native::Object &O);

/// Whether swiftc made the object with `-Onone`.
bool isUnoptimized(const native::Object &O);

/// The version that this libswiftCore has, if xlto does not know it.
std::string unknownVersionOf(llvm::MemoryBufferRef Core);
llvm::Error refuseVersion(const llvm::Twine &Version);
llvm::Error refuseTarget(const llvm::Twine &Target);

/// Says why the Swift in `M` may have an ABI that xlto does not know.
llvm::Error checkKnownAbi(const llvm::Module &M);

/// Whether `checkConventions` could refuse the module. This is far quicker.
bool mayHaveForeignConvention(const llvm::BitcodeModule &Bitcode);

/// Refuses functions that upstream LLVM reads wrongly, and cannot compile. `M`
/// should be lazy, as LLVM aborts once it has read all of such a module.
llvm::Error checkConventions(const llvm::Module &M);

} // namespace xlto::swift

#endif
