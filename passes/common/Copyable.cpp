#include "passes/common/Copyable.h"
#include "abi/Libc.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "image/References.h"
#include "passes/common/Stack.h"
#include "llvm/ADT/StringExtras.h"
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
         isMain(F.getName());
}

bool xlto::canChange(const Function &F) {
  return !F.isDeclarationForLinker() && !F.hasOptNone() &&
         !F.hasFnAttribute(Attribute::Naked) && !F.isPresplitCoroutine() &&
         (!isAsync(F) || F.getCallingConv() == CallingConv::SwiftTail);
}

bool xlto::canCopy(const Function &F) {
  if (!canChange(F) || !isFinal(F) || F.isVarArg() || F.hasSection() ||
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

/// Searches by halves, as a function may have thousands of copies.
std::string xlto::freeCopyName(const Module &M, StringRef Original) {
  auto NameOf = [&](unsigned Number) {
    return (Original + ".specialized" + (Number ? "." + utostr(Number) : ""))
        .str();
  };
  unsigned Free = 0;
  while (M.getNamedValue(NameOf(Free)))
    Free = 2 * Free + 1;
  for (unsigned Taken = Free / 2; Taken + 1 < Free;) {
    unsigned Middle = (Taken + Free) / 2;
    (M.getNamedValue(NameOf(Middle)) ? Taken : Free) = Middle;
  }
  return NameOf(Free);
}

Function &xlto::makeSpecialCopy(Function &F, StringRef Original) {
  std::string Name = freeCopyName(*F.getParent(), Original);
  ValueToValueMapTy Map;
  Function &Copy = *CloneFunction(&F, Map);
  Copy.setName(Name);
  Copy.setLinkage(GlobalValue::InternalLinkage);
  Copy.setComdat(nullptr);
  return Copy;
}

Align xlto::alignmentOf(const Function &F) {
  constexpr Align ForSpeed = Align::Constant<16>();
  return std::max(F.getAlign().valueOrOne(),
                  F.hasOptSize() ? Align() : ForSpeed);
}

bool xlto::canCallDirectly(const Function *F) {
  // LLVM would go by the name, or the body that it sees.
  return isFinal(*F) && !F->hasFnAttribute(Attribute::ReturnsTwice) &&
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
         hasStackToInline(Caller, Callee) &&
         none_of(instructions(Callee), [](Instruction &I) {
           return isa<AllocaInst>(I) && !cast<AllocaInst>(I).isStaticAlloca();
         });
}
