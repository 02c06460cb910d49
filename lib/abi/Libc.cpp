#include "abi/Libc.h"
#include "target/Target.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace xlto;

static constexpr StringLiteral ReboundMark = "xlto-rebound";

// From Linux's mman-common.h.
static constexpr unsigned WriteBit = 1;
static constexpr unsigned ExecuteBit = 2;

void xlto::forgetMeaningOf(Function &Declared) {
  Declared.addFnAttr(ReboundMark);
  // Only an allocator's calls are removed once they come into one function.
  if (!Declared.hasFnAttribute(Attribute::AllocKind))
    return;
  Declared.addFnAttr(Attribute::NoBuiltin);
  for (Attribute::AttrKind Kind :
       {Attribute::AllocKind, Attribute::Memory, Attribute::NoFree})
    Declared.removeFnAttr(Kind);
  Declared.removeFnAttr("alloc-family");
}

bool xlto::isRebound(const Function &F) {
  return F.hasFnAttribute(ReboundMark);
}

StringRef xlto::libraryCalleeOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->isDeclaration() && !isRebound(*Callee)
             ? Callee->getName()
             : "";
}

bool xlto::changesProtection(StringRef Name) {
  return is_contained({"mprotect", "__mprotect", "pkey_mprotect"}, Name);
}

static bool mayHaveBit(const CallBase &Call, unsigned Index, unsigned Bit,
                       unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 2;
  if (Index >= Call.arg_size())
    return true;
  const Value *Flags = Call.getArgOperand(Index);
  const Function &F = *Call.getFunction();
  // A wrapper passes on what its callers ask for.
  if (const auto *Parameter = dyn_cast<Argument>(Flags);
      Parameter && Depth < MaxDepth && F.hasLocalLinkage() &&
      !F.hasAddressTaken())
    return any_of(F.users(), [&](const User *By) {
      const auto *Outer = dyn_cast<CallBase>(By);
      return Outer && mayHaveBit(*Outer, Parameter->getArgNo(), Bit, Depth + 1);
    });
  return !Flags->getType()->isIntegerTy() ||
         Flags->getType()->getIntegerBitWidth() <= Bit ||
         !computeKnownBits(Flags, Call.getDataLayout()).Zero[Bit];
}

static StringRef calleeOf(const Value &V) {
  const auto *Call = dyn_cast<CallBase>(&V);
  return Call ? Call->getCalledOperand()->getName() : "";
}

static bool maps(StringRef Name) { return Name == "mmap" || Name == "mmap64"; }

/// Where the arguments of `mprotect` start, if this is a call of it.
static std::optional<unsigned> protectionArguments(const CallBase &Call) {
  if (Call.arg_size() < 3)
    return std::nullopt;
  if (changesProtection(calleeOf(Call)))
    return 0;
  const auto *Number = dyn_cast<ConstantInt>(Call.getArgOperand(0));
  uint64_t Mprotect = Target::of(*Call.getModule()).Mprotect;
  if (calleeOf(Call) == "syscall" && Number && Number->equalsInt(Mprotect))
    return 1;
  return std::nullopt;
}

bool xlto::mayUnprotectProgram(const CallBase &Call) {
  std::optional<unsigned> First = protectionArguments(Call);
  if (!First || !mayHaveBit(Call, *First + 2, WriteBit))
    return false;
  const Value *Pages = getUnderlyingObject(Call.getArgOperand(*First));
  return !maps(calleeOf(*Pages)) && !isNoAliasCall(Pages);
}

bool xlto::mayMapCode(const CallBase &Call) {
  std::optional<unsigned> First = protectionArguments(Call);
  return (First || maps(calleeOf(Call))) &&
         mayHaveBit(Call, First.value_or(0) + 2, ExecuteBit);
}

bool xlto::mayInstallSignalHandler(const CallBase &Call) {
  if (Call.arg_size() < 2 ||
      !is_contained({"signal", "sigaction", "sigset", "bsd_signal", "ssignal",
                     "sysv_signal", "__sysv_signal"},
                    calleeOf(Call)))
    return false;
  // SIG_IGN and SIG_DFL are small numbers.
  const auto *Handler = dyn_cast<Constant>(Call.getArgOperand(1));
  return !Handler || Handler->needsRelocation();
}
