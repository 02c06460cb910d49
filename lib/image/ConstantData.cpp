#include "image/ConstantData.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;

Address xlto::resolveAddress(Value *V, const DataLayout &DL) {
  match(V, m_PtrToInt(m_Value(V)));
  if (!V->getType()->isPointerTy())
    return {};
  APInt Offset(DL.getIndexTypeSizeInBits(V->getType()), 0);
  auto *Base = dyn_cast<GlobalValue>(V->stripAndAccumulateConstantOffsets(
      DL, Offset, /*AllowNonInbounds=*/true));
  return Base && Offset.abs().ult(MaxObjectSize)
             ? Address{Base, Offset.getSExtValue()}
             : Address{};
}

GlobalVariable *xlto::definedVariable(GlobalValue *G) {
  auto *Variable = dyn_cast_or_null<GlobalVariable>(G);
  return Variable && Variable->hasDefinitiveInitializer() ? Variable : nullptr;
}

static Constant *readField(Address At, unsigned Bytes, bool AsPointer) {
  GlobalVariable *G = definedVariable(At.Base);
  if (!G || At.Offset < 0)
    return nullptr;
  const DataLayout &DL = G->getDataLayout();
  if (static_cast<uint64_t>(At.Offset) + Bytes >
      DL.getTypeAllocSize(G->getValueType()))
    return nullptr;
  LLVMContext &Context = G->getContext();
  Type *Ty = AsPointer ? static_cast<Type *>(PointerType::getUnqual(Context))
                       : IntegerType::get(Context, Bytes * 8);
  return ConstantFoldLoadFromConst(G->getInitializer(), Ty,
                                   APInt(64, At.Offset), DL);
}

std::optional<uint64_t> xlto::readInteger(Address At, unsigned Bytes) {
  if (auto *Number = dyn_cast_or_null<ConstantInt>(readField(At, Bytes, false)))
    return Number->getZExtValue();
  return std::nullopt;
}

Address xlto::readPointer(Address At) {
  Constant *Field = readField(At, 8, true);
  return Field ? resolveAddress(Field, At.Base->getDataLayout()) : Address{};
}

Address xlto::readRelativePointer(Address At) {
  auto *Field = dyn_cast_or_null<ConstantExpr>(readField(At, 4, false));
  if (!Field)
    return {};
  int64_t Tag = 0;
  if (auto *Addend = Field->getOpcode() == Instruction::Add
                         ? dyn_cast<ConstantInt>(Field->getOperand(1))
                         : nullptr) {
    Tag = Addend->getSExtValue();
    Field = dyn_cast<ConstantExpr>(Field->getOperand(0));
  }
  if (!Field || Field->getOpcode() != Instruction::Trunc)
    return {};
  auto *Distance = dyn_cast<ConstantExpr>(Field->getOperand(0));
  const DataLayout &DL = At.Base->getDataLayout();
  if (!Distance || Distance->getOpcode() != Instruction::Sub ||
      resolveAddress(Distance->getOperand(1), DL) != At)
    return {};
  Address Target = resolveAddress(Distance->getOperand(0), DL);
  return Target ? Target + Tag : Address{};
}

std::optional<StringRef> xlto::readString(Address At) {
  StringRef Text;
  if (At.start() && getConstantStringInfo(At.Base, Text))
    return Text;
  return std::nullopt;
}

static int64_t offsetOfElement(Type *Aggregate, unsigned Index,
                               const DataLayout &DL) {
  if (auto *Struct = dyn_cast<StructType>(Aggregate))
    return DL.getStructLayout(Struct)->getElementOffset(Index);
  return Index * DL.getTypeAllocSize(Aggregate->getArrayElementType());
}

static Constant *withElements(Constant *Old, ArrayRef<Constant *> Elements) {
  if (equal(Elements, Old->operand_values()))
    return Old;
  if (auto *Struct = dyn_cast<StructType>(Old->getType()))
    return ConstantStruct::get(Struct, Elements);
  return ConstantArray::get(cast<ArrayType>(Old->getType()), Elements);
}

/// Rebuilds an initializer from what `Map` makes of its fields.
static Constant *mapFields(const GlobalVariable &G,
                           function_ref<Constant *(int64_t, Constant *)> Map) {
  struct Aggregate {
    Constant *Old;
    int64_t Offset;
    /// Where its elements start in `Done`.
    size_t First;
  };
  SmallVector<Aggregate> Open;
  SmallVector<Constant *> Done;
  auto Enter = [&](Constant *C, int64_t Offset) {
    if (isa<ConstantStruct, ConstantArray>(C))
      Open.push_back({C, Offset, Done.size()});
    else
      Done.push_back(Map(Offset, C));
  };
  Enter(const_cast<Constant *>(G.getInitializer()), 0);
  while (!Open.empty()) {
    auto [Old, Offset, First] = Open.back();
    if (unsigned Index = Done.size() - First; Index < Old->getNumOperands()) {
      Enter(Old->getAggregateElement(Index),
            Offset + offsetOfElement(Old->getType(), Index, G.getDataLayout()));
      continue;
    }
    Constant *New = withElements(Old, ArrayRef(Done).drop_front(First));
    Done.truncate(First);
    Done.push_back(New);
    Open.pop_back();
  }
  return Done.front();
}

void xlto::forEachField(const GlobalVariable &G,
                        function_ref<void(int64_t, Constant *)> Visit) {
  mapFields(G, [&](int64_t Offset, Constant *Field) {
    Visit(Offset, Field);
    return Field;
  });
}

static Constant *makeRelativePointer(GlobalVariable &G, int64_t Offset,
                                     Constant *Target) {
  LLVMContext &Context = G.getContext();
  Type *Word = Type::getInt64Ty(Context);
  Constant *Field = ConstantExpr::getInBoundsGetElementPtr(
      Type::getInt8Ty(Context), &G, ConstantInt::get(Word, Offset));
  return ConstantExpr::getTrunc(
      ConstantExpr::getSub(ConstantExpr::getPtrToInt(Target, Word),
                           ConstantExpr::getPtrToInt(Field, Word)),
      Type::getInt32Ty(Context));
}

void xlto::retargetFields(GlobalVariable &G,
                          const DenseMap<int64_t, Constant *> &Targets) {
  auto Retarget = [&](int64_t Offset, Constant *Field) {
    auto Entry = Targets.find(Offset);
    if (Entry == Targets.end())
      return Field;
    Type *Ty = Field->getType();
    if (!Entry->second)
      return Constant::getNullValue(Ty);
    if (Entry->second->getType() == Ty)
      return Entry->second;
    if (Ty->isIntegerTy(32))
      return makeRelativePointer(G, Offset, Entry->second);
    return ConstantExpr::getPointerCast(Entry->second, Ty);
  };
  G.setInitializer(mapFields(G, Retarget));
}
