// The vtables of the Itanium C++ ABI, and the classes that they belong to.

#ifndef XLTO_ABI_ITANIUM_VTABLES_H
#define XLTO_ABI_ITANIUM_VTABLES_H

#include "abi/DispatchTable.h"

namespace xlto::itanium {

bool isNamedAsVtable(const llvm::GlobalVariable &G);

/// Reads a vtable group or a construction vtable. `Mentioned` is each offset
/// into `G` that the program names.
std::optional<DispatchTable> readVtable(llvm::GlobalVariable &G,
                                        llvm::ArrayRef<int64_t> Mentioned);

/// The type name of the class that some type information describes, or empty.
llvm::StringRef classOf(const llvm::Value &TypeInfo);

/// The function in a slot of a relative vtable, if `Field` is one.
llvm::Function *relativeTarget(llvm::Constant &Field);
/// The same slot with another function.
llvm::Constant *withRelativeTarget(llvm::Constant &Field,
                                   llvm::Function &Target);

} // namespace xlto::itanium

#endif
