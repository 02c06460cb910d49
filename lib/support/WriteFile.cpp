#include "support/WriteFile.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

Error xlto::writeFile(StringRef Path, function_ref<void(raw_ostream &)> Write) {
  // By itself, this would put half a file in place and then abort.
  return writeToOutput(Path, [&](raw_ostream &OS) -> Error {
    Write(OS);
    OS.flush();
    // For any other path, the stream is a file's.
    if (Path == "/dev/null")
      return Error::success();
    auto &File = static_cast<raw_fd_ostream &>(OS);
    if (!File.has_error())
      return Error::success();
    Error Failure = createFileError(Path, File.error());
    File.clear_error();
    return Failure;
  });
}
