// A generic function keeps its types in its frame, beside a variable that it
// gives to a witness. How far the witness reaches is known only from the types,
// and those are known only if it does not reach them:
//
//   store %table, (%frame + 48)          store %table, (%frame + 48)
//   await %table.next(%frame + 16)       await %table.next(%frame + 16)
//   %t = load (%frame + 48)              check(load (%frame + 48), %table)
//   await %t.next(%frame + 16)           await %table.next(%frame + 16)
//
// So the load is claimed to give what was stored, and leaves a check behind.
// Once the witness is inlined the frame comes apart, and the check has equal
// operands. If any check stays, the function is put back as it was.
//
// Soundness: the two functions do the same up to the first check that fails, as
// nothing is moved past a call that may not return. Each check is proved of the
// new function, so there is no such first one.

#include "passes/swift/async/Claims.h"
#include "abi/swift/Async.h"
#include "passes/swift/async/Frame.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::async;
using swift::Known;

Claims::~Claims() {
  for (Function *Each : {Saved, Check})
    if (Each)
      Each->eraseFromParent();
}

/// A word of a frame, if the instruction loads or stores one.
static std::optional<std::pair<Value *, int64_t>> wordOf(Instruction &I) {
  Value *Address = getLoadStorePointerOperand(&I);
  if (!Address || !getLoadStoreType(&I)->isPointerTy())
    return std::nullopt;
  auto Word = splitOffset(Address, I.getDataLayout());
  auto *Frame = dyn_cast<AllocaInst>(Word.first);
  return Frame && Frame->hasMetadata(FrameMark) ? std::optional(Word)
                                                : std::nullopt;
}

static bool isWorthAClaim(const Known &Fact) {
  return is_contained({Known::Metadata, Known::Table, Known::ValueWitnesses,
                       Known::ValueWitness},
                      Fact.Is) ||
         (Fact.Is == Known::Global && swift::readAsyncRecord(Fact.At.start()));
}

bool Claims::make() {
  DenseMap<std::pair<Value *, int64_t>, SmallVector<StoreInst *, 1>> Stores;
  SmallVector<LoadInst *> Loads;
  for (Instruction &I : instructions(F))
    if (auto Word = wordOf(I); Word && isa<StoreInst>(I))
      Stores[*Word].push_back(cast<StoreInst>(&I));
    else if (Word && any_of(I.users(), [&](User *By) {
               return !isa<CallInst>(By) ||
                      cast<CallInst>(By)->getCalledOperand() != Check;
             }))
      Loads.push_back(cast<LoadInst>(&I));

  bool HasChanged = false;
  std::optional<DominatorTree> Dominators;
  for (LoadInst *Load : Loads) {
    ArrayRef<StoreInst *> Writes = Stores[*wordOf(*Load)];
    auto FactOf = [&](StoreInst *Store) {
      return Values.evaluate(Store->getValueOperand());
    };
    if (Writes.empty() || !isWorthAClaim(FactOf(Writes.front())) ||
        !all_equal(map_range(Writes, FactOf)))
      continue;
    if (!Dominators)
      Dominators.emplace(F);
    const auto *Source = find_if(Writes, [&](StoreInst *Store) {
      return Dominators->dominates(Store->getValueOperand(), Load);
    });
    if (Source == Writes.end() || !Log.allow("claim a type in " + F.getName()))
      continue;
    if (!Saved) {
      ValueToValueMapTy Map;
      Saved = CloneFunction(&F, Map);
      Type *Pointer = Load->getType();
      Check = Function::Create(
          FunctionType::get(Type::getVoidTy(F.getContext()), {Pointer, Pointer},
                            false),
          GlobalValue::ExternalLinkage, "xlto.check", F.getParent());
    }
    Value *Claimed = (*Source)->getValueOperand();
    Load->replaceAllUsesWith(Claimed);
    IRBuilder(Load->getNextNode()).CreateCall(Check, {Load, Claimed});
    HasChanged = true;
  }
  return HasChanged;
}

bool Claims::discharge() {
  bool HasChanged = false;
  if (Check)
    for (User *By : make_early_inc_range(Check->users())) {
      auto *Call = cast<CallInst>(By);
      Value *Loaded = Call->getArgOperand(0), *Claimed = Call->getArgOperand(1);
      Known Fact = Values.evaluate(Loaded);
      if (Loaded != Claimed &&
          !(isWorthAClaim(Fact) && Fact == Values.evaluate(Claimed)))
        continue;
      Call->eraseFromParent();
      HasChanged = true;
    }
  return HasChanged;
}

bool Claims::settle() {
  discharge();
  if (!Check || Check->use_empty())
    return true;
  F.dropAllReferences();
  F.splice(F.end(), Saved);
  for (auto [Old, New] : zip(Saved->args(), F.args()))
    Old.replaceAllUsesWith(&New);
  F.copyMetadata(Saved, 0);
  F.setAttributes(Saved->getAttributes());
  return false;
}
