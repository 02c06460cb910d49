// What the toolchain of a link's libswiftCore can tell of its standard library.
// Each part is loaded on first use. If that fails the user is warned once, and
// the part is null.

#ifndef XLTO_ABI_SWIFT_MODEL_STANDARDLIBRARY_H
#define XLTO_ABI_SWIFT_MODEL_STANDARDLIBRARY_H

#include "abi/swift/model/CoreImage.h"
#include "llvm/IR/Module.h"

namespace xlto::swift {

class StandardLibrary {
public:
  /// `CorePath` is the libswiftCore that lld resolved, shared or static. It is
  /// empty if there is none.
  StandardLibrary(llvm::StringRef CorePath, llvm::Module &Client,
                  std::function<void(const llvm::Twine &)> Warn)
      : CorePath(CorePath), Client(Client), Warn(std::move(Warn)) {}

  /// Has the descriptors of types and protocols.
  const CoreImage *image();

  /// Has the inlinable functions, still to be materialized, and the
  /// conformances. Whatever it defines is either exported by the image or free
  /// to be copied.
  llvm::Module *bodies();

  /// Gives the files that stand in for the toolchain where a link is replayed.
  void archive(
      llvm::function_ref<void(const llvm::Twine &Path, llvm::StringRef)> Add);

private:
  bool isStatic() const { return llvm::StringRef(CorePath).ends_with(".a"); }
  std::string archivedImage() const { return CorePath + ".xlto-image"; }
  std::string archivedBodies() const { return CorePath + ".xlto-bodies"; }
  std::string inToolchain(const llvm::Twine &Path) const;
  std::string imagePath() const;
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readBodies() const;
  llvm::Error loadBodies();
  void giveUp(llvm::Error Cause);

  std::string CorePath;
  llvm::Module &Client;
  std::function<void(const llvm::Twine &)> Warn;
  bool HasTriedImage = false;
  bool HasTriedBodies = false;
  std::optional<CoreImage> Image;
  std::unique_ptr<llvm::Module> Bodies;
};

} // namespace xlto::swift

#endif
