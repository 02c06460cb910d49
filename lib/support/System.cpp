// LLVM's own temporary files are of no use here: it replaces each % in their
// paths, and CI systems name folders `feature%2Fname`.

#include "support/System.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace xlto;

Expected<TemporaryFolder> TemporaryFolder::create(bool IsForLld) {
  SmallString<128> Parent;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Parent);
  if (IsForLld && Parent.str().contains('%'))
    Parent = P_tmpdir;
  std::string Path = (Parent + "/xlto-XXXXXX").str();
  if (!mkdtemp(Path.data()))
    return createStringError("cannot write in the temporary folder " + Parent +
                             " (TMPDIR): " + errnoAsErrorCode().message());
  return TemporaryFolder(Path);
}

TemporaryFolder::~TemporaryFolder() {
  if (!Path.empty())
    std::ignore = sys::fs::remove_directories(Path);
}

std::string TemporaryFolder::file(StringRef Name) const {
  std::string File = (Path + "/" + Name).str();
  sys::RemoveFileOnSignal(File);
  return File;
}

Expected<std::string> xlto::outputOf(StringRef Program,
                                     ArrayRef<StringRef> Arguments,
                                     StringRef Input) {
  ErrorOr<std::string> Path = sys::findProgramByName(Program);
  if (!Path)
    return createStringError(Program + " is not on PATH");
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  std::string In = Folder->file("in");
  std::string Out = Folder->file("out");
  if (Error Failure = writeFile(In, [&](raw_ostream &OS) { OS << Input; }))
    return Failure;

  SmallVector<StringRef> CommandLine{*Path};
  append_range(CommandLine, Arguments);
  if (sys::ExecuteAndWait(*Path, CommandLine, std::nullopt,
                          {In, Out, StringRef()}))
    return createStringError(Program + " failed");
  auto Output = MemoryBuffer::getFile(Out);
  if (!Output)
    return createFileError(Out, Output.getError());
  return (*Output)->getBuffer().str();
}

Expected<std::string> xlto::readText(StringRef Path) {
  auto File = MemoryBuffer::getFileOrSTDIN(Path);
  if (!File)
    return createFileError(Path, File.getError());
  StringRef Bytes = (*File)->getBuffer();
  for (StringRef Mark : {"\x1F\x8B", "\x28\xB5\x2F\xFD",
                         "\xFD"
                         "7zXZ",
                         "PK\3\4"})
    if (Bytes.starts_with(Mark))
      return createStringError(Path + " is compressed; unpack it first");
  // Windows PowerShell's `>` writes this.
  if (std::string Text;
      hasUTF16ByteOrderMark({Bytes.data(), Bytes.size()}) &&
      convertUTF16ToUTF8String({Bytes.data(), Bytes.size()}, Text) &&
      !StringRef(Text).contains('\0'))
    return Text;
  if (Bytes.contains('\0'))
    return createStringError(Path + " is not text in the encoding UTF-8");
  Bytes.consume_front("\xEF\xBB\xBF");
  return Bytes.str();
}

static std::error_code writeAndClose(raw_fd_ostream &OS,
                                     function_ref<void(raw_ostream &)> Write) {
  Write(OS);
  OS.close();
  std::error_code Failure = OS.error();
  OS.clear_error();
  return Failure;
}

Error xlto::writeFile(StringRef Path, function_ref<void(raw_ostream &)> Write,
                      unsigned Mode) {
  if (Path == "-") {
    Write(outs());
    outs().flush();
    std::error_code Failure = outs().error();
    outs().clear_error();
    return Failure ? createFileError(Path, Failure) : Error::success();
  }
  // A device or a pipe must not be replaced.
  bool IsSpecial = false;
  std::ignore = sys::fs::is_other(Path, IsSpecial);
  std::string Draft = Path.str();
  if (!IsSpecial) {
    Draft += ".tmp" + utohexstr(sys::Process::GetRandomNumber());
    sys::RemoveFileOnSignal(Draft);
  }
  int File = -1;
  std::error_code Failure = sys::fs::openFileForWrite(
      Draft, File, IsSpecial ? sys::fs::CD_OpenExisting : sys::fs::CD_CreateNew,
      sys::fs::OF_None, Mode);
  if (!Failure) {
    raw_fd_ostream OS(File, /*shouldClose=*/true);
    Failure = writeAndClose(OS, Write);
    if (!IsSpecial && !Failure)
      Failure = sys::fs::rename(Draft, Path);
    if (!IsSpecial && Failure)
      std::ignore = sys::fs::remove(Draft);
  }
  sys::DontRemoveFileOnSignal(Draft);
  return Failure ? createFileError(Path, Failure) : Error::success();
}
