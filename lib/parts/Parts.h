// Has LLVM's ThinLTO engine finish a merged module in parts.

#ifndef XLTO_PARTS_PARTS_H
#define XLTO_PARTS_PARTS_H

#include "link/Flavor.h"
#include "link/Lld.h"
#include "parts/DeferredPasses.h"
#include "parts/Split.h"

namespace xlto {

class Parts {
public:
  /// `Asked` is the value of --xlto-parts.
  Parts(const LinkOptions &Line, std::optional<unsigned> Asked)
      : Line(Line), Asked(Asked) {}

  /// While the inputs are as the compilers wrote them.
  void noteInputs(llvm::ArrayRef<BitcodeInput> Inputs);

  /// Decides whether to split the module, before LLVM optimizes it.
  void plan(llvm::Module &M, llvm::lto::Config &Settings);
  bool isPlanned() const { return Count > 1; }

  /// Empties the optimized module, and gives lld an object for each part.
  llvm::Error compile(llvm::Module &M, const Backend &Lto);

  const FormerNames &formerNames() const { return Former; }

private:
  unsigned chooseCount(const llvm::Module &M) const;

  const LinkOptions &Line;

  std::optional<unsigned> Asked;
  bool HasThinInputs = false;
  llvm::StringSet<> Unique;
  unsigned Count = 1;
  std::unique_ptr<DeferredPasses> Deferred;
  FormerNames Former;
};

} // namespace xlto

#endif
