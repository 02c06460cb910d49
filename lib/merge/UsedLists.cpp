#include "merge/Mergeable.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;

constexpr StringLiteral Used = "llvm.used";
constexpr StringLiteral CompilerUsed = "llvm.compiler.used";
constexpr StringLiteral AsideMark = ".xlto.";

void UsedLists::setAside(Module &M) {
  for (StringRef Name : {Used, CompilerUsed})
    if (GlobalVariable *List = M.getNamedGlobal(Name);
        List && List->hasAppendingLinkage())
      List->setName(Name + AsideMark + Twine(Count++));
}

static SmallVector<GlobalValue *> takeMembers(Module &M, StringRef Name) {
  SmallVector<GlobalValue *> Members;
  for (GlobalVariable &List : make_early_inc_range(M.globals())) {
    if (!List.hasAppendingLinkage() || !List.hasInitializer() ||
        List.getName().split(AsideMark).first != Name)
      continue;
    auto *Array = dyn_cast<ConstantArray>(List.getInitializer());
    List.eraseFromParent();
    if (!Array)
      continue;
    for (Value *Member : Array->operands())
      if (auto *G = dyn_cast<GlobalValue>(Member->stripPointerCasts()))
        Members.push_back(G);
    // It would still count as a user of each member.
    if (Array->use_empty())
      Array->destroyConstant();
  }
  return Members;
}

void UsedLists::join(Module &Merged) {
  appendToUsed(Merged, takeMembers(Merged, Used));
  appendToCompilerUsed(Merged, takeMembers(Merged, CompilerUsed));
}
