// Where the files are that go with a libswiftCore. In a cross build it lies in
// an SDK, with the modules but no compiler that runs here.

#ifndef XLTO_ABI_SWIFT_MODEL_TOOLCHAIN_H
#define XLTO_ABI_SWIFT_MODEL_TOOLCHAIN_H

#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

namespace xlto::swift {

struct BinaryModule {
  llvm::StringRef Name;
  std::string Path;
  /// What the compiler takes as `-target` and as `-resource-dir` if its own
  /// will not do.
  std::string Triple, Resources;
};

llvm::Expected<BinaryModule> findModule(llvm::StringRef CorePath,
                                        llvm::StringRef Name,
                                        const llvm::Triple &For);

/// The likeliest comes first. Only one of the same version reads the modules.
std::vector<std::string> findCompilers(llvm::StringRef CorePath);

/// The path of a file in the real folder of another.
std::string beside(llvm::StringRef Path, const llvm::Twine &Name);

} // namespace xlto::swift

#endif
