// Compilers differ in how they group what goes in registers, so aggregates and
// wide integers are flattened. Variable arguments never count in a signature,
// since a call with no prototype looks variadic.

#include "lift/tables/Signatures.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::tables;

static void forEachScalar(Type &Whole, const DataLayout &DL,
                          function_ref<void(Type &)> Visit) {
  // A longer array is passed in memory.
  uint64_t ElementsLeft = 16;
  IntegerType *Word = DL.getIntPtrType(Whole.getContext());
  SmallVector<Type *> Pending{&Whole};
  while (!Pending.empty()) {
    Type &Ty = *Pending.pop_back_val();
    if (Ty.isArrayTy()) {
      uint64_t Count = std::min(Ty.getArrayNumElements(), ElementsLeft);
      ElementsLeft -= Count;
      Pending.append(Count, Ty.getArrayElementType());
      continue;
    }
    if (Ty.isStructTy())
      append_range(Pending, reverse(Ty.subtypes()));
    else if (Ty.isIntegerTy(2 * Word->getBitWidth()))
      Pending.append(2, Word);
    else
      Visit(Ty.isPointerTy() ? *Word : Ty);
  }
}

static bool isFloat(const Type &Ty) {
  return Ty.isFloatingPointTy() || Ty.isVectorTy();
}

std::string tables::signatureOf(const FunctionType &Type,
                                const DataLayout &DL) {
  std::string Text = "(";
  raw_string_ostream OS(Text);
  auto Spell = [&](ArrayRef<llvm::Type *> Types) {
    ListSeparator Comma;
    for (llvm::Type *Whole : Types)
      forEachScalar(*Whole, DL, [&](llvm::Type &Ty) {
        OS << Comma;
        if (Ty.isIntegerTy(DL.getPointerSizeInBits()))
          OS << "word";
        else if (isFloat(Ty))
          OS << 'f' << DL.getTypeSizeInBits(&Ty).getKnownMinValue();
        else
          OS << Ty;
      });
  };
  Spell(Type.params());
  OS << ") -> ";
  Spell(Type.getReturnType());
  return Text;
}

Registers::Registers(ArrayRef<Type *> Parameters, AttributeList Attributes,
                     const DataLayout &DL) {
  for (auto [Index, Parameter] : enumerate(Parameters))
    if (!Attributes.hasParamAttr(Index, Attribute::ByVal))
      forEachScalar(*Parameter, DL,
                    [&](Type &Ty) { ++(isFloat(Ty) ? Floats : Words); });
}

Registers::Registers(const Function &F)
    : Registers(F.getFunctionType()->params(), F.getAttributes(),
                F.getDataLayout()) {}

Registers::Registers(const CallBase &Call)
    : Registers(map_to_vector(Call.args(),
                              [](const Use &Each) { return Each->getType(); }),
                Call.getAttributes(), Call.getDataLayout()) {}

std::string Registers::text() const {
  return ("(" + Twine(Words) + " words, " + Twine(Floats) + " floats)").str();
}
