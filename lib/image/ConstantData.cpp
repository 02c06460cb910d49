#include "image/ConstantData.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

using namespace xlto;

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
  Type *Word = G.getDataLayout().getIntPtrType(Context);
  Constant *Field = ConstantExpr::getInBoundsGetElementPtr(
      Type::getInt8Ty(Context), &G, ConstantInt::get(Word, Offset));
  return ConstantExpr::getTruncOrBitCast(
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
    if (Ty->isIntegerTy(32) && !isa<PtrToIntOperator>(Field))
      return makeRelativePointer(G, Offset, Entry->second);
    return ConstantExpr::getPointerCast(Entry->second, Ty);
  };
  G.setInitializer(mapFields(G, Retarget));
}
