// Swift's calling conventions, as far as they tell dynamic calls apart.

#ifndef XLTO_ABI_SWIFT_CONVENTION_H
#define XLTO_ABI_SWIFT_CONVENTION_H

#include "image/ConstantData.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Instructions.h"
#include <string>

namespace xlto::swift {

bool isSwiftConvention(llvm::CallingConv::ID Convention);

/// swiftc marks each load from metadata or a table so.
inline bool isInvariant(const llvm::LoadInst &Load) {
  return Load.hasMetadata(llvm::LLVMContext::MD_invariant_load);
}

/// The registers that a call uses. A call can only reach a function with the
/// same signature, although their LLVM types may differ: an optional reference
/// is an integer where a plain one is a pointer.
class Signature {
public:
  explicit Signature(const llvm::Function &F);
  explicit Signature(const llvm::CallBase &Call);

  /// The argument that holds `self`, which every method has.
  std::optional<unsigned> self() const { return Self; }

  /// Whether `self` is followed by a type and a witness table. Every witness
  /// takes these last, and no closure or class method does.
  bool isWitness() const { return Witness; }

  llvm::StringRef text() const { return Text; }

private:
  Signature(llvm::CallingConv::ID Convention, llvm::FunctionType *Type,
            llvm::AttributeList Attributes);

  std::optional<unsigned> Self;
  bool Witness = false;
  std::string Text;
};

/// Whether this may be the first half of a `_read` or `_modify` accessor. It
/// takes a buffer for its frame, and returns its continuation.
bool isRamp(const llvm::Function &F);
bool isRamp(const llvm::CallBase &Call);
/// Whether this may be the second half.
bool isContinuation(const llvm::Function &F);

/// WebAssembly's async functions have the ordinary convention.
inline bool isAsync(const llvm::Function &F) {
  return F.getCallingConv() == llvm::CallingConv::SwiftTail ||
         F.getAttributes().hasAttrSomewhere(llvm::Attribute::SwiftAsync);
}

/// The function behind an async function pointer, which is a record of the
/// function and the size of its context.
llvm::Function *asyncFunctionOf(llvm::GlobalValue *Pointer);

/// The async function pointer that `Callee` is decoded from, if it is.
llvm::Value *asyncPointerOf(llvm::Value *Callee);

/// Whether it is the forwarder of a closure whose context holds a function that
/// is not a closure's.
bool callsCapturedFunction(const llvm::Function &F);

} // namespace xlto::swift

#endif
