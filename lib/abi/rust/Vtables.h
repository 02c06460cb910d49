// Rust's names, and the vtables of its trait objects.

#ifndef XLTO_ABI_RUST_VTABLES_H
#define XLTO_ABI_RUST_VTABLES_H

#include "abi/DispatchTable.h"

namespace xlto::rust {

bool isMangled(llvm::StringRef Name);

/// A constant of the program's own can have the same shape, and nothing in
/// release bitcode tells the two apart.
std::optional<DispatchTable> readVtable(llvm::GlobalVariable &G);

} // namespace xlto::rust

#endif
