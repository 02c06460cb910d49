// Replaces a load from a table with the one function that it can yield.
//
// A call with two or three targets becomes a chain of comparisons and direct
// calls, but only if it is hot, and only if each target is small enough to be
// inlined. Elsewhere the comparisons cost more than the indirect call.
//
// query/SwiftTargets.cpp has the argument that the targets are complete.

#include "abi/swift/Convention.h"
#include "passes/swift/Passes.h"
#include "query/Calls.h"
#include "query/Heat.h"
#include "query/SwiftTargets.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr const char *PassName = "xlto-devirtualize";
static constexpr unsigned MaxGuardedSize = 16;

static CallBase *asCallOf(const Use &Operand) {
  auto *Call = dyn_cast<CallBase>(Operand.getUser());
  return Call && Call->isCallee(&Operand) ? Call : nullptr;
}

template <typename Remark>
static void remark(Instruction &At, const Function *Callee, const Twine &Why) {
  constexpr bool IsMissed = std::is_same_v<Remark, OptimizationRemarkMissed>;
  OptimizationRemarkEmitter(At.getFunction(), nullptr).emit([&] {
    Remark Said(PassName, IsMissed ? "Indirect" : "Devirtualized", &At);
    Said << "a call";
    if (Callee)
      Said << " to " << ore::NV("Callee", Callee);
    return Said << (IsMissed ? " is not" : " is") << " devirtualized in "
                << ore::NV("Caller", At.getFunction()) << ": " << Why.str();
  });
}

static void remarkMissed(Instruction &At, const Targets::List &Slots,
                         const Twine &Why) {
  for (const MethodSlot *Slot : Slots)
    remark<OptimizationRemarkMissed>(At, Slot->Body, Why);
  if (Slots.empty())
    remark<OptimizationRemarkMissed>(At, nullptr, Why);
}

/// Reports the calls of methods whose tables could not be told.
static void remarkUnresolved(Module &M, const Solution &Solved,
                             const DenseSet<LoadInst *> &Resolved) {
  if (!OptimizationRemarkEmitter::allowExtraAnalysis(M.getContext(), PassName))
    return;
  for (Function &F : M)
    if (Solved.isLive(F))
      for (Instruction &I : instructions(F))
        if (auto *Call = dyn_cast<CallBase>(&I))
          if (auto *Load = dyn_cast<LoadInst>(Call->getCalledOperand());
              Load && !Resolved.contains(Load) &&
              Load->hasMetadata(LLVMContext::MD_invariant_load) &&
              Signature(*Call).self())
            remarkMissed(*Call, {}, "the type of its receiver is not known");
}

/// An override may have another LLVM type than the calls that reach it. That
/// works through a pointer, but LLVM reasons about direct calls.
static bool fitsItsCalls(const LoadInst &Load, const MethodSlot &Slot) {
  return all_of(Load.uses(), [&](const Use &Operand) {
    CallBase *Call = asCallOf(Operand);
    return !Call || Call->getFunctionType() == Slot.Body->getFunctionType();
  });
}

static bool isWorthAGuard(const MethodSlot *Slot) {
  return Slot->Target == Slot->Body && !Slot->Body->isDeclaration() &&
         !Slot->Body->hasFnAttribute(Attribute::NoInline) &&
         Slot->Body->getInstructionCount() <= MaxGuardedSize;
}

using GuardedCalls = SmallVector<std::pair<CallBase *, Targets::List>>;

static void keepHot(Module &M, const Solution &Solved, GuardedCalls &Calls) {
  if (Calls.empty())
    return;
  Heat Warmth(M, Solved);
  std::map<Function *, BlockHeat> Blocks;
  erase_if(Calls, [&](const auto &Each) {
    Function &F = *Each.first->getFunction();
    const BlockHeat &Within = Blocks.try_emplace(&F, F).first->second;
    if (Warmth.of(F) * Within.of(*Each.first->getParent()) >= Heat::Hot)
      return false;
    remarkMissed(*Each.first, Each.second,
                 "it has " + Twine(Each.second.size()) +
                     " targets, and is cold");
    return true;
  });
}

void xlto::devirtualize(Module &M, const WholeProgram &Facts,
                        StandardLibrary &Library, Rewrites &Log) {
  Targets Possible(Facts.Solved);
  DenseSet<LoadInst *> Seen;
  SmallVector<LoadInst *> Replaced;
  GuardedCalls Guarded;
  std::vector<ResolvedLoad> Loads = Facts.Solved.resolvedLoads();
  if (!usesLibraryBeyondCore(M, Facts.Solved, Library.image()))
    append_range(Loads, resolveBySignature(M, *Facts.Swift, Facts.Solved));
  for (const auto &[Load, Lookups] : Loads) {
    StringRef Caller = Load->getFunction()->getName();
    if (!Seen.insert(Load).second || !Load->getType()->isPointerTy() ||
        !Facts.Solved.isLive(*Load->getFunction()))
      continue;
    Targets::List Slots = Possible.of(Lookups);
    if (Slots.empty()) {
      remarkMissed(*Load, Slots, Possible.whyNone(Lookups));
      continue;
    }
    if (!all_of(Slots, [&, Load = Load](const MethodSlot *Slot) {
          return fitsItsCalls(*Load, *Slot);
        })) {
      remarkMissed(*Load, Slots,
                   "a target has another signature than the call");
      continue;
    }

    if (Slots.size() == 1) {
      if (Log.allow("devirtualize a call to " + Slots.front()->Body->getName() +
                    " in " + Caller)) {
        remark<OptimizationRemark>(*Load, Slots.front()->Body,
                                   "it has one target");
        Load->replaceAllUsesWith(Slots.front()->Target);
        Replaced.push_back(Load);
      }
    } else if (all_of(Slots, isWorthAGuard)) {
      for (const Use &Operand : Load->uses())
        if (CallBase *Call = asCallOf(Operand); Call && !Call->isMustTailCall())
          Guarded.emplace_back(Call, Slots);
    } else {
      remarkMissed(*Load, Slots,
                   "it has " + Twine(Slots.size()) +
                       " targets, and not all are small enough to inline");
    }
  }
  remarkUnresolved(M, Facts.Solved, Seen);

  for (LoadInst *Load : Replaced)
    Load->eraseFromParent();
  // The calls that are now direct pass their heat on.
  keepHot(M, Facts.Solved, Guarded);
  // Each comparison refers to its function, which keeps that slot as it is.
  for (auto &[Call, Slots] : Guarded) {
    if (!Log.allow("guard a call to " + Slots.front()->Body->getName() +
                   " in " + Call->getFunction()->getName()))
      break;
    for (const MethodSlot *Slot : Slots)
      remark<OptimizationRemark>(*Call, Slot->Body,
                                 "it is hot, so each target gets a guard");
    for (const MethodSlot *Slot : drop_end(Slots))
      promoteCallWithIfThenElse(*Call, Slot->Body);
    promoteCall(*Call, Slots.back()->Body);
  }
}
