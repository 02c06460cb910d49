// Keeps Swift's descriptors out of the way of LLVM's optimizer.

#ifndef XLTO_PARTS_PARKEDDESCRIPTORS_H
#define XLTO_PARTS_PARKEDDESCRIPTORS_H

#include "llvm/IR/Module.h"

namespace xlto {

class ParkedDescriptors {
public:
  void park(llvm::Module &M);
  /// Leaves alive what only dead descriptors mention, for a later sweep.
  void restore();

private:
  std::vector<llvm::GlobalVariable *> Holders;
};

} // namespace xlto

#endif
