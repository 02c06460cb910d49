// What the toolchain of a link's libswiftCore can tell of its standard library.
// Each half is loaded on first use. If that fails the user is warned once, and
// that half is null.

#ifndef XLTO_ABI_SWIFT_MODEL_STANDARDLIBRARY_H
#define XLTO_ABI_SWIFT_MODEL_STANDARDLIBRARY_H

#include "abi/swift/model/Toolchain.h"
#include "image/LibraryImage.h"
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
  const LibraryImage *image() { return imageOf(Core); }

  /// Has the inlinable functions, still to be materialized, and the
  /// conformances. Whatever it defines is either exported by the image or free
  /// to be copied.
  llvm::Module *bodies() { return bodiesOf(Core); }

  /// The same for the concurrency library, if the program has async code. Its
  /// async functions are split, and may need what either image exports.
  const LibraryImage *concurrencyImage();
  llvm::Module *concurrencyBodies();

  /// Whether the bodies of `From` can count on the link to have this symbol.
  bool exports(const llvm::Module &From, llvm::StringRef Name);

  /// Gives the files that stand in for the toolchain where a link is replayed.
  void archive(
      llvm::function_ref<void(const llvm::Twine &Path, llvm::StringRef)> Add);

private:
  struct Part {
    /// The name of the module, and that of its library after `libswift`.
    llvm::StringRef Module, Library;
    /// Is added to the names of its files in an archive.
    llvm::StringRef Tag;
    bool HasTriedImage = false;
    bool HasTriedBodies = false;
    std::optional<LibraryImage> Image;
    std::unique_ptr<llvm::Module> Bodies;
  };

  const LibraryImage *imageOf(Part &Which);
  llvm::Module *bodiesOf(Part &Which);
  std::string archived(const Part &Which, llvm::StringRef What) const {
    return (CorePath + ".xlto-" + Which.Tag + What).str();
  }
  std::string imagePath(const Part &Which) const;
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  readBodies(const Part &Which) const;
  llvm::Error loadBodies(Part &Which);
  void giveUp(llvm::Error Cause);

  std::string CorePath;
  llvm::Module &Client;
  std::function<void(const llvm::Twine &)> Warn;
  Part Core{"Swift", "Core", ""};
  Part Concurrency{"_Concurrency", "_Concurrency", "concurrency-"};
};

/// Changes whenever the same toolchain would give other bitcode.
inline constexpr unsigned LibraryBodiesVersion = 5;

/// `Images` show the module's library, and those that it depends on.
llvm::Error emitLibraryBodies(llvm::StringRef Compiler,
                              const BinaryModule &From,
                              llvm::ArrayRef<const LibraryImage *> Images,
                              llvm::raw_ostream &Out);

} // namespace xlto::swift

#endif
