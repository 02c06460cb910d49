// An exception can leave a function only if a chain of possible calls leads
// from it to one that is unknown, and not declared free of exceptions.
//
// clang marks all of C as `nounwind`, and each call in it too. Yet programs do
// throw through C, from a callback or an error handler, and that works as long
// as they enter it through a pointer. So the marks count only in a function
// that is not itself so marked.
//
// LLVM marks most of libc too. Yet a cancelled thread unwinds from inside
// `fgets`, and a stream's callback may throw. Where the program may do either,
// a declaration's mark counts only if C++ enforces it, or the function has no
// effect but on memory that it is given or allocates.

#include "query/Unwinding.h"
#include "abi/Libc.h"
#include "image/References.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::tables;

/// As in a `noexcept` function, where the handler terminates.
static bool catchesAll(const CallBase &Call) {
  const auto *Invoke = dyn_cast<InvokeInst>(&Call);
  const LandingPadInst *Pad = Invoke ? Invoke->getLandingPadInst() : nullptr;
  return Pad && any_of(Pad->operands(), IsaPred<ConstantPointerNull>);
}

static bool mayUnwindThroughLibc(const Module &M, const World &Outside) {
  return !Outside.ForeignCode.empty() ||
         any_of(std::array{"pthread_cancel", "fopencookie", "dlopen",
                           "register_printf_specifier"},
                [&](StringRef Name) { return M.getFunction(Name); });
}

static bool surelyDoesNotThrow(const Function &F, bool LibcMayUnwind) {
  if (!F.doesNotThrow() || !F.isDeclaration() || isRebound(F))
    return false;
  StringRef Name = F.getName();
  return !LibcMayUnwind || F.isIntrinsic() ||
         F.onlyAccessesInaccessibleMemOrArgMem() || F.onlyReadsMemory() ||
         F.onlyWritesMemory() || Name.starts_with("_Z") ||
         Name.starts_with("__cxa_") || Name.starts_with("pthread_mutex_");
}

static bool stopsExceptions(const CallBase &Call) {
  if (Call.getFunction()->doesNotThrow() && !Call.isInlineAsm())
    return catchesAll(Call);
  // `doesNotThrow` would also take the callee's word.
  return Call.getAttributes().hasFnAttr(Attribute::NoUnwind);
}

Unwinding::Unwinding(const Module &M, const World &Outside,
                     const ClosedCalls &Closed) {
  bool LibcMayUnwind = mayUnwindThroughLibc(M, Outside);
  DenseMap<const Function *, SmallVector<const Function *, 2>> Callers,
      DirectCallers;
  for (const Function &F : M) {
    if (!isFinal(F) || !F.hasExactDefinition() || F.isPresplitCoroutine()) {
      if (!surelyDoesNotThrow(F, LibcMayUnwind))
        Open.insert(&F);
      continue;
    }
    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || stopsExceptions(*Call))
        continue;
      if (const Function *Callee = Call->getCalledFunction())
        DirectCallers[Callee].push_back(&F);
      else if (const auto *Known = Closed.find(const_cast<CallBase *>(Call));
               Known != Closed.end())
        for (const Function *Target : Known->second)
          Callers[Target].push_back(&F);
      else
        Open.insert(&F);
    }
  }
  for (size_t Next = 0; Next < Open.size(); ++Next) {
    const Function *F = Open[Next];
    Open.insert_range(Callers.lookup(F));
    Open.insert_range(DirectCallers.lookup(F));
    if (F->doesNotThrow())
      Understated.insert(F);
  }
  for (size_t Next = 0; Next < Understated.size(); ++Next)
    Understated.insert_range(DirectCallers.lookup(Understated[Next]));
}
