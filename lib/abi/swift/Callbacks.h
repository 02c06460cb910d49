// Which of the program's own code a call into the runtime can run.

#ifndef XLTO_ABI_SWIFT_CALLBACKS_H
#define XLTO_ABI_SWIFT_CALLBACKS_H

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

/// Whether a program can use the symbol to have those functions call more.
bool installsHook(llvm::StringRef Symbol);

/// Whether the function reports a failed check and traps.
bool endsProgram(llvm::StringRef Symbol);

/// Whether the function neither lowers nor reads any reference count, and does
/// not synchronize with another thread.
bool leavesCountsAlone(llvm::StringRef Symbol);

/// The function that undoes this one, if it retains its argument.
llvm::StringRef releaseFor(llvm::StringRef Retain);

bool callsValueWitness(const llvm::CallBase &Call);
/// Whether `V` is loaded from the place in metadata for its value witnesses.
bool loadsValueWitnesses(const llvm::Value *V);

} // namespace xlto::swift

#endif
