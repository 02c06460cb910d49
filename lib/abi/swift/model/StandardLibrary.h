// What the toolchain of a link's libswiftCore can tell of its standard library.
// Each half is loaded on first use. If that fails the user is warned once, and
// that half is null.

#ifndef XLTO_ABI_SWIFT_MODEL_STANDARDLIBRARY_H
#define XLTO_ABI_SWIFT_MODEL_STANDARDLIBRARY_H

#include "image/SharedLibrary.h"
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
  const SharedLibrary *image();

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
  std::optional<SharedLibrary> Image;
  std::unique_ptr<llvm::Module> Bodies;
};

/// Changes whenever the same toolchain would give other bitcode.
inline constexpr unsigned LibraryBodiesVersion = 3;

/// `SwiftModule` is the binary module of the library that `Image` shows.
llvm::Error emitLibraryBodies(llvm::StringRef Compiler,
                              llvm::StringRef SwiftModule,
                              const SharedLibrary &Image,
                              llvm::raw_ostream &Out);

} // namespace xlto::swift

#endif
