// Swift passes a generic function its types as metadata and witness tables.
// Where a call passes constant ones, this pass makes a copy of the function
// with those constants in place, and folds the loads from them: sizes become
// numbers and witnesses become direct calls. The copy's own calls may then pass
// constants, so the pass runs in rounds, up to a fixed depth.
//
// A copy is free if it replaces the original at every live call. Other copies
// are paid for from a budget, those that run in loops first.
//
// Soundness: a copy is only called with the very values that were put in it,
// and only parts of tables that are never written are folded. Swift cannot
// observe which copy of a function runs. Polymorphic recursion makes its types
// at run time, so it stays in the generic original.

#include "abi/swift/StaticTables.h"
#include "passes/Passes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>
#include <set>

using namespace llvm;
using namespace xlto;

static constexpr unsigned MaxDepth = 8;
/// The budget for copies that are not free, in instructions.
static constexpr int64_t LeastBudget = 1000;
static constexpr int64_t BudgetDivisor = 200;
/// Outside loops a copy saves little time, so it must be about as small.
static constexpr int64_t MaxColdGrowth = 64;

/// For each parameter, its constant or null.
using Bindings = std::vector<Constant *>;

static bool canCopy(const Function &F) {
  if (F.isDeclarationForLinker() || F.isInterposable() || F.isVarArg() ||
      F.getCallingConv() != CallingConv::Swift || F.hasSection() ||
      F.hasOptNone() || F.hasPrefixData() || F.hasPrologueData())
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

static bool hasLoop(const Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return !BackEdges.empty();
}

/// The parameter that an argument is passed to, if its callee's body is final.
static Argument *parameterFor(Use &Operand) {
  auto *Call = dyn_cast<CallBase>(Operand.getUser());
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->hasExactDefinition() || !Callee->isDSOLocal() ||
      Callee->hasFnAttribute(Attribute::Naked) ||
      Operand.getOperandNo() >= Callee->arg_size())
    return nullptr;
  return Callee->getArg(Operand.getOperandNo());
}

namespace {

/// What a function, and those that it calls, do with a parameter.
struct Interest {
  bool IsUsed = false;
  bool IsRead = false;
  bool IsReadInLoop = false;
};

} // namespace

static Interest interestIn(Argument &Start) {
  constexpr size_t MaxVisited = 64;
  Interest Found;
  SmallDenseSet<Argument *> Seen{&Start};
  SmallVector<std::pair<Argument *, bool>> Pending{{&Start, false}};
  while (!Pending.empty()) {
    auto [Parameter, InLoop] = Pending.pop_back_val();
    InLoop =
        InLoop || (!Parameter->use_empty() && hasLoop(*Parameter->getParent()));
    for (Use &Operand : Parameter->uses()) {
      Argument *Next = parameterFor(Operand);
      if (Next && Seen.size() < MaxVisited) {
        if (Seen.insert(Next).second)
          Pending.emplace_back(Next, InLoop);
        continue;
      }
      Found.IsUsed = true;
      if (isa<GetElementPtrInst>(Operand.getUser())) {
        Found.IsRead = true;
        Found.IsReadInLoop |= InLoop;
      }
    }
  }
  return Found;
}

/// Stops passing tables that the callee ignores, so that they can die.
static void dropUnusedTables(CallBase &Call) {
  for (Use &Operand : Call.args()) {
    Argument *Parameter = parameterFor(Operand);
    if (!Parameter || !swift::asStaticTable(Operand, Call.getDataLayout()) ||
        !Parameter->use_empty())
      continue;
    AttributeMask Promises = AttributeFuncs::getUBImplyingAttributes();
    Call.removeParamAttrs(Operand.getOperandNo(), Promises);
    Parameter->removeAttrs(Promises);
    Operand.set(PoisonValue::get(Operand->getType()));
  }
}

static Value *fold(Instruction &I, const swift::Program &Swift) {
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return swift::foldTableLoad(*Load, Swift);
  if (auto *Call = dyn_cast<CallBase>(&I))
    return isa<CallInst>(Call) ? swift::foldAccessorCall(*Call) : nullptr;
  return simplifyInstruction(&I, I.getDataLayout());
}

static void simplify(Function &F, const swift::Program &Swift) {
  SetVector<Instruction *> Pending;
  for (BasicBlock &Block : reverse(F))
    for (Instruction &I : reverse(Block))
      Pending.insert(&I);
  while (!Pending.empty()) {
    Instruction *I = Pending.pop_back_val();
    Value *Folded = fold(*I, Swift);
    if (!Folded || Folded == I)
      continue;
    for (User *Dependent : I->users())
      if (Dependent != I)
        Pending.insert(cast<Instruction>(Dependent));
    I->replaceAllUsesWith(Folded);
    I->eraseFromParent();
  }
  for (BasicBlock &Block : F)
    ConstantFoldTerminator(&Block);
  removeUnreachableBlocks(F);
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      dropUnusedTables(*Call);
}

namespace {

class Specializer {
public:
  Specializer(Module &M, const WholeProgram &Facts, Rewrites &Log)
      : M(M), Facts(Facts), Log(Log) {
    int64_t Size = 0;
    for (Function &F : M)
      if (isActive(F))
        Size += F.getInstructionCount();
    Budget = std::max(LeastBudget, Size / BudgetDivisor);
  }

  /// Returns whether it changed anything.
  bool runRound() {
    uint64_t Before = Log.made();
    std::vector<Candidate> Candidates = findCandidates();
    auto Rank = [](const Candidate &C) {
      return std::tuple(!C.IsHot, C.Growth, C.Generic->getName());
    };
    llvm::sort(Candidates, [&](const Candidate &A, const Candidate &B) {
      return Rank(A) < Rank(B);
    });
    for (Candidate &C : Candidates) {
      if (C.Growth > Budget ||
          (!C.IsHot && C.Growth > (C.ReplacesOriginal ? MaxColdGrowth : 0)))
        continue;
      Budget -= C.Growth;
      for (auto &[Call, Bound] : C.Calls)
        redirect(*Call, *C.Generic, Bound);
      if (C.ReplacesOriginal)
        Replaced.insert(C.Generic);
    }
    return Log.made() != Before;
  }

private:
  struct Candidate {
    Function *Generic = nullptr;
    std::vector<std::pair<CallBase *, Bindings>> Calls;
    bool IsHot = false;
    bool ReplacesOriginal = false;
    int64_t Growth = 0;
  };

  bool isActive(const Function &F) const {
    return !F.isDeclaration() && Facts.Solved.isLive(F) &&
           !Replaced.contains(&F);
  }

  /// Whether live code or data refers to `C` other than by these calls.
  bool hasOtherUse(Constant &C, const SmallPtrSetImpl<User *> &Calls,
                   const Function &Itself) const {
    return any_of(C.uses(), [&](Use &Operand) {
      User *By = Operand.getUser();
      if (auto *I = dyn_cast<Instruction>(By))
        return isActive(*I->getFunction()) && I->getFunction() != &Itself &&
               !(Calls.contains(I) && cast<CallBase>(I)->isCallee(&Operand));
      if (auto *G = dyn_cast<GlobalValue>(By))
        return G->getSection() != "llvm.metadata" && Facts.Solved.isLive(*G);
      return hasOtherUse(*cast<Constant>(By), Calls, Itself);
    });
  }

  std::vector<Candidate> findCandidates() {
    std::vector<Candidate> Candidates;
    for (Function &F : M) {
      if (F.isDeclaration() || F.getCallingConv() != CallingConv::Swift)
        continue;
      Candidate C{.Generic = &F};
      collectCalls(C);
      if (C.Calls.empty() || !canCopy(F))
        continue;

      SmallPtrSet<User *, 8> Calls;
      std::set<Bindings> NewCopies;
      for (auto &[Call, Bound] : C.Calls) {
        Calls.insert(Call);
        if (!Copies.contains({&F, Bound}))
          NewCopies.insert(Bound);
      }
      C.ReplacesOriginal =
          !Facts.Solved.isExposed(F) && !hasOtherUse(F, Calls, F);
      int64_t Extra =
          static_cast<int64_t>(NewCopies.size()) - C.ReplacesOriginal;
      C.Growth = std::max<int64_t>(Extra, 0) * F.getInstructionCount();
      Candidates.push_back(std::move(C));
    }
    return Candidates;
  }

  /// Finds the live calls that pass a table which the function reads.
  void collectCalls(Candidate &C) const {
    const DataLayout &DL = M.getDataLayout();
    SmallDenseMap<Argument *, Interest> Interests;
    for (Use &Operand : C.Generic->uses()) {
      auto *Call = dyn_cast<CallBase>(Operand.getUser());
      if (!Call || !Call->isCallee(&Operand) || !Call->getCalledFunction() ||
          !isActive(*Call->getFunction()))
        continue;
      Bindings Bound(C.Generic->arg_size());
      bool Pays = false;
      for (Argument &Parameter : C.Generic->args()) {
        Constant *Table =
            swift::asStaticTable(Call->getArgOperand(Parameter.getArgNo()), DL);
        if (!Table)
          continue;
        auto [Entry, IsNew] = Interests.try_emplace(&Parameter);
        if (IsNew)
          Entry->second = interestIn(Parameter);
        if (Entry->second.IsUsed)
          Bound[Parameter.getArgNo()] = Table;
        if (Entry->second.IsRead &&
            definedVariable(resolveAddress(Table, DL).Base)) {
          Pays = true;
          C.IsHot |= Entry->second.IsReadInLoop;
        }
      }
      if (Pays)
        C.Calls.emplace_back(Call, std::move(Bound));
    }
  }

  void redirect(CallBase &Call, Function &Generic, const Bindings &Bound) {
    if (!Log.allow("specialize a call to " + Generic.getName() + " in " +
                   Call.getFunction()->getName()))
      return;
    Function *&Copy = Copies[{&Generic, Bound}];
    if (!Copy)
      Copy = makeCopy(Generic, Bound);
    Call.setCalledFunction(Copy);
    dropUnusedTables(Call);
  }

  Function *makeCopy(Function &Generic, const Bindings &Bound) const {
    ValueToValueMapTy Map;
    Function *Copy = CloneFunction(&Generic, Map);
    Copy->setName(Generic.getName() + ".specialized");
    Copy->setLinkage(GlobalValue::InternalLinkage);
    Copy->setComdat(nullptr);
    for (auto [Parameter, Table] : zip(Copy->args(), Bound))
      if (Table)
        Parameter.replaceAllUsesWith(Table);
    simplify(*Copy, *Facts.Swift);
    return Copy;
  }

  Module &M;
  const WholeProgram &Facts;
  Rewrites &Log;
  int64_t Budget;
  std::map<std::pair<Function *, Bindings>, Function *> Copies;
  DenseSet<const Function *> Replaced;
};

} // namespace

void SpecializePass::rewrite(Module &M, const WholeProgram &Facts,
                             Rewrites &Log) {
  Specializer Rounds(M, Facts, Log);
  unsigned Depth = 0;
  while (Depth < MaxDepth && Rounds.runRound())
    ++Depth;
}
