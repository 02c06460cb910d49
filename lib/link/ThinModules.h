// LLVM's LTO keeps thin modules apart, and xlto needs them in one piece.

#ifndef XLTO_LINK_THINMODULES_H
#define XLTO_LINK_THINMODULES_H

#include "link/Lld.h"

namespace xlto {

class ThinModules {
public:
  /// Replaces each thin input with a full one that has the same symbols. If
  /// they cannot share a module, it replaces none. The object must outlive the
  /// inputs.
  llvm::Error makeFull(llvm::MutableArrayRef<BitcodeInput> Inputs,
                       bool StripsDebugInfo);

private:
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Buffers;
  /// lld may still point into their symbol tables.
  std::vector<std::unique_ptr<llvm::lto::InputFile>> Originals;
};

bool isThin(const llvm::lto::InputFile &File);

} // namespace xlto

#endif
