// An async function in its direct form is an ordinary function. It returns its
// results as a struct, keeps its frame in stack slots, and has a call wherever
// it may suspend. So it can be copied, folded and inlined like any other.
//
//   define swiftcc { i64 } @twice(i64 %n) "xlto-suspends" {
//     call swiftcc {} @xlto.hop(i64 0, i64 0)
//     %r = call swiftcc { i64 } @xlto.await(ptr @fTu, ptr @f, i64 %n)
//
// No function that may suspend is left in this form when specialization ends.

#ifndef XLTO_PASSES_SWIFT_ASYNC_DIRECTFORM_H
#define XLTO_PASSES_SWIFT_ASYNC_DIRECTFORM_H

#include "llvm/IR/IRBuilder.h"
#include <deque>

namespace xlto::async {

/// The parameters of an async function or of a continuation.
struct Parameters {
  llvm::FunctionType *Type = nullptr;
  /// Only those that decide where an argument is passed.
  llvm::AttributeList Attributes;

  /// Nothing if there is no context, or a parameter is passed in memory.
  static std::optional<Parameters> of(llvm::FunctionType *Type,
                                      llvm::AttributeList Attributes);
  /// The context comes first.
  static Parameters withContext(llvm::LLVMContext &Context,
                                llvm::ArrayRef<llvm::Type *> Others);

  unsigned contextIndex() const;
  /// The types without the context, and the index of `self` among them.
  llvm::SmallVector<llvm::Type *> others() const;
  std::optional<unsigned> self() const;

  bool operator==(const Parameters &) const = default;
};

/// For each parameter of `Receiver`, the argument of `Sender` that it finds in
/// its register. Neither counts the context. A callee may ignore `self`.
std::optional<llvm::SmallVector<unsigned>>
matchRegisters(const Parameters &Sender, const Parameters &Receiver);

/// What an async function takes, and what it gives to its continuation.
struct Interface {
  Parameters Arguments, Results;
  bool operator==(const Interface &) const = default;
};

/// What a call of a marker stands for.
struct Suspension {
  enum Kind : uint8_t {
    /// Takes the two words of an executor.
    Hop,
    /// Takes an async function pointer, its function or null, and arguments.
    Await,
    /// Takes a context that is filled already but for its header, and the
    /// callee and all arguments of a tail call. It frees the context.
    AwaitInContext,
  };
  static constexpr unsigned PointerOperand = 0;
  static constexpr unsigned CalleeOperand = 1;
  static constexpr unsigned FirstArgument = 2;

  Kind Is;
  Interface Callee;
};

/// Declares a marker for each kind of suspension, and erases them in the end.
class Markers {
public:
  explicit Markers(llvm::Module &M) : M(M) {}

  llvm::CallInst *emit(llvm::IRBuilderBase &B, const Suspension &What,
                       llvm::ArrayRef<llvm::Value *> Operands);
  /// Null unless `I` calls a marker.
  const Suspension *of(const llvm::Instruction &I) const;
  bool is(const llvm::Instruction &I, Suspension::Kind Kind) const {
    return of(I) && of(I)->Is == Kind;
  }
  void erase();

private:
  llvm::Module &M;
  std::deque<std::pair<Suspension, llvm::Function *>> Declared;
  llvm::DenseMap<const llvm::Value *, const Suspension *> Meaning;
};

/// Markers have this attribute, and so do the functions that reach one.
inline constexpr llvm::StringLiteral SuspendsMark = "xlto-suspends";

inline bool maySuspend(const llvm::Function &F) {
  return F.hasFnAttribute(SuspendsMark);
}
bool isSuspension(const llvm::Instruction &I);

/// The bytes of the static slots of `F`.
uint64_t frameSizeOf(const llvm::Function &F);
/// No rewrite takes a frame past this, so a level of recursion stays small.
inline constexpr uint64_t MaxFrameSize = 1024;

/// Makes a slot in the first block, aligned as an allocation on the task is.
llvm::AllocaInst *makeSlot(llvm::Function &F, uint64_t Bytes);

} // namespace xlto::async

#endif
