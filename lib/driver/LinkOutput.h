// Where lld writes the program, and its map of it.

#ifndef XLTO_DRIVER_LINKOUTPUT_H
#define XLTO_DRIVER_LINKOUTPUT_H

#include "link/CommandLine.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include <string>

namespace xlto {

class LinkOutput {
public:
  explicit LinkOutput(const CommandLine &Line);

  llvm::StringRef path() const { return Path; }

  /// Has lld write a temporary map, unless the user wants one as well.
  void askForMap(llvm::SmallVectorImpl<const char *> &Arguments);
  /// Empty if the map went to standard output.
  std::string map() const;
  void removeMap() const;

private:
  llvm::StringRef Path;
  llvm::SmallString<128> MapPath;
  bool PrintsMap;
  /// Empty unless the map is xlto's own.
  std::string MapOption;
};

} // namespace xlto

#endif
