#include "passes/repair/Repairs.h"
#include "abi/swift/Dialect.h"
#include "abi/swift/Symbols.h"
#include "target/Target.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;
using namespace xlto;

static bool isSwiftTypeId(const Metadata *Id) {
  const auto *Name = dyn_cast<MDString>(Id);
  return Name && swift::isMangled(Name->getString());
}

static void lowerCheckedLoad(CallInst &Call) {
  IRBuilder<> Builder(&Call);
  LoadInst *Load = Builder.CreateLoad(
      Builder.getPtrTy(),
      Builder.CreatePtrAdd(Call.getArgOperand(0), Call.getArgOperand(1)));
  Load->setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(Call.getContext(), {}));
  for (User *Inner : make_early_inc_range(Call.users()))
    if (auto *Extract = dyn_cast<ExtractValueInst>(Inner);
        Extract && Extract->getIndices().front() == 0) {
      Extract->replaceAllUsesWith(Load);
      Extract->eraseFromParent();
    }
  if (!Call.use_empty()) {
    Value *Pair =
        Builder.CreateInsertValue(PoisonValue::get(Call.getType()), Load, 0);
    Call.replaceAllUsesWith(
        Builder.CreateInsertValue(Pair, Builder.getTrue(), 1));
  }
  Call.eraseFromParent();
}

// Swift's !vcall_visibility covers only a range of its global. Upstream LLVM
// ignores the range, and would null the destructor beside the vtable.
static void lowerTypeMetadata(Module &M) {
  for (GlobalVariable &G : M.globals())
    if (swift::isMangled(G.getName())) {
      G.eraseMetadata(LLVMContext::MD_type);
      G.eraseMetadata(LLVMContext::MD_vcall_visibility);
    }
  Function *CheckedLoad =
      Intrinsic::getDeclarationIfExists(&M, Intrinsic::type_checked_load);
  if (!CheckedLoad)
    return;
  for (User *Each : make_early_inc_range(CheckedLoad->users())) {
    auto &Call = *cast<CallInst>(Each);
    if (isSwiftTypeId(
            cast<MetadataAsValue>(Call.getArgOperand(2))->getMetadata()))
      lowerCheckedLoad(Call);
  }
}

// swiftc marks the lifetimes of its dynamic allocas. If one in a loop ends
// outside it, LLVM 22 routes the marker through a phi, and then refuses its own
// module. Only static allocas share stack slots, so nothing is lost without
// these.
static void dropDynamicLifetimes(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(&I))
      if (auto *Slot = dyn_cast<AllocaInst>(Marker->getArgOperand(0));
          Slot && !Slot->isStaticAlloca())
        Marker->eraseFromParent();
}

// Swift 6.0 declares a floating-point parameter of an async function as if it
// were an address, which LLVM 22 refuses.
static void describeAsValues(Function &F) {
  for (Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      if (Value *Place = Record.isDbgDeclare() ? Record.getAddress() : nullptr;
          Place && !Place->getType()->isIntOrPtrTy())
        Record.Type = DbgVariableRecord::LocationType::Value;
}

static Error checkValid(const Module &M) {
  std::string Complaints;
  raw_string_ostream OS(Complaints);
  // LLVM drops debug information that is broken, and goes on.
  bool HasBrokenDebugInfo = false;
  if (!verifyModule(M, &OS, &HasBrokenDebugInfo))
    return Error::success();
  return createStringError("invalid bitcode: " +
                           StringRef(Complaints).split('\n').first);
}

Error xlto::repairSwiftBitcode(Module &M) {
  lowerTypeMetadata(M);
  bool HasSwift = swift::containsSwift(M);
  if (HasSwift)
    for (Function &F : M) {
      dropDynamicLifetimes(F);
      describeAsValues(F);
    }
  bool HasCoroutines = upgradeSwiftCoroutines(M);
  if (Error Failure = checkValid(M))
    return Failure;
  if (HasCoroutines)
    if (Error Failure = splitCoroutines(M))
      return Failure;
  if (HasSwift)
    for (Function &F : M) {
      dropEntryValues(F);
      admitCaptures(F);
    }
  return Error::success();
}

// A swifterror slot is a register, so it has no address to pass through a phi.
// SimplifyCFG makes one even so, when it merges a store to the slot with a
// store to memory. It merges only accesses of equal alignment, which means
// nothing for a register. Unlike metadata, an alignment survives LLVM's other
// rewrites.
void xlto::repairForOptimization(Module &M) {
  constexpr Align Unusual = Align::Constant<1 << 20>();
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (const Value *Slot = getLoadStorePointerOperand(&I);
          Slot && Slot->isSwiftError())
        setLoadStoreAlignment(&I, Unusual);
}

// A back end of LLVM 22 loses the stack arguments of `musttail` calls in the
// swifttailcc convention. That convention guarantees a tail call for plain
// `tail` as well, and takes a path that is right.
static void relaxAsyncTailCalls(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->isMustTailCall() &&
        Call->getCallingConv() == CallingConv::SwiftTail) {
      Call->setTailCallKind(CallInst::TCK_Tail);
      F.removeFnAttr("disable-tail-calls");
    }
}

void xlto::repairForCodeGeneration(Module &M) {
  for (Function &F : M) {
    if (Target::of(M).LosesTailCallArguments)
      relaxAsyncTailCalls(F);
    restoreEntryValues(F);
  }
}
