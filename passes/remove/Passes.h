// The rewrites that make a program smaller, in any language. What is dead they
// only let go of, and the next GlobalDCE erases it.

#ifndef XLTO_PASSES_REMOVE_PASSES_H
#define XLTO_PASSES_REMOVE_PASSES_H

#include "lift/Lift.h"
#include "lift/native/LiftNative.h"
#include "passes/common/Rewrites.h"
#include "llvm/IR/Module.h"

namespace xlto {

/// Cuts Swift's dead slots, and its pointers to dead reflection data.
void cutSwiftTables(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log);

/// The same for the functions that only the tables of C++, Rust and C hold.
void cutDeadSlots(llvm::Module &M, const Solution &Solved, Rewrites &Log);

enum class Globals : uint8_t { Data, Functions };

/// Undoes what keeps Swift's globals from LLVM, `llvm.used` and external
/// linkage, except for the records that the runtime may still look for.
void unpin(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log,
           Globals Chosen);

/// Merges equal Swift functions whose addresses nobody can compare. It blurs
/// the flow of values, so it should be the last rewrite.
void foldFunctions(llvm::Module &M, const World &Outside, Rewrites &Log);

/// Gives Swift functions that differ only in the globals they name one body.
void mergeSimilarFunctions(llvm::Module &M, Rewrites &Log);

/// Has one pair of value witnesses do the assignments of most types.
void shareAssignments(llvm::Module &M, Rewrites &Log);

/// Small Swift functions that call nothing lose their frame, and then in the
/// generated object, which is patched, their unwind entry.
void dropLeafFrames(llvm::Module &M, Rewrites &Log);
void dropLeafUnwindEntries(llvm::StringRef Object, Rewrites &Log);

/// Marks the functions that run only on the way to a failure, so that LLVM
/// neither inlines into them nor unrolls them.
void shrinkFailures(llvm::Module &M, Rewrites &Log);

/// Marks the functions whose time goes to their calls. This is for after LLVM's
/// optimizations, so it changes only how their instructions are selected and
/// laid out.
void shrinkCallers(llvm::Module &M, Rewrites &Log);
/// The same for Swift functions with no plain loop.
void shrinkSwift(llvm::Module &M, Rewrites &Log);

/// lld has parsed the objects by now, but reads their relocations only when it
/// collects sections. So clearing one in memory takes the reference away.
void pruneNative(const native::LiftedObjects &Lifted, const Liveness &Live,
                 Rewrites &Log);

/// The same way, leads each reference to the first of the runtime's equal
/// functions.
void foldWasmFunctions(const native::Linked &Link, Rewrites &Log);

// What takes the place of a function that no call can reach.

/// Says that xlto removed the function, and how to keep it.
llvm::Function &getTrap(llvm::Module &M);
/// The same, at an address of its own. `Serial` differs each time.
llvm::Function &makeTrapFor(llvm::Function &Dead, uint32_t Serial);
bool isTrap(const llvm::GlobalValue &G);

} // namespace xlto

#endif
