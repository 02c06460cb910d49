#include "driver/LinkMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace xlto;

void LinkMap::askForMap(SmallVectorImpl<const char *> &Arguments) {
  // With a map file, these would no longer print.
  if (!MapPath.empty() || PrintsMap ||
      sys::fs::createTemporaryFile("xlto", "map", MapPath))
    return;
  sys::RemoveFileOnSignal(MapPath);
  MapOption = ("-Map=" + MapPath).str();
  Arguments.push_back(MapOption.c_str());
}

std::string LinkMap::map() const {
  if (!sys::fs::is_regular_file(MapPath))
    return "";
  auto File = MemoryBuffer::getFile(MapPath);
  return File ? (*File)->getBuffer().str() : "";
}

void LinkMap::removeMap() const {
  if (!MapOption.empty())
    std::ignore = sys::fs::remove(MapPath);
}
