// Visits and patches the initializers of globals, by byte offset.

#ifndef XLTO_IMAGE_CONSTANTDATA_H
#define XLTO_IMAGE_CONSTANTDATA_H

#include "image/Image.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace xlto {

/// Visits the scalars and plain arrays that an initializer is made of.
void forEachField(
    const llvm::GlobalVariable &G,
    llvm::function_ref<void(int64_t Offset, llvm::Constant *Field)> Visit);

/// Points the absolute or relative pointer at each offset to a new target, or
/// to nothing if that is null. A number replaces a number of its type.
void retargetFields(llvm::GlobalVariable &G,
                    const llvm::DenseMap<int64_t, llvm::Constant *> &Targets);

} // namespace xlto

#endif
