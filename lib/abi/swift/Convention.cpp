#include "abi/swift/Convention.h"
#include "abi/swift/Layout.h"
#include "abi/swift/Symbols.h"
#include "image/Image.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;
using namespace xlto::swift;

bool swift::isSwiftConvention(CallingConv::ID Convention) {
  return Convention == CallingConv::Swift ||
         Convention == CallingConv::SwiftTail;
}

static void appendRegisters(std::string &Text, Type *Whole) {
  SmallVector<Type *> Pending{Whole};
  while (!Pending.empty()) {
    Type *Ty = Pending.pop_back_val();
    if (Ty->isStructTy())
      append_range(Pending, reverse(Ty->subtypes()));
    else if (!Ty->isVoidTy())
      Text += Ty->isIntOrPtrTy() ? 'i' : 'f';
  }
}

Signature::Signature(const Function &F)
    : Signature(F.getCallingConv(), F.getFunctionType(), F.getAttributes()) {}

Signature::Signature(const CallBase &Call)
    : Signature(Call.getCallingConv(), Call.getFunctionType(),
                Call.getAttributes()) {}

Signature::Signature(CallingConv::ID Convention, FunctionType *Type,
                     AttributeList Attributes) {
  if (!isSwiftConvention(Convention))
    return;
  Text = Convention == CallingConv::SwiftTail ? "async(" : "(";
  unsigned AfterSelf = 0;
  for (auto [Index, Parameter] : enumerate(Type->params())) {
    // A method that cannot throw may override one that can.
    if (Attributes.hasParamAttr(Index, Attribute::SwiftError))
      continue;
    if (Attributes.hasParamAttr(Index, Attribute::SwiftSelf)) {
      Self = Index;
      Text += 's';
      continue;
    }
    AfterSelf += Self.has_value();
    appendRegisters(Text, Parameter);
  }
  Text += ')';
  appendRegisters(Text, Type->getReturnType());
  Witness = AfterSelf >= 2;
}

static bool takesFrameBuffer(AttributeList Attributes, const Module &M) {
  return Attributes.hasParamAttr(0, Attribute::NoAlias) &&
         std::cmp_equal(Attributes.getParamDereferenceableBytes(0),
                        Target::of(M).bytes(layout::FrameBuffer));
}

template <typename FunctionOrCall>
static bool hasShapeOfRamp(const FunctionOrCall &Callee, const Module &M) {
  Type *Result = Callee.getFunctionType()->getReturnType();
  if (Result->isStructTy() && Result->getStructNumElements())
    Result = Result->getStructElementType(0);
  return Callee.getCallingConv() == CallingConv::Swift &&
         Result->isPointerTy() && takesFrameBuffer(Callee.getAttributes(), M);
}

bool swift::isRamp(const Function &F) {
  return hasShapeOfRamp(F, *F.getParent());
}

bool swift::isRamp(const CallBase &Call) {
  return hasShapeOfRamp(Call, *Call.getModule());
}

bool swift::isContinuation(const Function &F) {
  return F.getCallingConv() == CallingConv::Swift &&
         F.getReturnType()->isVoidTy() && F.arg_size() >= 2 &&
         F.getArg(1)->getType()->isIntegerTy(1) &&
         takesFrameBuffer(F.getAttributes(), *F.getParent());
}

Function *swift::asyncFunctionOf(GlobalValue *Pointer) {
  // Where it holds an index, a call through it looks like any other load.
  if (!Pointer || !hasSuffix(*Pointer, "Tu") ||
      Target::of(*Pointer->getParent()).HasFunctionTable)
    return nullptr;
  auto *F = dyn_cast_or_null<Function>(readRelativePointer({Pointer}).start());
  return F && F->getCallingConv() == CallingConv::SwiftTail ? F : nullptr;
}

Value *swift::asyncPointerOf(Value *Callee) {
  Value *Pointer = nullptr;
  match(Callee, m_IntToPtr(m_Value(Callee)));
  if (match(Callee, m_c_Add(m_PtrToInt(m_Value(Pointer)),
                            m_SExt(m_Load(m_Deferred(Pointer))))) ||
      match(Callee,
            m_PtrAdd(m_Value(Pointer), m_SExt(m_Load(m_Deferred(Pointer))))))
    return Pointer;
  return nullptr;
}

bool swift::callsCapturedFunction(const Function &F) {
  auto FieldOf = [&](Value *Loaded) {
    auto *Load = dyn_cast_or_null<LoadInst>(Loaded);
    return Load ? splitOffset(Load->getPointerOperand(), F.getDataLayout())
                : std::pair<Value *, int64_t>();
  };
  return isForwarder(F) && any_of(instructions(F), [&](const Instruction &I) {
           auto *Call = dyn_cast<CallBase>(&I);
           if (!Call)
             return false;
           auto [Context, Offset] = FieldOf(Call->getCalledOperand());
           return isa_and_nonnull<Argument>(Context) &&
                  cast<Argument>(Context)->hasAttribute(Attribute::SwiftSelf) &&
                  FieldOf(
                      Call->getArgOperandWithAttribute(Attribute::SwiftSelf)) !=
                      std::pair(Context,
                                Offset + Target::of(*F.getParent()).WordSize);
         });
}
