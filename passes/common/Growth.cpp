#include "passes/common/Growth.h"
#include "abi/swift/Async.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace xlto;

/// A percentage of a small program would buy nothing.
static constexpr int64_t LeastProgramSize = 200'000;

static SmallVector<Function *, 0> functionsUsedBy(Function &F) {
  SetVector<Function *> Used;
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operands())
      if (auto *Other = dyn_cast<Function>(Operand);
          Other && Other != &F && !Other->isDeclaration())
        Used.insert(Other);
  return Used.takeVector();
}

Growth::Growth(Module &M, const Solution &Solved, double Percent,
               Price OfGlobal)
    : Solved(Solved), OfGlobal(std::move(OfGlobal)) {
  for (Function &F : M)
    if (!F.isDeclaration() && Solved.isLive(F)) {
      Originals.insert(&F);
      Needed[&F] = {F.getInstructionCount(), functionsUsedBy(F)};
      ProgramSize += F.getInstructionCount();
    }
  Limit = static_cast<int64_t>(
      Percent / 100 *
      static_cast<double>(std::max(ProgramSize, LeastProgramSize)));
}

Growth::Account Growth::accountOf(Function &F) const {
  SetVector<const GlobalVariable *> Priced;
  if (OfGlobal)
    forEachAddress(F, [&](Use &, Address At) {
      if (auto *G = dyn_cast<GlobalVariable>(At.Base); G && OfGlobal(*G))
        Priced.insert(G);
    });
  return {F.getInstructionCount(), functionsUsedBy(F), Priced.takeVector()};
}

void Growth::count(const Account &Of, int Change) {
  Spent += Change * Of.Size;
  // The first user pays, and the last is paid back.
  for (const GlobalVariable *G : Of.Priced) {
    int &Users = NumUsers[G];
    if (Users == 0 || Users + Change == 0)
      Spent += Change * OfGlobal(*G);
    Users += Change;
  }
}

bool Growth::isInUse(const GlobalValue &G) const {
  if (G.getSection() == "llvm.metadata" || !Solved.isLive(G))
    return false;
  if (!swift::readAsyncRecord(&G) || Solved.isExposed(G))
    return true;
  // The size of an async function's context will be folded.
  bool IsUsed = false;
  swift::forEachUseOfRecord(G, [&](const User &By, bool ReadsSize) {
    const auto *I = dyn_cast<Instruction>(&By);
    IsUsed |= I ? !ReadsSize && isNeeded(*I->getFunction())
                : cast<GlobalValue>(By).getSection() != "llvm.metadata" &&
                      Solved.isLive(cast<GlobalValue>(By));
  });
  return IsUsed;
}

bool Growth::isHeldThrough(const Constant &C) const {
  return any_of(C.users(), [&](const User *By) {
    if (const auto *I = dyn_cast<Instruction>(By))
      return !isa<Function>(C) && isNeeded(*I->getFunction());
    if (const auto *G = dyn_cast<GlobalValue>(By))
      return isInUse(*G);
    return isHeldThrough(*cast<Constant>(By));
  });
}

bool Growth::isHeld(const Function &F) const {
  return Originals.contains(&F) && (Solved.isExposed(F) || isHeldThrough(F));
}

void Growth::reserve(Function &F, int64_t Instructions) {
  Needed[&F] = {Instructions, functionsUsedBy(F)};
  Spent += Instructions;
}

void Growth::update(Function &Changed) {
  SmallVector<Function *> Pending{&Changed};
  SmallVector<Function *> MaybeUnused;
  while (!Pending.empty()) {
    Function &F = *Pending.pop_back_val();
    Account Now = accountOf(F);
    Account Before = std::exchange(Needed[&F], Now);
    count(Now, 1);
    count(Before, -1);
    append_range(MaybeUnused, Before.Uses);
    for (Function *Used : Now.Uses)
      if (Needed.try_emplace(Used).second)
        Pending.push_back(Used);
  }
  for (Function *F : MaybeUnused)
    releaseIfUnused(*F);
}

void Growth::releaseIfUnused(Function &First) {
  SmallVector<Function *> Pending{&First};
  while (!Pending.empty()) {
    Function &F = *Pending.pop_back_val();
    auto Entry = Needed.find(&F);
    auto IsNeededUse = [&](const User *By) {
      const auto *I = dyn_cast<Instruction>(By);
      return I && I->getFunction() != &F && isNeeded(*I->getFunction());
    };
    if (Entry == Needed.end() || any_of(F.users(), IsNeededUse) || isHeld(F))
      continue;
    count(Entry->second, -1);
    append_range(Pending, Entry->second.Uses);
    Needed.erase(Entry);
  }
}

SmallVector<Function *, 0> Growth::neededOnlyBy(Function &Root) const {
  // The search is for one function's own pieces, not for the whole program.
  constexpr size_t MaxFunctions = 256;
  SetVector<Function *> Group;
  if (isNeeded(Root) && !(Originals.contains(&Root) && Solved.isExposed(Root)))
    Group.insert(&Root);
  for (size_t At = 0; At < std::min(Group.size(), MaxFunctions); ++At)
    for (Function *Used : Needed.at(Group[At]).Uses)
      if (isNeeded(*Used) && !isHeld(*Used))
        Group.insert(Used);
  auto IsNeededOutside = [&](Function *F) {
    return F != &Root && any_of(F->users(), [&](User *By) {
             auto *I = dyn_cast<Instruction>(By);
             return I && isNeeded(*I->getFunction()) &&
                    !Group.contains(I->getFunction());
           });
  };
  for (const auto *Shared = find_if(Group, IsNeededOutside);
       Shared != Group.end(); Shared = find_if(Group, IsNeededOutside))
    Group.erase(Shared);
  return Group.takeVector();
}

int64_t Growth::sizeNeededOnlyBy(Function &F) const {
  int64_t Size = 0;
  for (Function *Each : neededOnlyBy(F))
    Size += Needed.at(Each).Size;
  return Size;
}

void Growth::releaseWithAllItNeeds(Function &F) {
  for (Function *Each : neededOnlyBy(F)) {
    count(Needed.at(Each), -1);
    Needed.erase(Each);
  }
}
