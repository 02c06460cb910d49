// Each type has two value witnesses that assign, and each spells out every
// field. One pair does for all types that can be moved as bytes:
//
//   assignWithCopy(to, from)    old = bytes of *to
//                               initializeWithCopy(to, from); destroy(old)
//
// Soundness: the same references are retained and released, the releases in the
// same order. They come last, so `from` may lie in an object that only the old
// value keeps. No `deinit` may read the variable meanwhile. A type whose layout
// is not known, or that has weak references or C++ in it, keeps its own.

#include "abi/swift/Layout.h"
#include "abi/swift/Symbols.h"
#include "image/ConstantData.h"
#include "passes/remove/Passes.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace xlto;
namespace witnesses = swift::layout::witnesses;

/// A smaller witness is also quicker than the shared one.
static constexpr unsigned MinInstructions = 10;
/// So that the copy takes little stack.
static constexpr uint64_t MaxSize = 1024;
static constexpr Align MaxAlignment = Align::Constant<16>();

static Function &getShared(Function &Own, bool Takes) {
  Module &M = *Own.getParent();
  StringRef Name = Takes ? "xlto.assignWithTake" : "xlto.assignWithCopy";
  if (Function *Known = M.getFunction(Name))
    return *Known;
  Function &F = *Function::Create(Own.getFunctionType(),
                                  GlobalValue::InternalLinkage, Name, M);
  F.setCallingConv(Own.getCallingConv());
  F.setUWTableKind(Own.getUWTableKind());
  for (Attribute Each : Own.getAttributes().getFnAttrs())
    if (Each.isStringAttribute())
      F.addFnAttr(Each);
  F.addFnAttr(Attribute::NoUnwind);

  auto *Start = BasicBlock::Create(M.getContext(), "", &F);
  auto *Assign = BasicBlock::Create(M.getContext(), "", &F);
  auto *Done = BasicBlock::Create(M.getContext(), "", &F);
  Value *To = F.getArg(0), *From = F.getArg(1), *Type = F.getArg(2);
  IRBuilder<> B(Start);
  B.CreateCondBr(B.CreateICmpEQ(To, From), Done, Assign);

  B.SetInsertPoint(Assign);
  auto Load = [&](llvm::Type *Kind, Value *Base, Extent Offset) {
    return B.CreateLoad(
        Kind,
        B.CreateConstGEP1_64(B.getInt8Ty(), Base, Target::of(M).bytes(Offset)));
  };
  Value *Table =
      Load(B.getPtrTy(), Type, swift::layout::metadata::ValueWitnesses);
  Value *Size =
      Load(B.getIntPtrTy(M.getDataLayout()), Table, witnesses::SizeOffset);
  AllocaInst *Old = B.CreateAlloca(B.getInt8Ty(), Size);
  Old->setAlignment(MaxAlignment);
  B.CreateMemCpy(Old, MaxAlignment, To, Align(), Size);
  if (Takes)
    B.CreateMemCpy(To, Align(), From, Align(), Size);
  else
    B.CreateCall(F.getFunctionType(),
                 Load(B.getPtrTy(), Table, witnesses::InitializeWithCopy),
                 {To, From, Type})
        ->setCallingConv(F.getCallingConv());
  B.CreateCall(FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getPtrTy()},
                                 /*isVarArg=*/false),
               Load(B.getPtrTy(), Table, witnesses::Destroy), {Old, Type})
      ->setCallingConv(F.getCallingConv());
  B.CreateBr(Done);

  B.SetInsertPoint(Done);
  B.CreateRet(To);
  return F;
}

static bool isOnlyInTables(const Function &F) {
  return F.hasLocalLinkage() && all_of(F.users(), [](const User *By) {
           return isa<ConstantAggregate>(By);
         });
}

void xlto::shareAssignments(Module &M, Rewrites &Log) {
  Target T = Target::of(M);
  for (GlobalVariable &G : M.globals()) {
    if (!G.hasInitializer() ||
        !swift::hasSuffix(G, swift::suffix::ValueWitnesses))
      continue;
    auto At = [&](Extent Offset) { return Address{&G, T.bytes(Offset)}; };
    if (readInteger(At(witnesses::FlagsOffset), 4).value_or(UINT32_MAX) &
            (witnesses::IsNotBitwiseTakable | witnesses::IsIncomplete) ||
        readInteger(At(witnesses::SizeOffset), T.WordSize)
                .value_or(UINT64_MAX) > MaxSize)
      continue;
    DenseMap<int64_t, Constant *> Shared;
    SmallPtrSet<Function *, 2> Replaced;
    for (bool Takes : {false, true}) {
      Address Slot =
          At(Takes ? witnesses::AssignWithTake : witnesses::AssignWithCopy);
      auto *Own = dyn_cast_or_null<Function>(readPointer(Slot).start());
      if (!Own || !swift::isMangled(Own->getName()) || Own->arg_size() != 3 ||
          Own->getInstructionCount() < MinInstructions ||
          !isOnlyInTables(*Own) ||
          !Log.allow("share " + Own->getName() + " in " + G.getName()))
        continue;
      Shared[Slot.Offset] = &getShared(*Own, Takes);
      Replaced.insert(Own);
    }
    if (!Shared.empty())
      retargetFields(G, Shared);
    for (Function *Own : Replaced)
      if (Own->removeDeadConstantUsers(); Own->use_empty())
        Own->eraseFromParent();
  }
}
