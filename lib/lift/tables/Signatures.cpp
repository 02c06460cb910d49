// Compilers differ in how they group what goes in registers, so aggregates are
// flattened. rustc also widens the parts of a struct where clang does not, so
// in a program from both only the kind of each register counts. Variable
// arguments never count, since a call with no prototype looks variadic.

#include "lift/tables/Signatures.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto::tables;

Signatures::Signatures(const Module &M) : DL(M.getDataLayout()) {
  auto IsRustc = [](const MDNode *Compiler) {
    const auto *Name = dyn_cast<MDString>(Compiler->getOperand(0));
    return Name && Name->getString().starts_with("rustc");
  };
  const NamedMDNode *Compilers = M.getNamedMetadata("llvm.ident");
  KeepsWidths = !Compilers || none_of(Compilers->operands(), IsRustc) ||
                all_of(Compilers->operands(), IsRustc);
}

static void spellPart(Type &Whole, const DataLayout &DL, bool WithWidths,
                      raw_ostream &OS, ListSeparator &Comma) {
  SmallVector<Type *> Pending{&Whole};
  while (!Pending.empty()) {
    Type &Ty = *Pending.pop_back_val();
    if (Ty.isAggregateType()) {
      append_range(Pending, reverse(Ty.subtypes()));
    } else if (Ty.isPointerTy() || Ty.isIntegerTy(DL.getPointerSizeInBits()) ||
               (Ty.isIntegerTy() && !WithWidths)) {
      OS << Comma << "word";
    } else if (Ty.isFloatingPointTy() || Ty.isVectorTy()) {
      OS << Comma << 'f';
      if (WithWidths)
        OS << DL.getTypeSizeInBits(&Ty).getKnownMinValue();
    } else {
      OS << Comma << Ty;
    }
  }
}

std::string Signatures::spell(const FunctionType &Type, bool WithWidths) const {
  std::string Text = "(";
  raw_string_ostream OS(Text);
  ListSeparator Parameters, Results;
  for (llvm::Type *Parameter : Type.params())
    spellPart(*Parameter, DL, WithWidths, OS, Parameters);
  OS << ") -> ";
  spellPart(*Type.getReturnType(), DL, WithWidths, OS, Results);
  return Text;
}
