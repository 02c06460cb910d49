#include "driver/LinkMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace xlto;

void LinkMap::askForMap(SmallVectorImpl<const char *> &Arguments) {
  // With a map file, these would no longer print.
  if (!MapPath.empty() || PrintsMap)
    return;
  auto Made = expectedToOptional(TemporaryFolder::create(/*IsForLld=*/true));
  if (!Made)
    return;
  MapPath = Folder.emplace(std::move(*Made)).file("map");
  MapOption = "-Map=" + MapPath;
  Arguments.push_back(MapOption.c_str());
}

std::string LinkMap::map() const {
  if (!sys::fs::is_regular_file(MapPath))
    return "";
  auto File = MemoryBuffer::getFile(MapPath);
  return File ? (*File)->getBuffer().str() : "";
}
