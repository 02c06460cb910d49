// What the names of the C library mean, where they still mean that.

#ifndef XLTO_ABI_LIBC_H
#define XLTO_ABI_LIBC_H

#include "llvm/IR/InstrTypes.h"

namespace xlto {

/// For a declaration that `--wrap`, a script or the program's own native code
/// gives another body. LLVM no longer takes it for the library's either.
void forgetMeaningOf(llvm::Function &Declared);

bool isRebound(const llvm::Function &F);

/// The name of the function that is called, if that is surely a library's.
llvm::StringRef libraryCalleeOf(const llvm::CallBase &Call);

/// Whether the function can make code or constants writable.
bool changesProtection(llvm::StringRef Name);
/// Whether this call may do so, for memory that the program did not allocate.
bool mayUnprotectProgram(const llvm::CallBase &Call);
/// Whether it may map memory in which code can run.
bool mayMapCode(const llvm::CallBase &Call);

/// Whether it may give a signal a handler.
bool mayInstallSignalHandler(const llvm::CallBase &Call);

/// In WebAssembly, its name says which parameters it has.
inline bool isMain(llvm::StringRef Name) {
  return llvm::is_contained({"main", "__main_argc_argv", "__main_void"}, Name);
}

} // namespace xlto

#endif
