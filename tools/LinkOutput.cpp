#include "tools/LinkOutput.h"
#include "link/Survey.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace xlto;

LinkOutput::LinkOutput(ArrayRef<const char *> Arguments) {
  for (size_t At = 0; At < Arguments.size(); ++At) {
    StringRef Word = Arguments[At];
    bool HasNext = At + 1 < Arguments.size();
    if ((Word == "-o" || Word == "--output") && HasNext)
      Path = Arguments[++At];
    else if ((Word == "-Map" || Word == "--Map") && HasNext)
      MapPath = Arguments[++At];
    else if (Word.consume_front("-Map=") || Word.consume_front("--Map="))
      MapPath = Word;
    else if (Word.consume_front("--output=") ||
             (!hasOption(Arguments[At], {"orphan-handling"}) &&
              Word.consume_front("-o")))
      Path = Word;
  }
}

void LinkOutput::askForMap(SmallVectorImpl<const char *> &Arguments) {
  // With a map file, these would no longer print.
  if (!MapPath.empty() || hasOption(Arguments, {"M", "print-map", "cref"}) ||
      sys::fs::createTemporaryFile("xlto", "map", MapPath))
    return;
  sys::RemoveFileOnSignal(MapPath);
  MapOption = ("-Map=" + MapPath).str();
  Arguments.push_back(MapOption.c_str());
}

std::string LinkOutput::map() const {
  if (!sys::fs::is_regular_file(MapPath))
    return "";
  auto File = MemoryBuffer::getFile(MapPath);
  return File ? (*File)->getBuffer().str() : "";
}

void LinkOutput::removeMap() const {
  if (!MapOption.empty())
    std::ignore = sys::fs::remove(MapPath);
}
