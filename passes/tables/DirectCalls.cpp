// A call with one target becomes direct, and its load from the table goes. A
// call with several stays as it is, since comparisons would cost more than
// they save. But if none of them can throw, it needs no landing pad, and nor
// may its callers' calls.
//
// query/TableTargets.cpp has the argument that the targets are complete, and
// Unwinding.cpp the one about exceptions.

#include "passes/common/Copyable.h"
#include "passes/tables/Passes.h"
#include "query/TableTargets.h"
#include "query/Unwinding.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::tables;

static constexpr const char *PassName = "xlto-devirtualize";

static void remarkMissed(CallBase &Call, const Twine &Why) {
  OptimizationRemarkEmitter(Call.getFunction(), nullptr).emit([&] {
    return OptimizationRemarkMissed(PassName, "Indirect", &Call)
           << "a call stays indirect in "
           << ore::NV("Caller", Call.getFunction()) << ": " << Why.str();
  });
}

/// A cast between function types works through a pointer, but LLVM reasons
/// about direct calls.
static bool fits(const CallBase &Call, const Function &F) {
  auto IsPassedAlike = [&](const Argument &Parameter) {
    return all_of(std::array{Attribute::ByVal, Attribute::StructRet,
                             Attribute::SExt, Attribute::ZExt,
                             Attribute::InReg},
                  [&](Attribute::AttrKind Kind) {
                    return Parameter.hasAttribute(Kind) ==
                           Call.paramHasAttr(Parameter.getArgNo(), Kind);
                  });
  };
  return Call.getFunctionType() == F.getFunctionType() &&
         Call.getCallingConv() == F.getCallingConv() &&
         !Call.hasOperandBundles() && all_of(F.args(), IsPassedAlike);
}

static void makeDirect(CallBase &Call, Function &Target,
                       SmallVectorImpl<WeakTrackingVH> &Unused) {
  OptimizationRemarkEmitter(Call.getFunction(), nullptr).emit([&] {
    return OptimizationRemark(PassName, "Devirtualized", &Call)
           << "a call to " << ore::NV("Callee", &Target) << " is direct in "
           << ore::NV("Caller", Call.getFunction());
  });
  Unused.emplace_back(Call.getCalledOperand());
  Call.setCalledOperand(&Target);
  // These describe the targets of an indirect call.
  Call.setMetadata(LLVMContext::MD_prof, nullptr);
  Call.setMetadata(LLVMContext::MD_callees, nullptr);
}

/// The inliner would trade the size that was just gained for little speed.
static void limitInlining(const Function &Target, ArrayRef<CallBase *> Calls) {
  constexpr unsigned SizeOfCall = 8;
  auto IsCall = [](const User *By) { return isa<CallBase>(By); };
  if (Target.getInstructionCount() > SizeOfCall &&
      count_if(Target.users(), IsCall) > 1)
    for (CallBase *Call : Calls)
      Call->setIsNoInline();
}

static ClosedCalls findClosedCalls(Module &M, const Solution &Solved) {
  Targets Possible(M, Solved);
  ClosedCalls Closed;
  for (const LiftedCall &Each : Solved.tables().Calls) {
    if (!Solved.isLive(*Each.Call->getFunction()))
      continue;
    if (auto [Functions, OpenBecause] = Possible.of(Each); OpenBecause.empty())
      Closed[Each.Call] = to_vector(Functions);
    else
      remarkMissed(*Each.Call, OpenBecause);
  }
  return Closed;
}

bool xlto::makeCallsDirect(Module &M, const WholeProgram &Facts,
                           Rewrites &Log) {
  ClosedCalls Closed = findClosedCalls(M, Facts.Solved);
  if (Closed.empty())
    return true;
  Unwinding Exceptions(M, Facts.Outside, Closed);
  auto MayUnwind = [&](const Function *F) { return Exceptions.mayUnwind(*F); };
  SmallVector<WeakTrackingVH> Unused;
  MapVector<Function *, SmallVector<CallBase *, 1>> Made;
  for (const auto &[Call, Functions] : Closed) {
    StringRef Caller = Call->getFunction()->getName();
    if (Functions.size() != 1) {
      remarkMissed(*Call, "it has " + Twine(Functions.size()) + " targets");
      if (!Call->doesNotThrow() && none_of(Functions, MayUnwind) &&
          Log.allow("let a call not throw in " + Caller))
        Call->setDoesNotThrow();
      continue;
    }
    Function &Target = *Functions.front();
    if (!canCallDirectly(&Target)) {
      remarkMissed(*Call,
                   "a direct call of its target may mean something else");
    } else if (!fits(*Call, Target)) {
      remarkMissed(*Call, "its type is not that of its target");
    } else if (!Call->doesNotThrow() && Exceptions.isUnderstated(Target)) {
      remarkMissed(*Call, "an exception may pass through its target");
    } else if (Log.allow("devirtualize a call to " + Target.getName() + " in " +
                         Caller)) {
      makeDirect(*Call, Target, Unused);
      Made[&Target].push_back(Call);
    }
  }
  for (const auto &[Target, Calls] : Made)
    limitInlining(*Target, Calls);
  // The targets lived already, so the solution stands unless a load has gone.
  return !RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
}
