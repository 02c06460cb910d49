// A call with one target becomes direct, and its load from the table goes. A
// call with several stays as it is, since comparisons would cost more than
// they save. But if none of them can throw, it needs no landing pad, and nor
// may its callers' calls.
//
// lift/tables/Targets.cpp has the argument that the targets are complete. A
// function cannot throw unless a chain of possible calls leads from it to one
// that is unknown or resumes an exception.

#include "passes/DirectCalls.h"
#include "lift/tables/Targets.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::tables;

static constexpr const char *PassName = "xlto-devirtualize";

using ClosedCalls = MapVector<CallBase *, SmallVector<Function *, 1>>;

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
         !F.hasFnAttribute(Attribute::ReturnsTwice) &&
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

static DenseSet<const Function *> findThrowers(Module &M,
                                               const ClosedCalls &Closed) {
  SetVector<const Function *> Throwers;
  DenseMap<const Function *, SmallVector<const Function *, 2>> Callers;
  for (Function &F : M) {
    if (F.doesNotThrow())
      continue;
    if (!F.hasExactDefinition() || F.isPresplitCoroutine()) {
      Throwers.insert(&F);
      continue;
    }
    // Whatever an invoke throws may pass its landing pad by. Without a throw,
    // no `resume` is reached.
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || Call->doesNotThrow())
        continue;
      if (Function *Callee = Call->getCalledFunction())
        Callers[Callee].push_back(&F);
      else if (auto *Known = Closed.find(Call); Known != Closed.end())
        for (Function *Target : Known->second)
          Callers[Target].push_back(&F);
      else
        Throwers.insert(&F);
    }
  }
  for (size_t Next = 0; Next < Throwers.size(); ++Next)
    Throwers.insert_range(Callers.lookup(Throwers[Next]));
  return {Throwers.begin(), Throwers.end()};
}

static void markNotThrowing(Module &M, const ClosedCalls &Closed,
                            Rewrites &Log) {
  DenseSet<const Function *> Throwers = findThrowers(M, Closed);
  for (const auto &[Call, Functions] : Closed)
    if (!Call->doesNotThrow() &&
        none_of(Functions, [&](Function *F) { return Throwers.contains(F); }) &&
        Log.allow("let a call not throw in " + Call->getFunction()->getName()))
      Call->setDoesNotThrow();
}

void DirectCallsPass::rewrite(Module &M, const WholeProgram &Facts,
                              Rewrites &Log) {
  Targets Possible(M, Facts.Solved);
  ClosedCalls Closed;
  SmallVector<WeakTrackingVH> Unused;
  MapVector<Function *, SmallVector<CallBase *, 1>> Made;
  for (const LiftedCall &Each : Facts.Solved.tables().Calls) {
    CallBase &Call = *Each.Call;
    if (!Facts.Solved.isLive(*Call.getFunction()))
      continue;
    auto [Functions, OpenBecause] = Possible.of(Each);
    if (!OpenBecause.empty()) {
      remarkMissed(Call, OpenBecause);
    } else if (Functions.size() != 1) {
      remarkMissed(Call, "it has " + Twine(Functions.size()) + " targets");
      Closed[&Call] = to_vector(Functions);
    } else if (!fits(Call, *Functions.front())) {
      remarkMissed(Call, "its type is not that of its target");
    } else if (Log.allow("devirtualize a call to " +
                         Functions.front()->getName() + " in " +
                         Call.getFunction()->getName())) {
      makeDirect(Call, *Functions.front(), Unused);
      Made[Functions.front()].push_back(&Call);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
  for (const auto &[Target, Calls] : Made)
    limitInlining(*Target, Calls);
  if (!Closed.empty())
    markNotThrowing(M, Closed, Log);
}
