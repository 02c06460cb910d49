// Follows a type's metadata forwards, through SSA values and into the functions
// that it is passed to. Much code fetches metadata only to copy and destroy
// values, or to compare classes. Such a use cannot lead to a cast, to a generic
// call or to reflection.
//
// Soundness: only the uses listed here are harmless. Anything else may inspect
// the type: a store, a return, an unknown call, or a load of any pointer but
// the value witness table.

#include "lift/swift/TypeUses.h"
#include "abi/swift/Callbacks.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

/// Returns whether the use is harmless, provided that those of `Next` are.
static bool isHarmless(Use &Handle, bool IsArrayStorage, Value *&Next) {
  auto *By = cast<Instruction>(Handle.getUser());
  if (isa<ICmpInst>(By))
    return true;
  // Numbers in metadata are kinds, sizes and field offsets.
  if (auto *Load = dyn_cast<LoadInst>(By))
    return loadsValueWitnesses(Load) ||
           (Load->getType()->isIntegerTy(
                Load->getDataLayout().getPointerSizeInBits())
                ? Load->hasMetadata(LLVMContext::MD_invariant_load)
                : Load->getType()->isIntegerTy(32));
  // A completion function returns the type that it waits for to the runtime.
  if (isa<ReturnInst>(By))
    return hasSuffix(*By->getFunction(), suffix::Completion) ||
           hasSuffix(*By->getFunction(), suffix::MergedCompletion);
  if (isa<PHINode, SelectInst, GetElementPtrInst, InsertValueInst>(By)) {
    Next = By;
    return true;
  }
  // The second half of an accessor's result is the state of the metadata.
  if (auto *Extract = dyn_cast<ExtractValueInst>(By)) {
    bool IsState = Extract->getType()->isIntegerTy() &&
                   isa<CallBase>(Extract->getAggregateOperand());
    Next = IsState ? nullptr : By;
    return true;
  }

  auto *Call = dyn_cast<CallBase>(By);
  if (!Call)
    return false;
  Function *Callee = Call->getCalledFunction();
  if (Call->isCallee(&Handle) ||
      (Callee && hasTrait(Trait::ReturnsItsType, Callee->getName()))) {
    Next = Call;
    return true;
  }
  if (!Callee)
    return callsValueWitness(*Call);
  if (hasTrait(Trait::AllocatesObject, Callee->getName()))
    return IsArrayStorage;
  if (hasTrait(Trait::UsesOnlyLayout, Callee->getName()))
    return true;
  if (Callee->isDeclaration() || Callee->isInterposable() ||
      Handle.getOperandNo() >= Callee->arg_size())
    return false;
  Next = Callee->getArg(Handle.getOperandNo());
  return true;
}

bool TypeUses::needsOnlyLayout(Use &Handle, bool IsArrayStorage) {
  Value *Next = nullptr;
  return isa<Instruction>(Handle.getUser()) &&
         isHarmless(Handle, IsArrayStorage, Next) &&
         (!Next || allUsesNeedOnlyLayout(*Next, IsArrayStorage));
}

bool TypeUses::allUsesNeedOnlyLayout(Value &Handle, bool IsArrayStorage) {
  // A longer search gives up, which keeps the total linear.
  constexpr size_t MaxValues = 256;
  SmallSetVector<Value *, 8> Reached;
  Reached.insert(&Handle);
  auto Visit = [&](Value *Each) {
    if (auto Answer = Known.find({Each, IsArrayStorage}); Answer != Known.end())
      return Answer->second;
    return all_of(Each->uses(), [&](Use &Operand) {
      Value *Next = nullptr;
      bool Harmless = isHarmless(Operand, IsArrayStorage, Next);
      if (Next)
        Reached.insert(Next);
      return Harmless;
    });
  };
  for (size_t At = 0; At < Reached.size(); ++At)
    if (At == MaxValues || !Visit(Reached[At]))
      return Known[{&Handle, IsArrayStorage}] = false;
  for (Value *Each : Reached)
    Known[{Each, IsArrayStorage}] = true;
  return true;
}
