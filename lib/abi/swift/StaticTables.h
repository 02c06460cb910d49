// Metadata and witness tables whose contents are known at link time.

#ifndef XLTO_ABI_SWIFT_STATICTABLES_H
#define XLTO_ABI_SWIFT_STATICTABLES_H

#include "abi/swift/Program.h"
#include "llvm/IR/Instructions.h"

namespace xlto::swift {

/// The constant that `V` equals, if that is type metadata or a witness table.
llvm::Constant *asStaticTable(llvm::Value *V, const llvm::DataLayout &DL);

/// What the load always yields, if it reads a part of such a table that the
/// runtime never writes.
llvm::Constant *foldTableLoad(llvm::LoadInst &Load, const Program &P);

/// What the call returns, if it is to an accessor of metadata that needs no
/// initialization.
llvm::Constant *foldAccessorCall(llvm::CallBase &Call);

} // namespace xlto::swift

#endif
