// A parameter dispatches if its function calls it, calls a pointer at a fixed
// offset from it, or passes it on to a parameter that dispatches. Its weight
// estimates how many such calls one run of the function makes.
//
// A call that gives constants to heavy parameters goes to a copy that has them
// built in. LLVM then makes the calls direct, and may inline them. The calls in
// a copy are treated alike, so a recursive function comes back to its own copy.
// Copies are made in order of calls saved per instruction, within the budget.
//
// Soundness: a copy is called only with the constants that it was made for, and
// nothing takes its address.

#include "abi/Libc.h"
#include "image/ConstantData.h"
#include "image/References.h"
#include "passes/common/Copyable.h"
#include "passes/common/Growth.h"
#include "passes/tables/Passes.h"
#include "query/Heat.h"
#include "query/Unwinding.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"
#include <map>

using namespace llvm;
using namespace xlto;

static constexpr const char *PassName = "xlto-specialize";

/// The parameter that `Call` dispatches on, if any.
static Argument *dispatcherOf(CallBase &Call) {
  Value *Source = Call.getCalledOperand();
  if (auto *Load = dyn_cast<LoadInst>(Source); Load && Load->isSimple())
    Source = Load->getPointerOperand()->stripInBoundsConstantOffsets();
  return dyn_cast<Argument>(Source);
}

/// A direct call saves little by itself. It is inlining that pays.
static bool isSmall(const Function *F) {
  constexpr unsigned MaxInstructions = 64;
  return !F->isDeclaration() && F->getInstructionCount() <= MaxInstructions;
}

/// The function that `V` is, or those in the constant table that it points to.
static SmallVector<Function *> functionsIn(Value &V, const DataLayout &DL) {
  if (auto *F = dyn_cast<Function>(&V))
    return {F};
  Address At = isa<Constant>(V) ? resolveAddress(&V, DL) : Address();
  auto *Table = dyn_cast_or_null<GlobalVariable>(At.Base);
  SmallVector<Function *> Functions;
  if (Table && Table->isConstant() && isFinal(*Table) &&
      Table->hasDefinitiveInitializer())
    forEachField(*Table, [&](int64_t, Constant *Field) {
      if (auto *F = dyn_cast<Function>(Field->stripPointerCastsAndAliases()))
        Functions.push_back(F);
    });
  return Functions;
}

namespace {

class Specializer {
public:
  Specializer(Module &M, const Solution &Solved, double Percent, Rewrites &Log)
      : M(M), Solved(Solved), Percent(Percent), Log(Log) {}

  void run() {
    weigh();
    std::multimap<double, CallBase *, std::greater<>> Calls;
    for (Function &F : M)
      if (any_of(F.args(), [&](Argument &A) { return Weights.contains(&A); }))
        for (User *By : F.users())
          if (auto *Call = dyn_cast<CallBase>(By);
              Call && Call->getCalledFunction() == &F && pays(*Call))
            Calls.emplace(savedBy(*Call) / F.getInstructionCount(), Call);
    if (Calls.empty())
      return;
    Budget.emplace(M, Solved, Percent);
    for (auto [Gain, Call] : Calls)
      for (Pending = {Call}; !Pending.empty();)
        specialize(*Pending.pop_back_val());
  }

private:
  /// A constant or null for each parameter.
  using Binding = std::pair<Function *, SmallVector<Constant *, 4>>;

  bool isEligible(Function &F) const {
    return canChange(F) && Solved.isLive(F) && !F.hasOptSize() &&
           !F.hasFnAttribute(Attribute::Cold) &&
           (!isSwiftCode(F) || isMain(F.getName()));
  }

  double heatOf(Instruction &I) {
    Function &F = *I.getFunction();
    return Blocks.try_emplace(&F, F).first->second.of(*I.getParent());
  }

  void weigh() {
    SmallVector<Argument *> Raised;
    auto Raise = [&](Argument &Parameter, double To) {
      // Doubling bounds how often a weight can rise.
      To = std::min(To, Heat::Max);
      if (Parameter.hasPassPointeeByValueCopyAttr() ||
          To <= 2 * Weights.lookup(&Parameter))
        return;
      Weights[&Parameter] = To;
      Raised.push_back(&Parameter);
    };
    for (const tables::LiftedCall &Each : Solved.tables().Calls)
      if (Argument *Parameter = dispatcherOf(*Each.Call);
          Parameter && isEligible(*Parameter->getParent()))
        Raise(*Parameter, heatOf(*Each.Call));
    while (!Raised.empty()) {
      Argument &Parameter = *Raised.pop_back_val();
      Function &F = *Parameter.getParent();
      for (User *By : F.users()) {
        auto *Call = dyn_cast<CallBase>(By);
        auto *Passed =
            Call && Call->getCalledFunction() == &F
                ? dyn_cast<Argument>(Call->getArgOperand(Parameter.getArgNo()))
                : nullptr;
        if (Passed && isEligible(*Passed->getParent()))
          Raise(*Passed, Passed == &Parameter
                             ? Heat::Hot
                             : heatOf(*Call) * Weights.lookup(&Parameter));
      }
    }
  }

  bool isWorthBinding(Value &Given, const Function &Callee) {
    SmallVector<Function *> Functions = functionsIn(Given, M.getDataLayout());
    if (none_of(Functions, isSmall) || !all_of(Functions, canCallDirectly))
      return false;
    if (!Exceptions)
      Exceptions.emplace(M, Solved.world(), tables::ClosedCalls());
    return Callee.doesNotThrow() || none_of(Functions, [&](const Function *F) {
             return Exceptions->isUnderstated(*F);
           });
  }

  Binding bindingOf(CallBase &Call) {
    Binding Result{Call.getCalledFunction(), {}};
    for (auto [Parameter, Given] : zip(Result.first->args(), Call.args()))
      Result.second.push_back(Weights.contains(&Parameter) &&
                                      isWorthBinding(*Given, *Result.first)
                                  ? cast<Constant>(Given)
                                  : nullptr);
    return Result;
  }

  /// The indirect calls that go, for one run of `Call`.
  double savedBy(CallBase &Call) {
    auto [F, Constants] = bindingOf(Call);
    double Sum = 0;
    for (auto [Parameter, Bound] : zip(F->args(), Constants))
      Sum += Bound ? Weights.lookup(&Parameter) : 0;
    return Sum;
  }

  bool pays(CallBase &Call) {
    Function &Caller = *Call.getFunction();
    std::optional<Function::ProfileCount> Count = Caller.getEntryCount();
    double Saved = savedBy(Call);
    if (Saved == 0 || !isEligible(Caller))
      return false;
    return Saved * heatOf(Call) *
               (Count ? static_cast<double>(Count->getCount()) : 1) >=
           Heat::Hot;
  }

  void specialize(CallBase &Call) {
    Binding Wanted = bindingOf(Call);
    Function &Callee = *Wanted.first;
    Function &Caller = *Call.getFunction();
    OptimizationRemarkEmitter Remarks(&Caller, nullptr);
    bool IsNew = !Copies.contains(Wanted);
    if (IsNew && !canCopy(Callee))
      return;
    if (IsNew && !Budget->allows(Callee.getInstructionCount())) {
      Remarks.emit([&] {
        return OptimizationRemarkMissed(PassName, "OverBudget", &Call)
               << ore::NV("Callee", &Callee) << " is not specialized in "
               << ore::NV("Caller", &Caller) << ": the budget is spent";
      });
      return;
    }
    if (!Log.allow("specialize " + Callee.getName() + " in " +
                   Caller.getName()))
      return;
    Remarks.emit([&] {
      return OptimizationRemark(PassName, "Specialized", &Call)
             << ore::NV("Callee", &Callee) << " is specialized in "
             << ore::NV("Caller", &Caller) << ": its callback is constant";
    });
    if (IsNew)
      Copies[Wanted] = &copy(Wanted);
    Call.setCalledFunction(Copies[Wanted]);
    if (IsNew)
      Budget->update(Caller);
    else
      Budget->releaseIfUnused(Callee);
  }

  Function &copy(const Binding &For) {
    Function &Copy = makeSpecialCopy(*For.first, For.first->getName());
    for (auto [Parameter, Bound] : zip(Copy.args(), For.second))
      if (Bound)
        Parameter.replaceAllUsesWith(Bound);
    for (Instruction &I : instructions(Copy))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction() && savedBy(*Call) > 0)
        Pending.push_back(Call);
    return Copy;
  }

  Module &M;
  const Solution &Solved;
  double Percent;
  Rewrites &Log;
  std::optional<Growth> Budget;
  std::optional<tables::Unwinding> Exceptions;
  DenseMap<const Argument *, double> Weights;
  DenseMap<const Function *, BlockHeat> Blocks;
  std::map<Binding, Function *> Copies;
  SmallVector<CallBase *> Pending;
};

} // namespace

void xlto::specializeCallbacks(Module &M, const Solution &Solved, Rewrites &Log,
                               double GrowthPercent) {
  // A call that KCFI checks cannot become direct by a change of its operand.
  if (!M.getModuleFlag("kcfi"))
    Specializer(M, Solved, GrowthPercent, Log).run();
}
