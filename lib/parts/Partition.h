// Decides which part of a split module gets each definition.

#ifndef XLTO_PARTS_PARTITION_H
#define XLTO_PARTS_PARTITION_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Module.h"

namespace xlto {

/// The part that has the data, and all that cannot go elsewhere.
constexpr unsigned SharedPart = 0;

using GlobalSet = llvm::DenseSet<const llvm::GlobalValue *>;

/// Whether the module means the same as several objects as it does as one.
bool canSplit(const llvm::Module &M);

/// What the module's assembly may name.
GlobalSet findNamedInAssembly(const llvm::Module &M);

/// The definitions of each scalar, in the module's order: the shared part, then
/// at most `Count` parts of code. What is `Pinned` is in the shared part.
std::vector<std::vector<llvm::GlobalValue *>>
partition(llvm::Module &M, unsigned Count, GlobalSet Pinned);

/// With -fno-semantic-interposition, a library's code uses its own function
/// even if the program has another. A declaration cannot say so.
bool isBoundEarly(const llvm::GlobalValue &G, const llvm::Module &Whole);

/// Whether the constant holds no address.
bool isPlainData(const llvm::Constant &C);

} // namespace xlto

#endif
