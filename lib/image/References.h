// The globals that a constant or a function mentions, and the reverse.

#ifndef XLTO_IMAGE_REFERENCES_H
#define XLTO_IMAGE_REFERENCES_H

#include "image/ConstantData.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/ValueMap.h"

namespace xlto {

/// An entry goes when its key is erased, and stays when the key's uses are
/// replaced.
struct StaysPut : llvm::ValueMapConfig<const llvm::Value *> {
  enum : uint8_t { FollowRAUW = false };
};
template <typename T>
using StableMap = llvm::ValueMap<const llvm::Value *, T, StaysPut>;

/// Visits each global in `C`. The offset is the one that `C` applies to it,
/// where that is a constant. An alias stands for what it names.
void forEachAddress(llvm::Constant *C, const llvm::DataLayout &DL,
                    llvm::function_ref<void(Address)> Visit);

/// Visits each global that `F` mentions, with the operand that holds it.
void forEachAddress(llvm::Function &F,
                    llvm::function_ref<void(llvm::Use &, Address)> Visit);

/// Visits each function, variable and alias that refers to the constant.
void forEachUser(const llvm::Constant &C,
                 llvm::function_ref<void(const llvm::GlobalValue &)> Visit);

/// Whether `G` goes to a section that the program chose, by an attribute or by
/// `#pragma clang section`. The program can walk such a section.
bool hasOwnSection(const llvm::GlobalValue &G);

/// Whether the program will use this very definition. The linker or the loader
/// may bind the name of any other elsewhere.
bool isFinal(const llvm::GlobalValue &G);

} // namespace xlto

#endif
