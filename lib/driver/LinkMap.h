// lld's map of the output, which says where each byte came from.

#ifndef XLTO_DRIVER_LINKMAP_H
#define XLTO_DRIVER_LINKMAP_H

#include "link/Flavor.h"
#include "support/System.h"

namespace xlto {

class LinkMap {
public:
  explicit LinkMap(const LinkOptions &Line)
      : MapPath(Line.Map), PrintsMap(Line.PrintsMap) {}

  /// Has lld write a temporary map, unless the user wants one as well.
  void askForMap(llvm::SmallVectorImpl<const char *> &Arguments);
  /// Empty if the map went to standard output.
  std::string map() const;
  void removeMap() { Folder.reset(); }

private:
  std::string MapPath;
  bool PrintsMap;
  /// Unset unless the map is xlto's own.
  std::optional<TemporaryFolder> Folder;
  std::string MapOption;
};

} // namespace xlto

#endif
