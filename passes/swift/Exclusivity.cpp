// Removes each exclusivity check that can neither fail nor make another one
// fail. One that can only fail itself is no longer tracked. query/Accesses.cpp
// has the argument.

#include "abi/swift/Layout.h"
#include "abi/swift/Symbols.h"
#include "passes/swift/Passes.h"
#include "query/Calls.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr const char *PassName = "xlto-exclusivity";

static bool endsAccess(const User *By) {
  const auto *Call = dyn_cast<CallInst>(By);
  return Call && Call->getCalledOperand()->getName() == symbol::EndAccess;
}

void xlto::eraseIfIdle(AllocaInst &Buffer) {
  auto IsIdle = [](User *By) {
    auto *Store = dyn_cast<StoreInst>(By);
    return endsAccess(By) || cast<Instruction>(By)->isLifetimeStartOrEnd() ||
           (Store && isa<ConstantPointerNull>(Store->getValueOperand()));
  };
  if (!all_of(Buffer.users(), IsIdle))
    return;
  for (User *By : make_early_inc_range(Buffer.users()))
    cast<Instruction>(By)->eraseFromParent();
  Buffer.eraseFromParent();
}

static void stopTracking(CallInst &Begin, Rewrites &Log) {
  auto *Flags = dyn_cast<ConstantInt>(Begin.getArgOperand(2));
  if (Flags && Flags->getZExtValue() & layout::access::IsTracked &&
      Log.allow("stop tracking an access in " + Begin.getFunction()->getName()))
    Begin.setArgOperand(
        2, ConstantInt::get(Flags->getType(), Flags->getZExtValue() &
                                                  ~layout::access::IsTracked));
}

void xlto::removeExclusivityChecks(Module &M, const WholeProgram &Facts,
                                   StandardLibrary &Library, Rewrites &Log) {
  Function *Begin = M.getFunction(symbol::BeginAccess);
  if (!Begin || !Begin->isDeclaration() || Begin->hasAddressTaken() ||
      mayHookRuntime(M, Facts.Solved))
    return;
  TimeTraceScope Timer("xlto exclusivity");
  Calls Graph(M, *Facts.Swift, Facts.Solved, Library.image());
  SetVector<AllocaInst *> Buffers;
  for (const Access &Each : findAccesses(Graph)) {
    Function &F = *Each.Begin->getFunction();
    OptimizationRemarkEmitter Remarks(&F, nullptr);
    if (Each.CanFail || Each.CanFailOthers) {
      Remarks.emit([&] {
        return OptimizationRemarkMissed(PassName, "Kept", Each.Begin)
               << "an exclusivity check stays in " << ore::NV("Function", &F)
               << (Each.CanFail ? ": it may fail"
                                : ": it may make another one fail");
      });
      if (!Each.CanFailOthers)
        stopTracking(*Each.Begin, Log);
      continue;
    }
    if (!Log.allow("remove an exclusivity check in " + F.getName()))
      break;
    Remarks.emit([&] {
      return OptimizationRemark(PassName, "Removed", Each.Begin)
             << "an exclusivity check is removed in "
             << ore::NV("Function", &F);
    });
    // This is how the runtime marks an access that it does not track.
    Value *Buffer = Each.Begin->getArgOperand(1);
    IRBuilder<> B(Each.Begin);
    B.CreateStore(ConstantPointerNull::get(B.getPtrTy()), Buffer);
    Each.Begin->eraseFromParent();
    if (auto *Stack = dyn_cast<AllocaInst>(Buffer))
      Buffers.insert(Stack);
    Log.noteChanged(F);
  }
  for (AllocaInst *Buffer : Buffers)
    eraseIfIdle(*Buffer);
}
