// Replaces what a function asks of the runtime with the answers, where the
// types are known.

#ifndef XLTO_PASSES_SWIFT_SPECIALIZE_FOLDER_H
#define XLTO_PASSES_SWIFT_SPECIALIZE_FOLDER_H

#include "passes/swift/specialize/ValueWitnesses.h"

namespace xlto {

class Folder {
public:
  Folder(llvm::Module &M, swift::Evaluator &Values, Handles &Constants,
         Importer &Library)
      : Values(Values), Constants(Constants),
        Witnesses(M, Values.layouts(), Constants, Library) {}

  /// Returns whether it changed anything. `MayChange` is asked before the
  /// first change.
  ///
  /// Only a copy gets placeholders. An original may run while the runtime is
  /// making some type, and would then wait for that type forever.
  bool run(llvm::Function &F, bool IsCopy,
           llvm::function_ref<bool()> MayChange);

private:
  using Change = std::function<void()>;

  Change fold(llvm::Instruction &I, bool IsCopy);
  llvm::Constant *constantFor(llvm::Instruction &I, bool IsCopy);
  Change foldCall(llvm::CallInst &Call, bool IsCopy);
  Change foldRuntimeCall(llvm::CallInst &Call, llvm::StringRef Name);
  Change foldArrayCall(llvm::CallInst &Call, llvm::StringRef Operation);
  Change foldCast(llvm::CallInst &Call);
  Change callInstead(llvm::CallInst &Call, llvm::Function *Callee);
  const swift::ConcreteType *typeOperand(llvm::CallInst &Call, unsigned Index);

  swift::Evaluator &Values;
  Handles &Constants;
  ValueWitnesses Witnesses;
};

/// A call that becomes direct needs a location if its function has any.
void ensureLocation(llvm::CallBase &Call);

/// `tail` promises that the callee sees no stack slot. This withdraws that.
void dropTailMarks(llvm::Function &F);

/// Stops passing an argument that the callee ignores, so that it can die.
void dropArgument(llvm::CallBase &Call, unsigned Index);

} // namespace xlto

#endif
