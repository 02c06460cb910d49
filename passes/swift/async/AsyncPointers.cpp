// swiftc learns the size of a context only when it splits the function, so even
// a direct call loads it, and the record is not marked as constant.
//
// Soundness: nothing writes to the record. A caller that has inlined the start
// of the old function still reads the size, which therefore never shrinks. The
// old function is left as it was, for any call that gets its size elsewhere.

#include "passes/swift/async/AsyncPointers.h"
#include "abi/swift/Convention.h"
#include "image/ConstantData.h"
#include "passes/common/Copyable.h"
#include "passes/swift/async/DirectForm.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

SmallVector<CallInst *> xlto::async::directCallsOf(GlobalVariable &Pointer) {
  SmallVector<CallInst *> Calls;
  for (Use &Operand : readAsyncRecord(&Pointer)->Entry->uses()) {
    CallInst *Call = asAsyncCall(Operand.getUser());
    auto *Context = Call && Call->isCallee(&Operand)
                        ? dyn_cast_or_null<CallInst>(contextPassedBy(*Call))
                        : nullptr;
    if (Context && contextAllocatedBy(*Context) == &Pointer)
      Calls.push_back(Call);
  }
  return Calls;
}

static void callInstead(CallInst &Call, Function &Callee) {
  Call.setCalledOperand(&Callee);
  if (DISubprogram *Scope = Call.getFunction()->getSubprogram();
      Scope && !Call.getDebugLoc())
    Call.setDebugLoc(DILocation::get(Call.getContext(), 0, 0, Scope));
}

void xlto::async::redirect(GlobalVariable &Pointer, AsyncRecord To) {
  LLVMContext &Context = Pointer.getContext();
  for (CallInst *Call : directCallsOf(Pointer)) {
    callInstead(*Call, *To.Entry);
    // What was inferred of the old function need not hold for the new one.
    Call->setAttributes(
        Parameters::of(Call->getFunctionType(), Call->getAttributes())
            ->Attributes);
  }
  uint64_t Size =
      std::max(To.ContextSize, readAsyncRecord(&Pointer)->ContextSize);
  retargetFields(Pointer,
                 {{0, To.Entry},
                  {swift::task::SizeField,
                   ConstantInt::get(Type::getInt32Ty(Context), Size)}});
}

static void foldPointersIn(Function &F, Rewrites &Log) {
  SmallVector<WeakTrackingVH> Unused;
  for (Instruction &I : instructions(F)) {
    if (auto *Call = asAsyncCall(&I)) {
      Value *Callee = Call->getCalledOperand();
      // LLVM reasons about direct calls, so the types must agree.
      if (auto Record = readAsyncRecord(asyncPointerOf(Callee));
          Record &&
          Record->Entry->getFunctionType() == Call->getFunctionType() &&
          Log.allow("call " + Record->Entry->getName() + " directly in " +
                    F.getName())) {
        callInstead(*Call, *Record->Entry);
        Unused.push_back(Callee);
      }
    } else if (auto *Allocation = dyn_cast<CallInst>(&I)) {
      if (auto Record = readAsyncRecord(contextAllocatedBy(*Allocation));
          Record && Log.allow("fold the size of a context in " + F.getName())) {
        Value *Size = Allocation->getArgOperand(0);
        Allocation->setArgOperand(
            0, ConstantInt::get(Size->getType(), Record->ContextSize));
        Unused.push_back(Size);
      }
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
}

void xlto::async::foldAsyncPointers(Module &M, Rewrites &Log) {
  for (Function &F : M)
    if (F.getCallingConv() == CallingConv::SwiftTail && canChange(F))
      foldPointersIn(F, Log);
}
