// Replaces a load from a table with the one function that it can yield.
//
// A call with two or three targets becomes a chain of comparisons and direct
// calls, but only if it is hot, and only if each target is small enough to be
// inlined. Elsewhere the comparisons cost more than the indirect call.
//
// lift/swift/Targets.cpp has the argument that the targets are complete.

#include "lift/Heat.h"
#include "lift/swift/Calls.h"
#include "lift/swift/Targets.h"
#include "passes/Passes.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr unsigned MaxGuardedSize = 16;

static CallBase *asCallOf(const Use &Operand) {
  auto *Call = dyn_cast<CallBase>(Operand.getUser());
  return Call && Call->isCallee(&Operand) ? Call : nullptr;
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
    return Warmth.of(F) * Within.of(*Each.first->getParent()) < Heat::Hot;
  });
}

void DevirtualizePass::rewrite(Module &M, const WholeProgram &Facts,
                               Rewrites &Log) const {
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
    if (Slots.empty() ||
        !all_of(Slots, [&, Load = Load](const MethodSlot *Slot) {
          return fitsItsCalls(*Load, *Slot);
        }))
      continue;

    if (Slots.size() == 1) {
      if (Log.allow("devirtualize a call to " + Slots.front()->Body->getName() +
                    " in " + Caller)) {
        Load->replaceAllUsesWith(Slots.front()->Target);
        Replaced.push_back(Load);
      }
    } else if (all_of(Slots, isWorthAGuard)) {
      for (const Use &Operand : Load->uses())
        if (CallBase *Call = asCallOf(Operand); Call && !Call->isMustTailCall())
          Guarded.emplace_back(Call, Slots);
    }
  }

  for (LoadInst *Load : Replaced)
    Load->eraseFromParent();
  // The calls that are now direct pass their heat on.
  keepHot(M, Facts.Solved, Guarded);
  // Each comparison refers to its function, which keeps that slot as it is.
  for (auto &[Call, Slots] : Guarded) {
    if (!Log.allow("guard a call to " + Slots.front()->Body->getName() +
                   " in " + Call->getFunction()->getName()))
      break;
    for (const MethodSlot *Slot : drop_end(Slots))
      promoteCallWithIfThenElse(*Call, Slot->Body);
    promoteCall(*Call, Slots.back()->Body);
  }
}
