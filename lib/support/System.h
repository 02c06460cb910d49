// Subprocesses and files.

#ifndef XLTO_SUPPORT_SYSTEM_H
#define XLTO_SUPPORT_SYSTEM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <string>

namespace xlto {

/// Runs `Program`, a path or a name on PATH, and returns its standard output.
llvm::Expected<std::string> outputOf(llvm::StringRef Program,
                                     llvm::ArrayRef<llvm::StringRef> Arguments,
                                     llvm::StringRef Input = "");

/// A new folder that only the user can enter. It goes with this object.
class TemporaryFolder {
public:
  /// lld cannot write below a folder with `%` in its name.
  static llvm::Expected<TemporaryFolder> create(bool IsForLld = false);
  TemporaryFolder(TemporaryFolder &&Other) noexcept
      : Path(std::exchange(Other.Path, "")) {}
  ~TemporaryFolder();

  /// The path of a file in it, which also goes if the process is killed.
  std::string file(llvm::StringRef Name) const;

private:
  explicit TemporaryFolder(std::string Path) : Path(std::move(Path)) {}

  std::string Path;
};

/// Reads text that a user has saved, without any byte order mark. `-` is
/// standard input.
llvm::Expected<std::string> readText(llvm::StringRef Path);

/// `-` is standard output. If the disk is full, the file stays as it was.
llvm::Error writeFile(llvm::StringRef Path,
                      llvm::function_ref<void(llvm::raw_ostream &)> Write,
                      unsigned Mode = 0666);

} // namespace xlto

#endif
