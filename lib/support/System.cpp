#include "support/System.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

Expected<std::string> xlto::outputOf(StringRef Program,
                                     ArrayRef<StringRef> Arguments,
                                     StringRef Input) {
  ErrorOr<std::string> Path = sys::findProgramByName(Program);
  if (!Path)
    return createStringError(Program + " is not on PATH");

  SmallString<128> In;
  SmallString<128> Out;
  std::error_code Failure = sys::fs::createTemporaryFile("xlto", "in", In);
  FileRemover RemoveIn(In);
  if (!Failure)
    Failure = sys::fs::createTemporaryFile("xlto", "out", Out);
  FileRemover RemoveOut(Out);
  if (!Failure)
    Failure = sys::writeFileWithEncoding(In, Input);
  if (Failure)
    return createStringError("cannot write a temporary file: " +
                             Failure.message());

  SmallVector<StringRef> CommandLine{*Path};
  append_range(CommandLine, Arguments);
  if (sys::ExecuteAndWait(*Path, CommandLine, std::nullopt,
                          {In.str(), Out.str(), StringRef()}))
    return createStringError(Program + " failed");
  auto Output = MemoryBuffer::getFile(Out);
  if (!Output)
    return createFileError(Out, Output.getError());
  return (*Output)->getBuffer().str();
}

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
