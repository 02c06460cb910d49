// lld's map of the output, which says where each byte came from.

#ifndef XLTO_DRIVER_LINKMAP_H
#define XLTO_DRIVER_LINKMAP_H

#include "link/Flavor.h"
#include "llvm/ADT/SmallString.h"

namespace xlto {

class LinkMap {
public:
  explicit LinkMap(const LinkOptions &Line)
      : MapPath(Line.Map), PrintsMap(Line.PrintsMap) {}

  /// Has lld write a temporary map, unless the user wants one as well.
  void askForMap(llvm::SmallVectorImpl<const char *> &Arguments);
  /// Empty if the map went to standard output.
  std::string map() const;
  void removeMap() const;

private:
  llvm::SmallString<128> MapPath;
  bool PrintsMap;
  /// Empty unless the map is xlto's own.
  std::string MapOption;
};

} // namespace xlto

#endif
