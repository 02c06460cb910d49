// A path may hold any byte, so text is written in hexadecimal.

#include "driver/RunLog.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace xlto;

void RunEvent::appendTo(StringRef LogPath) const {
  std::error_code Failure;
  raw_fd_ostream Log(LogPath, Failure, sys::fs::CD_OpenExisting,
                     sys::fs::FA_Write, sys::fs::OF_Append);
  if (Failure)
    return;
  // One write, as links run side by side.
  Log.SetUnbuffered();
  Log << formatv("{0} {1} {2} {3} {4}\n", unsigned{Is}, toHex(Program),
                 toHex(Text), Size, SizeWithLld)
             .str();
}

std::optional<RunEvent> RunEvent::parse(StringRef Line) {
  SmallVector<StringRef> Fields(split(Line, ' '));
  RunEvent Event;
  unsigned Is = 0;
  if (Fields.size() != 5 || Fields[0].getAsInteger(10, Is) ||
      !tryGetFromHex(Fields[1], Event.Program) ||
      !tryGetFromHex(Fields[2], Event.Text) ||
      Fields[3].getAsInteger(10, Event.Size) ||
      Fields[4].getAsInteger(10, Event.SizeWithLld))
    return std::nullopt;
  Event.Is = static_cast<Kind>(Is);
  return Event;
}
