#include "image/Image.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;

std::pair<Value *, int64_t> xlto::splitOffset(Value *Pointer,
                                              const DataLayout &DL) {
  APInt Offset(DL.getIndexTypeSizeInBits(Pointer->getType()), 0);
  Value *Base = Pointer->stripAndAccumulateConstantOffsets(
      DL, Offset, /*AllowNonInbounds=*/true);
  return {Base, Offset.getSExtValue()};
}

Address xlto::resolveAddress(Value *V, const DataLayout &DL) {
  match(V, m_PtrToInt(m_Value(V)));
  if (!V->getType()->isPointerTy())
    return {};
  auto [Base, Offset] = splitOffset(V, DL);
  bool IsNear = Offset > -MaxObjectSize && Offset < MaxObjectSize;
  return IsNear && isa<GlobalValue>(Base)
             ? Address{cast<GlobalValue>(Base), Offset}
             : Address{};
}

GlobalVariable *xlto::definedVariable(GlobalValue *G) {
  auto *Variable = dyn_cast_or_null<GlobalVariable>(G);
  return Variable && Variable->hasDefinitiveInitializer() ? Variable : nullptr;
}

uint64_t xlto::roomAt(Address At) {
  if (At.In)
    return At.In->bytesAt(At.Offset).size();
  GlobalVariable *G = definedVariable(At.Base);
  uint64_t Size =
      G ? G->getDataLayout().getTypeAllocSize(G->getValueType()) : 0;
  return Size - std::min<uint64_t>(At.Offset, Size);
}

/// A pointer, unless `Bytes` is given.
static Constant *readField(Address At, unsigned Bytes = 0) {
  GlobalVariable *G = definedVariable(At.Base);
  if (!G)
    return nullptr;
  const DataLayout &DL = G->getDataLayout();
  if (roomAt(At) < (Bytes ? Bytes : DL.getPointerSize()))
    return nullptr;
  Type *Ty = Bytes ? Type::getIntNTy(G->getContext(), Bytes * CHAR_BIT)
                   : static_cast<Type *>(G->getType());
  return ConstantFoldLoadFromConst(
      G->getInitializer(), Ty,
      APInt(DL.getIndexTypeSizeInBits(G->getType()), At.Offset), DL);
}

std::optional<uint64_t> xlto::readInteger(Address At, unsigned Bytes) {
  if (At.In && roomAt(At) >= Bytes) {
    uint64_t Number = 0;
    for (uint8_t Byte : reverse(At.In->bytesAt(At.Offset).take_front(Bytes)))
      Number = Number << CHAR_BIT | Byte;
    return Number;
  }
  if (auto *Number = dyn_cast_or_null<ConstantInt>(readField(At, Bytes)))
    return Number->getZExtValue();
  return std::nullopt;
}

Address xlto::readPointer(Address At) {
  if (At.In)
    return At.In->pointerAt(At.Offset);
  Constant *Field = readField(At);
  return Field ? resolveAddress(Field, At.Base->getDataLayout()) : Address{};
}

Address xlto::readRelativePointer(Address At) {
  if (At.In)
    return At.In->relativePointerAt(At.Offset);
  if (At.Base && Target::of(*At.Base->getParent()).HasFunctionTable)
    if (Address Absolute = readPointer(At);
        isa_and_nonnull<Function>(Absolute.Base))
      return Absolute;
  auto *Field = dyn_cast_or_null<ConstantExpr>(readField(At, 4));
  if (!Field)
    return {};
  int64_t Tag = 0;
  if (auto *Addend = Field->getOpcode() == Instruction::Add
                         ? dyn_cast<ConstantInt>(Field->getOperand(1))
                         : nullptr) {
    Tag = Addend->getSExtValue();
    Field = dyn_cast<ConstantExpr>(Field->getOperand(0));
  }
  ConstantExpr *Distance = Field && Field->getOpcode() == Instruction::Trunc
                               ? dyn_cast<ConstantExpr>(Field->getOperand(0))
                               : Field;
  const DataLayout &DL = At.Base->getDataLayout();
  if (!Distance || Distance->getOpcode() != Instruction::Sub ||
      resolveAddress(Distance->getOperand(1), DL) != At)
    return {};
  Address Pointee = resolveAddress(Distance->getOperand(0), DL);
  return Pointee ? Pointee + Tag : Address{};
}

std::optional<StringRef> xlto::readString(Address At) {
  if (At.In)
    return At.In->bytesAt(At.Offset).split('\0').first;
  StringRef Text;
  if (At.start() && getConstantStringInfo(At.Base, Text))
    return Text;
  return std::nullopt;
}
