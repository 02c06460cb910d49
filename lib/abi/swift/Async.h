// How Swift calls an async function. The caller allocates a context on its
// task, stores its own context and a continuation in the header of that, and
// makes a tail call. The callee keeps its frame behind the header, and ends
// with a tail call of the continuation, which frees the context.

#ifndef XLTO_ABI_SWIFT_ASYNC_H
#define XLTO_ABI_SWIFT_ASYNC_H

#include "target/Target.h"
#include "llvm/IR/IRBuilder.h"

namespace xlto::swift {

namespace task {
inline constexpr Extent ParentField{0};
inline constexpr Extent ContinuationField{1};
inline constexpr Extent Header{2};
/// Of every allocation on a task.
inline constexpr llvm::Align Alignment = llvm::Align::Constant<16>();
/// In an async function pointer, after the relative pointer to the function.
inline constexpr int64_t SizeField = 4;
/// What `swift_beginAccess` may write to.
inline constexpr Extent AccessRecord{3};
} // namespace task

/// What an async function pointer holds.
struct AsyncRecord {
  llvm::Function *Entry;
  uint64_t ContextSize;
};

/// Nothing unless the program is certain to use this definition.
std::optional<AsyncRecord> readAsyncRecord(const llvm::Value *Pointer);

/// Whether a call of `Callee` runs the function of this async function pointer.
bool isFunctionOf(llvm::Value *Pointer, llvm::Value *Callee);

llvm::Value *emitFunctionOf(llvm::Value *Pointer, llvm::IRBuilderBase &B);
llvm::Value *emitContextSizeOf(llvm::Value *Pointer, llvm::IRBuilderBase &B);

/// What is added to a function's name for the piece after a hop or an await.
std::string continuationSuffix(bool FollowsHop, unsigned Index);

/// The async function pointer whose context this call allocates, if it does.
llvm::Value *contextAllocatedBy(const llvm::CallInst &Allocation);

/// Visits each instruction and other global that uses an async function
/// pointer, and says whether it only reads the size.
void forEachUseOfRecord(
    const llvm::GlobalValue &Pointer,
    llvm::function_ref<void(const llvm::User &, bool ReadsSize)> Visit);

/// Whether the context is only filled in and given to its function. It is not
/// if the start of that function has been inlined.
bool isOnlyPassedOn(llvm::CallInst &Allocation);

/// The index of the parameter that takes the context.
std::optional<unsigned> contextIndexIn(llvm::AttributeList Attributes);

/// Null unless this is a call in the convention of async functions.
llvm::CallInst *asAsyncCall(llvm::Value *V);
llvm::Value *contextPassedBy(const llvm::CallInst &Call);

bool callsRuntime(const llvm::Value *V, llvm::StringRef Name);

} // namespace xlto::swift

#endif
