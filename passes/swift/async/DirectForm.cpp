#include "passes/swift/async/DirectForm.h"
#include "abi/swift/Async.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::async;

std::optional<Parameters> Parameters::of(FunctionType *Type,
                                         AttributeList Attributes) {
  if (Type->isVarArg() || !Type->getReturnType()->isVoidTy() ||
      !swift::contextIndexIn(Attributes))
    return std::nullopt;
  for (auto Kind : {Attribute::ByVal, Attribute::ByRef, Attribute::InAlloca,
                    Attribute::Preallocated, Attribute::InReg, Attribute::Nest,
                    Attribute::StructRet, Attribute::SwiftError})
    if (Attributes.hasAttrSomewhere(Kind))
      return std::nullopt;
  Parameters Result{Type, {}};
  for (unsigned Index : seq(Type->getNumParams()))
    for (auto Kind : {Attribute::SwiftAsync, Attribute::SwiftSelf,
                      Attribute::ZExt, Attribute::SExt})
      if (Attributes.hasParamAttr(Index, Kind))
        Result.Attributes = Result.Attributes.addParamAttribute(
            Type->getContext(), Index, Kind);
  return Result;
}

Parameters Parameters::withContext(LLVMContext &Context,
                                   ArrayRef<llvm::Type *> Others) {
  SmallVector<llvm::Type *> All{PointerType::getUnqual(Context)};
  append_range(All, Others);
  return {FunctionType::get(llvm::Type::getVoidTy(Context), All, false),
          AttributeList().addParamAttribute(Context, 0, Attribute::SwiftAsync)};
}

unsigned Parameters::contextIndex() const {
  return *swift::contextIndexIn(Attributes);
}

SmallVector<Type *> Parameters::others() const {
  SmallVector<llvm::Type *> Types(Type->params());
  Types.erase(&Types[contextIndex()]);
  return Types;
}

std::optional<unsigned> Parameters::self() const {
  for (unsigned Index : seq(Type->getNumParams()))
    if (Attributes.hasParamAttr(Index, Attribute::SwiftSelf))
      return Index - (Index > contextIndex());
  return std::nullopt;
}

std::optional<SmallVector<unsigned>>
async::matchRegisters(const Parameters &Sender, const Parameters &Receiver) {
  SmallVector<Type *> Sent = Sender.others(), Wanted = Receiver.others();
  std::optional<unsigned> SentSelf = Sender.self();
  if ((Receiver.self() && !SentSelf) ||
      Sent.size() - SentSelf.has_value() !=
          Wanted.size() - Receiver.self().has_value())
    return std::nullopt;
  SmallVector<unsigned> Sources;
  unsigned Next = 0;
  for (auto [Index, Type] : enumerate(Wanted)) {
    Next += Next == SentSelf;
    Sources.push_back(Index == Receiver.self() ? *SentSelf : Next++);
    if (Sent[Sources.back()] != Type)
      return std::nullopt;
  }
  return Sources;
}

CallInst *Markers::emit(IRBuilderBase &B, const Suspension &What,
                        ArrayRef<Value *> Operands) {
  auto Found = find_if(Declared, [&](const auto &Each) {
    return Each.first.Is == What.Is && Each.first.Callee == What.Callee;
  });
  Function *Marker = Found == Declared.end() ? nullptr : Found->second;
  if (!Marker) {
    Marker = Function::Create(
        FunctionType::get(
            StructType::get(M.getContext(), What.Callee.Results.others()),
            map_to_vector(Operands, std::mem_fn(&Value::getType)), false),
        GlobalValue::ExternalLinkage,
        What.Is == Suspension::Hop ? "xlto.hop" : "xlto.await", M);
    Marker->setCallingConv(CallingConv::Swift);
    Marker->addFnAttr(SuspendsMark);
    Meaning[Marker] = &Declared.emplace_back(What, Marker).first;
  }
  CallInst *Call = B.CreateCall(Marker, Operands);
  Call->setCallingConv(CallingConv::Swift);
  return Call;
}

const Suspension *Markers::of(const Instruction &I) const {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call ? Meaning.lookup(Call->getCalledOperand()) : nullptr;
}

void Markers::erase() {
  for (Function *Marker : make_second_range(Declared)) {
    assert(Marker->use_empty() && "every suspension is lowered");
    Marker->eraseFromParent();
  }
  Declared.clear();
  Meaning.clear();
}

bool async::isSuspension(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && maySuspend(*Callee);
}

uint64_t async::frameSizeOf(const Function &F) {
  uint64_t Bytes = 0;
  for (const Instruction &I : F.front())
    if (const auto *Slot = dyn_cast<AllocaInst>(&I))
      if (auto Size = Slot->getAllocationSize(F.getDataLayout()))
        Bytes += Size->getKnownMinValue();
  return Bytes;
}

AllocaInst *async::makeSlot(Function &F, uint64_t Bytes) {
  return new AllocaInst(ArrayType::get(Type::getInt8Ty(F.getContext()), Bytes),
                        0, nullptr, swift::task::Alignment, "",
                        F.front().begin());
}
