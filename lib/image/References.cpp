#include "image/References.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace xlto;

void xlto::forEachAddress(Constant *C, const DataLayout &DL,
                          function_ref<void(Address)> Visit) {
  SmallVector<Constant *> Pending{C};
  // Expressions share their operands, so there can be many paths to each.
  SmallPtrSet<Constant *, 4> Seen;
  while (!Pending.empty()) {
    Constant *Inner = Pending.pop_back_val();
    if (isa<ConstantData>(Inner))
      continue;
    if (Address At = resolveAddress(Inner, DL))
      Visit(At);
    else if (auto *Label = dyn_cast<BlockAddress>(Inner))
      Visit({Label->getFunction()});
    else if (Seen.insert(Inner).second)
      for (Value *Operand : reverse(Inner->operand_values()))
        Pending.push_back(cast<Constant>(Operand));
  }
}

void xlto::forEachAddress(Function &F,
                          function_ref<void(Use &, Address)> Visit) {
  auto VisitOperands = [&](User &Holder) {
    for (Use &Operand : Holder.operands())
      if (auto *C = dyn_cast_or_null<Constant>(Operand.get()))
        forEachAddress(C, F.getDataLayout(),
                       [&](Address At) { Visit(Operand, At); });
  };
  // The function's own operands are its personality and its prefix data.
  VisitOperands(F);
  for (Instruction &I : instructions(F))
    VisitOperands(I);
}

void xlto::forEachUser(const Constant &C,
                       function_ref<void(const GlobalValue &)> Visit) {
  SmallVector<const User *> Pending(C.users());
  SmallPtrSet<const User *, 8> Seen;
  while (!Pending.empty()) {
    const User *Next = Pending.pop_back_val();
    if (const auto *I = dyn_cast<Instruction>(Next))
      Visit(*I->getFunction());
    else if (const auto *G = dyn_cast<GlobalValue>(Next))
      Visit(*G);
    else if (Seen.insert(Next).second)
      append_range(Pending, Next->users());
  }
}

bool xlto::hasOwnSection(const GlobalValue &G) {
  const auto *Variable = dyn_cast_or_null<GlobalVariable>(G.getAliaseeObject());
  return G.hasSection() || (Variable && Variable->hasImplicitSection());
}

bool xlto::isFinal(const GlobalValue &G) {
  return !G.isDeclarationForLinker() && !G.isInterposable() && G.isDSOLocal();
}
