// Which of the program's own code a call into the runtime can run.

#ifndef XLTO_ABI_SWIFT_CALLBACKS_H
#define XLTO_ABI_SWIFT_CALLBACKS_H

#include "abi/swift/Symbols.h"
#include "llvm/IR/InstrTypes.h"

namespace xlto::swift {

enum class CallsBack : uint8_t {
  /// At most the functions that set up metadata, which have no user code.
  None,
  /// Value witnesses, and the deinits of what it releases.
  Deinits,
  /// Also closures, and witnesses of the libraries' protocols.
  Any,
};

/// For a function of libswiftCore or libc.
CallsBack callbacksOf(llvm::StringRef Symbol);

/// The function that undoes this one, if it retains its argument.
llvm::StringRef releaseFor(llvm::StringRef Retain);

bool callsValueWitness(const llvm::CallBase &Call);
/// Whether `V` is loaded from the place in metadata for its value witnesses.
bool loadsValueWitnesses(const llvm::Value *V);

} // namespace xlto::swift

#endif
