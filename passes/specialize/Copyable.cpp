#include "passes/specialize/Copyable.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

bool xlto::isSwiftCode(const Function &F) {
  return isSwiftConvention(F.getCallingConv()) || isMangled(F.getName()) ||
         F.getName() == "main";
}

bool xlto::canChange(const Function &F) {
  return !F.isDeclarationForLinker() && !F.hasOptNone() &&
         !F.hasFnAttribute(Attribute::Naked) && !F.isPresplitCoroutine();
}

bool xlto::canCopy(const Function &F) {
  if (!canChange(F) || F.isInterposable() || F.isVarArg() || F.hasSection() ||
      F.hasPrefixData() || F.hasPrologueData())
    return false;
  return none_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const auto *Asm =
        Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
    // Assembly may define labels, which can exist only once.
    return I.getParent()->hasAddressTaken() ||
           (Call && Call->cannotDuplicate()) ||
           (Asm && !Asm->getAsmString().empty());
  });
}

Function &xlto::makeSpecialCopy(Function &F, StringRef Original) {
  std::string Name = (Original + ".specialized").str();
  for (unsigned Number = 1; F.getParent()->getNamedValue(Name); ++Number)
    Name = (Original + ".specialized." + Twine(Number)).str();
  ValueToValueMapTy Map;
  Function &Copy = *CloneFunction(&F, Map);
  Copy.setName(Name);
  Copy.setLinkage(GlobalValue::InternalLinkage);
  Copy.setComdat(nullptr);
  return Copy;
}

bool xlto::canCallDirectly(const Function *F) {
  return !F->hasFnAttribute(Attribute::ReturnsTwice) &&
         !F->hasFnAttribute("dontcall-error") &&
         !F->hasFnAttribute("dontcall-warn");
}

bool xlto::canInline(CallInst &Call, Function &Callee) {
  Function &Caller = *Call.getFunction();
  auto Fits = [&](StringRef Name) {
    return !Callee.hasFnAttribute(Name) ||
           Callee.getFnAttribute(Name) == Caller.getFnAttribute(Name);
  };
  return &Callee != &Caller && !Call.isNoInline() && !Call.isMustTailCall() &&
         Callee.getCallingConv() != CallingConv::SwiftTail &&
         Callee.getCallingConv() == Call.getCallingConv() && canCopy(Callee) &&
         Fits("target-cpu") && Fits("target-features") &&
         AttributeFuncs::areInlineCompatible(Caller, Callee) &&
         isInlineViable(Callee).isSuccess() &&
         none_of(instructions(Callee), [](Instruction &I) {
           return isa<AllocaInst>(I) && !cast<AllocaInst>(I).isStaticAlloca();
         });
}
