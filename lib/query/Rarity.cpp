// Functions that run often are found from the roots. An address counts as a
// call, even in a handler, since it may be called often later; but not just
// before a failure, which is where Rust takes that of most `Debug` code.

#include "abi/rust/Backtraces.h"
#include "image/References.h"
#include "query/Heat.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace xlto;

/// `cold` is not enough. LLVM infers it for whatever calls a cold function on
/// each path, which may be the whole program.
static bool isFailure(const Value &Callee) {
  const auto *F = dyn_cast<Function>(&Callee);
  return F && F->doesNotReturn() &&
         any_of(std::array{"abort", "error", "fail", "overflow", "panic"},
                [&](StringRef Word) { return F->getName().contains(Word); }) &&
         (F->isDeclaration() || F->hasFnAttribute(Attribute::Cold));
}

static const CallBase *firstCallIn(const BasicBlock &Block) {
  auto Found = find_if(Block, [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm();
  });
  return Found == Block.end() ? nullptr : cast<CallBase>(&*Found);
}

namespace {

enum class Runs : uint8_t { OnFailure, Rarely, Often };

class Frequencies {
public:
  explicit Frequencies(Module &M) {
    for (GlobalValue &G : M.global_values())
      if (!G.hasLocalLinkage() || hasOwnSection(G))
        raise(G, Runs::Often);
    while (!Pending.empty()) {
      Constant &C = *Pending.pop_back_val();
      if (auto *F = dyn_cast<Function>(&C); F && !F->isDeclaration())
        visit(*F);
      for (Value *Operand : C.operands())
        if (Operand)
          raise(*Operand, Runs::Often);
    }
  }

  Runs of(const Constant &C) const { return Known.lookup(&C); }

private:
  void raise(Value &V, Runs To) {
    if (!isa<Constant>(V) || isa<ConstantData>(V) || isFailure(V) ||
        (isa<Function>(V) && rust::mayPrintBacktrace(V.getName())))
      return;
    auto &C = cast<Constant>(V);
    if (To > of(C)) {
      Known[&C] = To;
      Pending.push_back(&C);
    }
  }

  void visit(Function &F);

  DenseMap<const Constant *, Runs> Known;
  SmallVector<Constant *> Pending;
};

} // namespace

void Frequencies::visit(Function &F) {
  // Successors come first, so a block in a loop never counts as doomed.
  DenseSet<BasicBlock *> Doomed;
  auto IsDoomed = [&](BasicBlock *Block) { return Doomed.contains(Block); };
  df_iterator_default_set<BasicBlock *> Handlers;
  for (BasicBlock *Block : post_order(&F)) {
    // Any other call may be the program's main loop, never meant to return.
    const CallBase *Call = firstCallIn(*Block);
    if (Call ? isFailure(*Call->getCalledOperand())
             : !succ_empty(Block) && all_of(successors(Block), IsDoomed))
      Doomed.insert(Block);
    if (Block->isEHPad())
      Handlers.insert(Block);
  }
  DenseSet<BasicBlock *> Ordinary;
  for (BasicBlock *Block : depth_first_ext(&F, Handlers))
    Ordinary.insert(Block);

  for (BasicBlock &Block : F) {
    if (IsDoomed(&Block))
      continue;
    Runs Calls = Ordinary.contains(&Block) ? of(F) : Runs::Rarely;
    for (Instruction &I : Block)
      for (Use &Operand : I.operands()) {
        auto *Call = dyn_cast<CallBase>(&I);
        raise(*Operand, Call && Call->isCallee(&Operand) ? Calls : Runs::Often);
      }
  }
}

DenseSet<const Function *> xlto::findRareFunctions(Module &M) {
  Frequencies Estimate(M);
  DenseSet<const Function *> Rare;
  for (Function &F : M)
    if (Estimate.of(F) != Runs::Often)
      Rare.insert(&F);
  return Rare;
}

/// Whether a loop can go round with no call: some call-free blocks are left
/// after those that no other precedes have been peeled off.
static bool hasTightLoop(const DenseSet<const BasicBlock *> &CallFree) {
  DenseMap<const BasicBlock *, unsigned> Waiting;
  SmallVector<const BasicBlock *> Peeled;
  for (const BasicBlock *Block : CallFree) {
    Waiting[Block] = count_if(predecessors(Block), [&](const BasicBlock *From) {
      return CallFree.contains(From);
    });
    if (Waiting[Block] == 0)
      Peeled.push_back(Block);
  }
  for (size_t Next = 0; Next < Peeled.size(); ++Next)
    for (const BasicBlock *To : successors(Peeled[Next]))
      if (CallFree.contains(To) && --Waiting[To] == 0)
        Peeled.push_back(To);
  return Peeled.size() < CallFree.size();
}

bool xlto::alwaysCalls(const Function &F) {
  DenseSet<const BasicBlock *> CallFree;
  df_iterator_default_set<const BasicBlock *> Calling;
  for (const BasicBlock &Block : F)
    if (firstCallIn(Block))
      Calling.insert(&Block);
    else
      CallFree.insert(&Block);
  for (const BasicBlock *Block : depth_first_ext(&F, Calling))
    if (isa<ReturnInst>(Block->getTerminator()))
      return false;
  return !hasTightLoop(CallFree);
}
