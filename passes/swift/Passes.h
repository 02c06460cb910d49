// The rewrites of Swift code, in the order in which they run.

#ifndef XLTO_PASSES_SWIFT_PASSES_H
#define XLTO_PASSES_SWIFT_PASSES_H

#include "abi/swift/model/StandardLibrary.h"
#include "lift/Lift.h"
#include "passes/common/Rewrites.h"
#include "llvm/IR/Function.h"

namespace xlto {

/// Opens, copies and destroys existentials directly where every conformer
/// allows it.
void simplifyExistentials(llvm::Module &M, const WholeProgram &Facts,
                          swift::StandardLibrary &Library, Rewrites &Log);

/// Turns a dynamic call with few live targets into direct calls.
void devirtualize(llvm::Module &M, const WholeProgram &Facts,
                  swift::StandardLibrary &Library, Rewrites &Log);

/// Copies generic functions for the types that they are called with.
void specialize(llvm::Module &M, const WholeProgram &Facts,
                swift::StandardLibrary &Library, Rewrites &Log,
                double GrowthPercent);

/// Removes the exclusivity checks that make no difference.
void removeExclusivityChecks(llvm::Module &M, const WholeProgram &Facts,
                             swift::StandardLibrary &Library, Rewrites &Log);

/// With no access left that could fill the buffer, its ends have nothing to do.
void eraseIfIdle(llvm::AllocaInst &Buffer);

/// Before a test of two strings for equality, whose fast path compares them
/// too.
void dropComparisonOfWords(llvm::CallInst &Compare);

/// Has the program do the usual cases of the runtime's busiest functions.
void takeFastPaths(llvm::Module &M, const World &Outside, bool MayBeHooked,
                   Rewrites &Log);

/// Tells LLVM that counts and the set of accesses are memory of the runtime's
/// own, so that it keeps values in registers across calls that touch no more.
void declareCountingEffects(llvm::Module &M, Rewrites &Log);

void cancelRetains(llvm::ArrayRef<llvm::Function *> Functions, Rewrites &Log);

/// Keeps LLVM from inlining the accessors of generic types, so that their calls
/// can be found afterwards.
void keepAccessorsApart(llvm::Module &M);

/// Has those accessors remember their recent answers.
void cacheMetadata(llvm::Module &M, swift::StandardLibrary &Library,
                   Rewrites &Log);

/// Inlining has put the two halves of accessors, and of retains, side by side.
/// This joins them, and optimizes the loops again that `Log` notes as changed.
void finishInlinedCode(llvm::Module &M, Rewrites &Log);

/// swiftc forbids inlining an accessor because it must not happen before the
/// split. This allows it again, and marks the frames for `moveFramesToStack`.
void prepareAccessor(llvm::Function &F);

/// Puts each marked frame on the stack that is freed before `F` returns.
/// Returns whether there was any.
bool moveFramesToStack(llvm::Function &F);

/// An accessor that calls another keeps its continuation in the frame. This
/// makes those calls direct, and returns whether there was any.
bool forwardContinuations(llvm::Function &F);

} // namespace xlto

#endif
