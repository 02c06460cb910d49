#include "passes/swift/async/AsyncCode.h"
#include "abi/swift/Symbols.h"
#include "passes/swift/async/AsyncPointers.h"
#include "passes/swift/async/Callees.h"
#include "passes/swift/async/Frame.h"
#include "passes/swift/async/Hops.h"
#include "passes/swift/async/TaskStack.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;
using namespace xlto::async;
using swift::AsyncRecord;
using swift::readAsyncRecord;

static constexpr StringLiteral KeptMark = "xlto-kept";
/// The bytes that the context of a recursive function may gain.
static constexpr uint64_t MaxGrowthPerLevel = 128;

AsyncCode::AsyncCode(Module &M, const Solution &Solved, Rewrites &Log,
                     swift::Evaluator &Values, Importer &Library,
                     Simplifier &Tools, Growth &Budget)
    : M(M), Log(Log), Values(Values), Library(Library), Tools(Tools),
      Budget(Budget), KeepsHops(mayChooseExecutors(M, Solved)) {}

std::vector<GlobalVariable *> AsyncCode::findCalledPointers() {
  std::vector<GlobalVariable *> Called;
  for (GlobalVariable &G : M.globals())
    if (std::optional<AsyncRecord> Whole = readAsyncRecord(&G)) {
      // Its callers may all have inlined its start.
      Budget.releaseIfUnused(*Whole->Entry);
      if (Budget.isNeeded(*Whole->Entry))
        Called.push_back(&G);
    }
  return Called;
}

/// A callee is inlined whole if it is small, or is hardly called elsewhere.
bool AsyncCode::shouldFollow(Value *Pointer) {
  constexpr unsigned SmallSize = 100;
  constexpr unsigned FewUses = 3;
  const Joined *Callee = directFormOf(Pointer);
  unsigned Uses = 0;
  swift::forEachUseOfRecord(*cast<GlobalVariable>(Pointer),
                            [&](const User &By, bool) {
                              const auto *I = dyn_cast<Instruction>(&By);
                              Uses += I && Budget.isNeeded(*I->getFunction());
                            });
  return Callee && (Callee->Direct->getInstructionCount() <= SmallSize ||
                    Uses <= FewUses);
}

const Joined *AsyncCode::directFormOf(Value *Pointer) {
  constexpr unsigned MaxNesting = 16;
  if (Nesting == MaxNesting)
    return nullptr;
  // A function that is being joined has no form yet, which ends recursion.
  auto [Entry, IsNew] = Patterns.try_emplace(Pointer);
  if (IsNew) {
    std::optional<AsyncRecord> Whole = readAsyncRecord(Pointer);
    // The library's own code may have been left with fewer hops.
    if (!Whole && !KeepsHops)
      Whole = Library.asyncBodyOf(*Pointer);
    ++Nesting;
    if (Whole)
      Entry->second = join(*Whole, Marks,
                           [&](Value *Callee) { return shouldFollow(Callee); });
    --Nesting;
    if (Entry->second) {
      Function &Direct = *Entry->second->Direct;
      simplify(Direct, /*IsThorough=*/false);
      if (separateVariables(Direct, Values, Log))
        simplify(Direct, /*IsThorough=*/false);
    }
  }
  return Entry->second ? &*Entry->second : nullptr;
}

SmallVector<AsyncCode::Await> AsyncCode::knownAwaitsIn(Function &F) const {
  SmallVector<Await> Found;
  Executors Where(F, Marks);
  for (Instruction &I : instructions(F))
    if (Marks.is(I, Suspension::Await) &&
        isa<GlobalVariable>(I.getOperand(Suspension::PointerOperand)) &&
        !cast<CallInst>(I).hasFnAttr(KeptMark))
      Found.push_back({cast<CallInst>(&I), !KeepsHops && Where.isGlobalAt(I)});
  return Found;
}

void AsyncCode::keep(CallInst &Await) {
  Await.addFnAttr(Attribute::get(Await.getContext(), KeptMark));
}

CallInst *AsyncCode::proposeCall(CallInst &Await) {
  const Interface &Expected = Marks.of(Await)->Callee;
  const Joined *Callee =
      directFormOf(Await.getArgOperand(Suspension::PointerOperand));
  auto Sources =
      Callee ? matchRegisters(Expected.Arguments, Callee->Original.Arguments)
             : std::nullopt;
  if (!Sources || !matchRegisters(Callee->Original.Results, Expected.Results))
    return nullptr;
  SmallVector<Value *> Arguments;
  for (unsigned Source : *Sources)
    Arguments.push_back(
        Await.getArgOperand(Suspension::FirstArgument + Source));
  CallInst *Call = IRBuilder(&Await).CreateCall(Callee->Direct, Arguments);
  Call->setCallingConv(CallingConv::Swift);
  if (std::optional<unsigned> Self = Callee->Original.Arguments.self())
    Call->addParamAttr(*Self, Attribute::SwiftSelf);
  return Call;
}

CallInst *AsyncCode::firstHopOf(Function &Pattern) const {
  auto First = find_if(Pattern.front(), [](Instruction &I) {
    return I.mayReadOrWriteMemory() || isa<CallBase>(I) || I.isTerminator();
  });
  return !KeepsHops && Marks.is(*First, Suspension::Hop) &&
                 all_of(cast<CallInst>(*First).args(),
                        [](Value *Word) { return match(Word, m_Zero()); })
             ? cast<CallInst>(&*First)
             : nullptr;
}

void AsyncCode::acceptCall(CallInst &Await, CallInst &Call, bool HopsFirst) {
  const Joined &Callee =
      *directFormOf(Await.getArgOperand(Suspension::PointerOperand));
  if (HopsFirst)
    IRBuilder(&Call)
        .Insert(firstHopOf(*Callee.Direct)->clone())
        ->setDebugLoc(Call.getDebugLoc());
  IRBuilder<> B(&Await);
  Value *All = PoisonValue::get(Await.getType());
  SmallVector<unsigned> Sources =
      *matchRegisters(Callee.Original.Results, Marks.of(Await)->Callee.Results);
  for (auto [Index, Source] : enumerate(Sources))
    All = B.CreateInsertValue(All, B.CreateExtractValue(&Call, Source), Index);
  Await.replaceAllUsesWith(All);
  Await.eraseFromParent();
  ++Savings;
}

bool AsyncCode::findCallee(CallInst &Await) {
  Use &Pointer = Await.getArgOperandUse(Suspension::PointerOperand);
  GlobalVariable *Only =
      isa<Constant>(Pointer) ? nullptr : onlyGlobalIn(*Pointer);
  bool IsFound = Only && Log.allow("await " + Only->getName() + " in " +
                                   Await.getFunction()->getName());
  if (IsFound)
    Pointer.set(Only);
  return bypassDispatch(Await) || IsFound;
}

/// The library's thunk for a requirement only awaits the witness.
bool AsyncCode::bypassDispatch(CallInst &Await) {
  auto *Thunk =
      dyn_cast<GlobalVariable>(Await.getArgOperand(Suspension::PointerOperand));
  GlobalValue *Witness =
      Thunk ? Values
                  .evaluateDispatch(*Thunk,
                                    Await.getArgOperand(Await.arg_size() - 1))
                  .At.start()
            : nullptr;
  if (!Witness || Witness->getParent() != &M || !readAsyncRecord(Witness) ||
      !Log.allow("await " + Witness->getName() + " directly in " +
                 Await.getFunction()->getName()))
    return false;
  Await.setArgOperand(Suspension::PointerOperand, Witness);
  Await.setArgOperand(Suspension::CalleeOperand,
                      Constant::getNullValue(Witness->getType()));
  return true;
}

bool AsyncCode::fold(Function &F) {
  uint64_t Before = Savings;
  for (Instruction &I : instructions(F))
    Savings += Marks.is(I, Suspension::Await) && findCallee(cast<CallInst>(I));
  Savings += moveTaskBlocksToFrame(F, Marks, Log);
  Savings += !KeepsHops && Executors(F, Marks).dropIdleHops(Log);
  return separateVariables(F, Values, Log) || Savings != Before;
}

void AsyncCode::simplify(Function &F, bool IsThorough) {
  if (!Threads.mayBeAskedBy(F))
    return IsThorough ? Tools.tidy(F) : Tools.propagate(F);
  // These passes then merge no calls, and they never move one.
  F.setPresplitCoroutine();
  Tools.propagate(F);
  F.setSplittedCoroutine();
}

bool AsyncCode::hasRoomToInline(const Function &F, const Function &Callee) {
  uint64_t Added = frameSizeOf(Callee);
  return !Callee.hasPersonalityFn() &&
         (!Added || frameSizeOf(F) + Added <= MaxFrameSize);
}

SmallPtrSet<const CallInst *, 8>
AsyncCode::findRevealingCalls(Function &F, const BlockHeat &Blocks,
                              double Calls) const {
  SmallVector<Value *> Unknown;
  for (Instruction &I : instructions(F))
    if (Marks.is(I, Suspension::Await) &&
        Calls * Blocks.of(*I.getParent()) >= Heat::Hot)
      Unknown.push_back(I.getOperand(Suspension::PointerOperand));
  return findSourcesOf(Unknown);
}

void AsyncCode::conclude(Function &F) {
  Executors(F, Marks).publish();
  if (none_of(instructions(F), isSuspension))
    F.removeFnAttr(SuspendsMark);
}

void AsyncCode::guardHops(Function &F) {
  Savings += !KeepsHops && Executors(F, Marks).guardHops(Log);
}

SplitFunction AsyncCode::splitAndTidy(Function &Direct,
                                      const Interface &Convention) {
  SplitFunction Made =
      split(Direct, Convention, Marks,
            [&](Function &Callee) -> auto & { return splitOf(Callee); });
  for (Function *Piece : Made.Pieces)
    Tools.propagate(*Piece);
  append_range(Pieces, Made.Pieces);
  return Made;
}

const SplitFunction &AsyncCode::splitOf(Function &Copy) {
  if (!SplitCopies.contains(&Copy)) {
    guardHops(Copy);
    SplitCopies.emplace(&Copy, splitAndTidy(Copy, privateInterfaceOf(Copy)));
  }
  return SplitCopies.at(&Copy);
}

/// Whether `Direct` is seen to await the function of `Pointer`, or to lead to
/// any other recursion.
static bool recurses(Function &Direct, const GlobalVariable &Pointer) {
  SmallSetVector<Function *, 8> Reached;
  Reached.insert(&Direct);
  for (size_t At = 0; At < Reached.size(); ++At)
    for (Instruction &I : instructions(*Reached[At])) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (Call && (Call->hasFnAttr(KeptMark) ||
                   swift::contextAllocatedBy(*Call) == &Pointer ||
                   (isSuspension(I) && is_contained(Call->args(), &Pointer))))
        return true;
      if (isSuspension(I))
        Reached.insert(Call->getCalledFunction());
    }
  return false;
}

bool AsyncCode::replace(GlobalVariable &Pointer, Function &Direct,
                        function_ref<bool(int64_t)> Pays) {
  SplitFunction New = splitAndTidy(Direct, directFormOf(&Pointer)->Original);
  Budget.update(*New.Whole.Entry);
  Budget.releaseIfUnused(Direct);
  AsyncRecord Old = *readAsyncRecord(&Pointer);
  bool IsTooDeep =
      New.Whole.ContextSize > Old.ContextSize + MaxGrowthPerLevel &&
      recurses(Direct, Pointer);
  if (IsTooDeep || !Pays(Budget.sizeNeededOnlyBy(*Old.Entry))) {
    Budget.releaseWithAllItNeeds(*New.Whole.Entry);
    return false;
  }
  Budget.releaseWithAllItNeeds(*Old.Entry);
  Replacements.emplace_back(&Pointer, New.Whole);
  return true;
}

void AsyncCode::finish() {
  for (auto [Pointer, Whole] : Replacements)
    redirect(*Pointer, Whole);
  SmallVector<Function *> Forms;
  for (Function &F : M)
    if (maySuspend(F) && !F.isDeclaration()) {
      F.dropAllReferences();
      Forms.push_back(&F);
    }
  for (Function *F : Forms)
    F->eraseFromParent();
  Marks.erase();
  foldAsyncPointers(M, Log);
}
