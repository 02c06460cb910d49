#include "abi/swift/Symbols.h"
#include "passes/common/Copyable.h"
#include "passes/remove/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;
using namespace xlto;

static Function &declareTrap(Module &M) {
  Function &Trap = *Function::createWithDefaultAttr(
      FunctionType::get(Type::getVoidTy(M.getContext()), false),
      GlobalValue::InternalLinkage, 0, swift::TrapName, &M);
  for (Attribute::AttrKind Kind :
       {Attribute::Cold, Attribute::NoInline, Attribute::NoUnwind,
        Attribute::MinSize, Attribute::OptimizeForSize})
    Trap.addFnAttr(Kind);
  return Trap;
}

Function &xlto::getTrap(Module &M) {
  if (Function *Known = M.getFunction(swift::TrapName))
    return *Known;
  Function &Trap = declareTrap(M);
  IRBuilder<> Builder(BasicBlock::Create(M.getContext(), "", &Trap));
  constexpr StringLiteral Message =
      "xlto removed this method as unreachable. Keep it with "
      "--xlto-keep=GLOB, or link with --xlto-passes=none.\n";

  // Weak, since a program may have no C library.
  IntegerType *Size = Builder.getIntPtrTy(M.getDataLayout());
  FunctionType *WriteType = FunctionType::get(
      Size, {Builder.getInt32Ty(), Builder.getPtrTy(), Size}, false);
  // Elsewhere it could need an import, or a driver, that nothing else does.
  bool Explains = Target::of(M).HasVirtualMemory;
  GlobalValue *Write = M.getNamedValue("write");
  if (Explains && !Write)
    Write = Function::Create(WriteType, GlobalValue::ExternalWeakLinkage,
                             "write", M);
  // One that the program defines may be anything, and may be dead.
  if (Explains && isa<Function>(Write) && Write->isDeclaration()) {
    BasicBlock *Explain = BasicBlock::Create(M.getContext(), "", &Trap);
    BasicBlock *Stop = BasicBlock::Create(M.getContext(), "", &Trap);
    Builder.CreateCondBr(Builder.CreateIsNotNull(Write), Explain, Stop);
    Builder.SetInsertPoint(Explain);
    constexpr unsigned StandardError = 2;
    Builder.CreateCall(WriteType, Write,
                       {Builder.getInt32(StandardError),
                        Builder.CreateGlobalString(Message),
                        ConstantInt::get(Size, Message.size())});
    Builder.CreateBr(Stop);
    Builder.SetInsertPoint(Stop);
  }
  Builder.CreateIntrinsic(Intrinsic::trap, {});
  Builder.CreateUnreachable();
  return Trap;
}

Function &xlto::makeTrapFor(Function &Dead, uint32_t Serial) {
  Function &Shared = getTrap(*Dead.getParent());
  Function &Stub = declareTrap(*Dead.getParent());
  Stub.setAlignment(alignmentOf(Dead));
  Stub.setUnnamedAddr(Dead.getUnnamedAddr());
  // Control flow integrity may check an address whose call was inlined.
  SmallVector<MDNode *> Types;
  Dead.getMetadata(LLVMContext::MD_type, Types);
  for (MDNode *Each : Types)
    Stub.addMetadata(LLVMContext::MD_type, *Each);
  IRBuilder<> Builder(BasicBlock::Create(Dead.getContext(), "", &Stub));
  // Even `--icf=all` leaves code apart that loads different numbers.
  if (!Dead.hasGlobalUnnamedAddr())
    Builder.CreateCall(
        InlineAsm::get(
            FunctionType::get(Builder.getVoidTy(), Builder.getInt32Ty(), false),
            "", "r", /*hasSideEffects=*/true),
        Builder.getInt32(Serial));
  // A jump needs no frame, and so no unwind table.
  Stub.removeFnAttr(Attribute::UWTable);
  Builder.CreateCall(&Shared)->setTailCallKind(
      Target::of(*Dead.getParent()).HasFunctionTable ? CallInst::TCK_None
                                                     : CallInst::TCK_MustTail);
  Builder.CreateRetVoid();
  return Stub;
}

bool xlto::isTrap(const GlobalValue &G) {
  return G.getName().starts_with(swift::TrapName);
}
