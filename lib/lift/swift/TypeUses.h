// Tells code that only needs a type's layout from code that may inspect it.

#ifndef XLTO_LIFT_SWIFT_TYPEUSES_H
#define XLTO_LIFT_SWIFT_TYPEUSES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Argument.h"

namespace xlto::swift {

class TypeUses {
public:
  /// `Handle` holds metadata, its accessor, or the cache of its mangled name.
  /// Allocating an array's storage shows nobody the type of its elements.
  bool needsOnlyLayout(llvm::Use &Handle, bool IsArrayStorage);

private:
  bool allUsesNeedOnlyLayout(llvm::Value &Handle, bool IsArrayStorage);

  llvm::DenseMap<std::pair<llvm::Value *, unsigned>, bool> Known;
};

} // namespace xlto::swift

#endif
