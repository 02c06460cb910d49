// With no linker to ask, the user says what the outside can see.

#ifndef XLTO_DRIVER_VISIBLESYMBOLS_H
#define XLTO_DRIVER_VISIBLESYMBOLS_H

#include "report/Names.h"
#include "world/World.h"

namespace xlto {

class VisibleSymbols {
public:
  /// Each of `Lists` is a file with a glob on each line. With neither globs nor
  /// lists, all that is not private is visible.
  static llvm::Expected<VisibleSymbols> read(llvm::ArrayRef<std::string> Globs,
                                             llvm::ArrayRef<std::string> Lists);

  /// Internalizes the rest of `M`.
  World worldOf(llvm::Module &M, ReadableNames &Names) const;

  bool isListed() const { return IsListed; }

private:
  std::vector<NamePattern> Patterns;
  bool IsListed = false;
};

} // namespace xlto

#endif
