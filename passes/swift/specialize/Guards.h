// Where a type can only be guessed, a check at run time makes the guess safe.

#ifndef XLTO_PASSES_SWIFT_SPECIALIZE_GUARDS_H
#define XLTO_PASSES_SWIFT_SPECIALIZE_GUARDS_H

#include "passes/swift/specialize/Handles.h"

namespace xlto {

/// If the callee is a method of a generic class that reads its types from
/// `self`: the likely class of `self`, and its index. `InScope` are the types
/// that the caller is specialized for.
std::optional<std::pair<const swift::ConcreteType *, unsigned>>
guessClassOfSelf(llvm::CallInst &Call,
                 llvm::ArrayRef<const swift::ConcreteType *> InScope,
                 swift::TypeModel &Model);

/// Makes `Call` run only if the object's class is `Class`, and a duplicate of
/// it otherwise.
void guardByClass(llvm::CallInst &Call, unsigned Self, llvm::Constant *Class);

/// Whether the call is such a duplicate.
bool isFallback(const llvm::CallInst &Call);

/// Whether this calls a forwarder whose context may yet be known or guessed.
/// Only the forwarder itself can make use of that.
bool mayLearnContext(llvm::CallInst &Call);

/// The function of a closure, where it is stored, returned or called.
struct EscapingClosure {
  llvm::Use *Code;
  /// The allocation that is likely its context, and the words that it reads.
  llvm::Instruction *Context;
  llvm::SmallVector<int64_t> Offsets;
  /// If not, the allocation is only near. Its types may fit, but hardly more.
  bool IsPaired;
};

std::vector<EscapingClosure> findEscapingClosures(llvm::Function &F);

/// A function to use in place of the forwarder. It has two calls of that, and
/// the one that is returned runs only if the context holds those types.
llvm::CallInst &guardByContext(llvm::Function &Forwarder,
                               const swift::Known &Context, Handles &Constants);

/// In a copy of the forwarder for that call, uses what was checked.
void foldCheckedWords(llvm::Argument &Self, const swift::Known &Context,
                      Handles &Constants);

} // namespace xlto

#endif
