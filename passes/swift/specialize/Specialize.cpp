// Swift passes a generic function its types as metadata and witness tables.
// Where a call's are known, this pass copies the function for them, and folds
// the copy: sizes become numbers, witnesses become direct calls, and stack
// slots become static. The copy's own calls then have known types, so the pass
// goes on, depth first. On the way back it inlines accessors and small callees,
// which shows it more. Closures and objects of generic classes are treated like
// types, and the standard library's functions like the program's own.
//
// An async function is first joined into an ordinary one, whose awaits are
// calls like any other, and is split again in the end. See passes/swift/async.
//
// A copy is free if it replaces the original at every call. Others must be hot,
// and are paid for from a budget, the hottest first. So are the getters of the
// types that they use.
//
// Soundness: a copy is only called with what it was made for, and Swift cannot
// observe which copy of a function runs. Folder.cpp argues for the folds.

#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "passes/common/Copyable.h"
#include "passes/common/Growth.h"
#include "passes/common/Simplifier.h"
#include "passes/swift/NamedTypes.h"
#include "passes/swift/Passes.h"
#include "passes/swift/async/AsyncCode.h"
#include "passes/swift/async/Claims.h"
#include "passes/swift/async/Hops.h"
#include "passes/swift/specialize/Bindings.h"
#include "passes/swift/specialize/Folder.h"
#include "passes/swift/specialize/Guards.h"
#include "query/Heat.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr const char *PassName = "xlto-specialize";

static constexpr unsigned MaxDepth = 32;
static constexpr unsigned MaxRounds = 10;
/// A call counts this many times if its callee loops.
static constexpr double LoopWeight = 16;
static constexpr double InnerLoopRuns = 256;
/// Sizes, in instructions.
static constexpr unsigned ThunkSize = 12;
/// An await takes about as much code as this.
static constexpr unsigned AwaitSize = 24;
static constexpr unsigned SmallSize = 48;
static constexpr unsigned CheckedSize = 96;
static constexpr unsigned AccessorSize = 250;
static constexpr unsigned MaxCallerSize = 4000;
/// Folding costs link time even if it adds no code.
static constexpr int64_t LeastEffort = 200'000;

static SmallVector<CallInst *> directCallsIn(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledFunction() &&
        !Call->getCalledFunction()->isIntrinsic())
      Calls.push_back(Call);
  return Calls;
}

/// swiftc takes an accessor to capture nothing, and so marks later calls as
/// `tail` though they reach a stack slot through it.
static bool mayLendSlot(Function &F) {
  return any_of(instructions(F), IsaPred<AllocaInst>) &&
         any_of(instructions(F), [](Instruction &I) {
           return isa<CallBase>(I) && isRamp(cast<CallBase>(I));
         });
}

/// Whether `F` changes a collection, and is short but for its failures and its
/// copy on write. LLVM's inliner counts those in full.
static bool isMostlyChecks(Function &F) {
  constexpr double Rarely = 0.01;
  if (!hasNItemsOrLess(instructions(F), AccessorSize) || hasLoop(F) ||
      none_of(directCallsIn(F), [](CallInst *Call) {
        return hasTrait(Trait::ChecksUniqueness,
                        Call->getCalledFunction()->getName());
      }))
    return false;
  BlockHeat Blocks(F);

  size_t Size = 0;
  for (BasicBlock &Block : F)
    Size += Blocks.of(Block) < Rarely ? 0 : Block.size();
  return Size <= CheckedSize;
}

template <typename Remark>
static void remarkOn(Function &F, StringRef Key, StringRef What) {
  OptimizationRemarkEmitter(&F, nullptr).emit([&] {
    return Remark(PassName, Key, &F) << ore::NV("Caller", &F) << What;
  });
}

namespace {

class Specializer {
public:
  Specializer(Module &M, const WholeProgram &Facts, Rewrites &Log,
              StandardLibrary &Standard, double GrowthPercent)
      : M(M), Log(Log), Data(M, Standard),
        Model(Data, *Facts.Swift, !Facts.Solved.mayRunUnknownSwiftCode()),
        Layouts(Model), Values(Model, Layouts), Library(M, Standard),
        Constants(M, Values, Library), Folds(M, Values, Constants, Library),
        Warmth(M, Facts.Solved), Budget(M, Facts.Solved, GrowthPercent,
                                        [this](const GlobalVariable &G) {
                                          return Constants.getterSizeOf(G);
                                        }),
        Async(M, Facts.Solved, Log, Values, Library, Tools, Budget),
        Effort(std::max(LeastEffort, Budget.programSize())) {}

  void run() {
    DenseSet<const GlobalValue *> Old;
    for (GlobalValue &G : M.global_values())
      Old.insert(&G);
    std::vector<Function *> Originals;
    for (Function &F : M)
      if (Budget.isNeeded(F) && isSwiftCode(F) && canChange(F))
        Originals.push_back(&F);

    SetVector<Function *> Changed;
    for (Function *F : Originals) {
      prepareAccessor(*F);
      if (mayLendSlot(*F))
        dropTailMarks(*F);
      if (fold(*F))
        Changed.insert(F);
    }
    auto Waiting = joinHottestFirst();
    auto RewriteAsyncDownTo = [&](double Worth) {
      for (; !Waiting.empty() && Waiting.begin()->first >= Worth;
           Waiting.erase(Waiting.begin()))
        rewriteAsync(*Waiting.begin()->second, Waiting.begin()->first);
    };
    for (auto [Call, Runs] : hottestFirst(Originals)) {
      RewriteAsyncDownTo(worthOf(*Call->getCalledFunction(), Runs));
      if (Budget.isNeeded(*Call->getFunction()) && specialize(*Call, Runs))
        Changed.insert(Call->getFunction());
    }
    RewriteAsyncDownTo(0);
    for (Function *F : Changed)
      if (Budget.isNeeded(*F))
        optimize(*F, Warmth.of(*F));
    Unsearched.insert_range(Async.pieces());
    specializeEscapingClosures();

    Async.finish();
    eraseUnused(Old);
    for (Function &F : M)
      if (Budget.isNeeded(F) && canChange(F))
        spellOutNamedTypes(F, Values, Constants, Log);
    Constants.realize();
  }

private:
  struct Site {
    CallInst *Call;
    double Runs;
  };

  /// Keeps the order of equals, so that every link makes the same choices.
  template <typename Measure>
  static std::vector<Site> largestFirst(ArrayRef<Site> Sites, Measure Of) {
    std::multimap<double, Site, std::greater<>> Sorted;
    for (const Site &Each : Sites)
      Sorted.emplace(Of(Each), Each);
    auto InOrder = make_second_range(Sorted);
    return {InOrder.begin(), InOrder.end()};
  }

  bool isCopy(const Function &F) const { return TypesOf.contains(&F); }

  double worthOf(const Function &Callee, double Runs) {
    return Runs * (Warmth.loops(Callee) ? LoopWeight : 1);
  }

  std::vector<Site> hottestFirst(ArrayRef<Function *> Functions) {
    std::vector<Site> Sites;
    for (Function *F : Functions) {
      std::optional<BlockHeat> Blocks;
      for (CallInst *Call : directCallsIn(*F)) {
        if (none_of(Binds.of(*Call), std::identity()) &&
            !guessClassOfSelf(*Call, {}, Model))
          continue;
        if (!Blocks)
          Blocks.emplace(*F);
        Sites.push_back({Call, Warmth.of(*F) * Blocks->of(*Call->getParent())});
      }
    }
    return largestFirst(Sites, [&](const Site &Each) {
      return worthOf(*Each.Call->getCalledFunction(), Each.Runs);
    });
  }

  /// The async function pointers by their worth. The functions are joined
  /// before any call in them is redirected.
  std::multimap<double, GlobalVariable *, std::greater<>> joinHottestFirst() {
    std::multimap<double, GlobalVariable *, std::greater<>> Sorted;
    for (GlobalVariable *Pointer : Async.findCalledPointers())
      if (const async::Joined *Pattern = Async.directFormOf(Pointer)) {
        double Worth = 0;
        for (Function *Piece : Pattern->Pieces)
          Worth = std::max(Worth, worthOf(*Piece, Warmth.of(*Piece)));
        Sorted.emplace(Worth, Pointer);
      } else {
        remarkOn<OptimizationRemarkMissed>(
            *readAsyncRecord(Pointer)->Entry, "NotJoined",
            " is not split anew: its pieces cannot be joined");
      }
    return Sorted;
  }

  /// Whether every call that the program needs has these bindings.
  bool replacesOriginal(Function &Generic, const Bindings &Bound) {
    constexpr unsigned MaxUses = 64;
    if (!Budget.isNeeded(Generic) || Generic.hasNUsesOrMore(MaxUses) ||
        Budget.isHeld(Generic))
      return false;
    return all_of(Generic.uses(), [&](Use &Operand) {
      auto *I = dyn_cast<Instruction>(Operand.getUser());
      if (!I || !Budget.isNeeded(*I->getFunction()) ||
          I->getFunction() == &Generic)
        return true;
      auto *Call = dyn_cast<CallInst>(I);
      return Call && Call->isCallee(&Operand) && Call->getCalledFunction() &&
             Binds.of(*Call) == Bound;
    });
  }

  void remarkMissed(CallInst &Call, StringRef Key, StringRef Why) {
    if (!Remarked.insert({Call.getFunction(), Call.getCalledFunction()}).second)
      return;
    OptimizationRemarkEmitter(Call.getFunction(), nullptr).emit([&] {
      return OptimizationRemarkMissed(PassName, Key, &Call)
             << ore::NV("Callee", Call.getCalledFunction())
             << " is not specialized in "
             << ore::NV("Caller", Call.getFunction()) << ": " << Why;
    });
  }

  /// Returns whether it redirected the call, which runs `Runs` times.
  bool specialize(CallInst &Call, double Runs) {
    if (isFallback(Call))
      return false;
    Bindings Bound = Binds.of(Call);
    if (worthOf(*Call.getCalledFunction(), Runs) >= Heat::Hot)
      if (auto Guess =
              guessClassOfSelf(Call, TypesOf.lookup(Call.getFunction()), Model);
          Guess && !Bound[Guess->second] &&
          !Binds.isAssumed(*Call.getCalledFunction(), Guess->second)) {
        Bound[Guess->second] = Known::of(Guess->first, Known::Object);
        return specializeFor(Call, Runs, Bound, [&] {
          guardByClass(Call, Guess->second, Constants.of(*Guess->first));
        });
      }
    return specializeFor(Call, Runs, Bound);
  }

  /// Replaces an async function with one that suspends less.
  void rewriteAsync(GlobalVariable &Pointer, double Worth) {
    /// Splitting adds code that no estimate has counted.
    constexpr int64_t Overdraft = 300;
    Function &Entry = *readAsyncRecord(&Pointer)->Entry;
    const async::Joined *Pattern =
        Budget.isNeeded(Entry) ? Async.directFormOf(&Pointer) : nullptr;
    if (!Pattern || Effort < Pattern->Direct->getInstructionCount() ||
        !Log.allow("join " + Entry.getName()))
      return;
    bool MayGrow = Worth >= Heat::Hot && Budget.allows(0);
    int64_t Spent = Budget.spent();
    uint64_t Savings = Async.savings();
    Function &Copy = *makeCopy(*Pattern->Direct, Entry.getName(),
                               Bindings(Pattern->Direct->arg_size()));
    optimize(Copy, Warmth.of(Entry));
    Async.guardHops(Copy);
    if (!Pattern->HasInlined && Async.savings() == Savings)
      return Budget.releaseIfUnused(Copy);
    bool IsReplaced = Async.replace(Pointer, Copy, [&](int64_t Freed) {
      return Budget.spent() - Freed <= Spent ||
             (MayGrow && Budget.allows(-Freed - Overdraft));
    });
    if (IsReplaced)
      remarkOn<OptimizationRemark>(Entry, "Split", " is split anew");
    else
      remarkOn<OptimizationRemarkMissed>(Entry, "NotSplit",
                                         " is not split anew: it would grow");
  }

  /// Turns the awaits of known functions into calls of copies. Returns whether
  /// there was any.
  bool specializeAwaits(Function &F, double Calls) {
    bool HasChanged = false;
    BlockHeat Blocks(F);
    for (auto [Await, IsOnGlobal] : Async.knownAwaitsIn(F)) {
      CallInst *Call = Async.proposeCall(*Await);
      if (!Call)
        continue;
      Function &Pattern = *Call->getCalledFunction();
      bool HopsFirst = !IsOnGlobal && Async.startsWithHop(Pattern);
      IsOnGlobal |= HopsFirst;
      Bindings Bound = Binds.of(*Call);
      // Any other copy would do just what the original does.
      bool Gains =
          any_of(Bound, std::identity()) ||
          (!Pattern.hasFnAttribute(Attribute::NoInline) &&
           (IsOnGlobal || hasNItemsOrLess(instructions(Pattern), SmallSize)));
      // The executor counts as one more argument.
      Bound.push_back(Known::number(IsOnGlobal));
      auto Earlier = Copies.find({&Pattern, Bound});
      if (Earlier != Copies.end() && InProgress.contains(Earlier->second)) {
        remarkMissed(*Call, "Recursive", "the call is recursive");
        async::AsyncCode::keep(*Await);
        Gains = false;
      }
      if (Gains &&
          specializeFor(*Call, Calls * Blocks.of(*Call->getParent()), Bound,
                        [&] { Async.acceptCall(*Await, *Call, HopsFirst); }))
        HasChanged = true;
      else
        Call->eraseFromParent();
    }
    return HasChanged;
  }

  /// Nothing says how often such a closure runs, so these get what is left of
  /// the budget.
  void specializeEscapingClosures() {
    // The list grows on the way.
    while (!Unsearched.empty())
      for (Function *F : Unsearched.takeVector())
        if (Budget.isNeeded(*F))
          specializeEscapingClosuresIn(*F);
  }

  void specializeEscapingClosuresIn(Function &F) {
    for (auto [Code, Allocation, Offsets, IsPaired] : findEscapingClosures(F)) {
      // That may hold a closure which has just got its guard.
      Known Context =
          Values.typesStoredIn(*Allocation, Offsets, /*WithClosures=*/IsPaired);
      if (!Context)
        continue;
      auto &Forwarder = *cast<Function>(Code->get());
      Function *&Guard = ClosureGuards[{&Forwarder, Context}];
      if (!Guard && Budget.allows(SmallSize)) {
        CallInst &Call = guardByContext(Forwarder, Context, Constants);
        Bindings Bound(Call.arg_size());
        Bound[*Signature(Call).self()] = Context;
        if (specializeFor(Call, LoopWeight, Bound, [] {}))
          Guard = Call.getFunction();
      }
      if (Guard && Log.allow("guard a closure in " + F.getName())) {
        Code->set(Guard);
        Budget.update(F);
      }
    }
  }

  /// If `Bound` is a guess, `Guard` makes it true before the call is
  /// redirected.
  bool specializeFor(CallInst &Call, double Runs, const Bindings &Bound,
                     function_ref<void()> Guard = nullptr) {
    Function &Callee = *Call.getCalledFunction();
    bool IsInCopy = isCopy(*Call.getFunction());
    bool IsBound = any_of(Bound, std::identity());
    if (!IsBound && !(IsInCopy && Callee.isDeclaration() && Runs >= Heat::Hot &&
                      isMangled(Callee.getName())))
      return false;
    // Accessors are folded whole, or else left to the runtime.
    if (Known Result = Values.evaluate(&Call);
        Result.Is == Known::Table || Call.getType() == Library.responseType() ||
        hasTrait(Trait::InstantiatesName, Callee.getName()) ||
        hasSuffix(Callee, suffix::MergedTableAccessor))
      return false;
    if (Callee.isDeclaration() && Runs * LoopWeight < Heat::Hot)
      return false;
    Function *Generic =
        Callee.isDeclaration() ? Library.bodyOf(Callee) : &Callee;
    if (!Generic || Generic->getCallingConv() != Call.getCallingConv()) {
      if (IsBound && isMangled(Callee.getName()))
        remarkMissed(Call, "NoBody", "its body is not available");
      return false;
    }
    if (InProgress.contains(Generic)) {
      if (IsBound)
        remarkMissed(Call, "Recursive", "the call is recursive");
      return false;
    }
    if (Callee.isDeclaration() && Tidied.insert(Generic).second)
      Tools.propagate(*Generic);

    unsigned Size = Generic->getInstructionCount();
    Function *&Copy = Copies[{Generic, Bound}];
    // A caller is split once the size of its callee's context is known.
    if (async::maySuspend(*Generic) && InProgress.contains(Copy))
      return false;
    bool IsHot = worthOf(*Generic, Runs) >= Heat::Hot;
    bool IsFree = (Copy && Budget.isNeeded(*Copy)) ||
                  (async::maySuspend(*Generic) && Size <= AwaitSize) ||
                  (!Guard && hasTypes(Bound) &&
                   ((IsInCopy && Size <= ThunkSize && Budget.allowsThunk()) ||
                    replacesOriginal(*Generic, Bound)));
    if (!IsBound &&
        (Size > SmallSize || Generic->hasFnAttribute(Attribute::NoInline)))
      return false;
    if (!IsFree && !IsHot) {
      remarkMissed(Call, "Cold", "the call is cold");
      return false;
    }
    // About half of a generic function is there to handle unknown types.
    int64_t Estimate = Copy ? Copy->getInstructionCount() : Size / 2;
    if (!IsFree && !Budget.allows(Estimate)) {
      remarkMissed(Call, "OverBudget", "--xlto-growth is used up");
      return false;
    }
    if (!Copy && (InProgress.size() == MaxDepth || Effort < Size)) {
      remarkMissed(Call, "TooDeep", "the limit of depth or effort is reached");
      return false;
    }
    if (!Copy && !canCopy(*Generic)) {
      remarkMissed(Call, "NoCopy", "it cannot be copied");
      return false;
    }
    if (!Log.allow("specialize a call to " + Callee.getName() + " in " +
                   Call.getFunction()->getName()))
      return false;

    OptimizationRemarkEmitter(Call.getFunction(), nullptr).emit([&] {
      return OptimizationRemark(PassName, "Specialized", &Call)
             << ore::NV("Callee", &Callee) << " is specialized in "
             << ore::NV("Caller", Call.getFunction()) << ": "
             << (IsFree ? "it adds no code" : "the call is hot");
    });
    bool IsNew = !Copy;
    if (IsNew) {
      Copy = makeCopy(*Generic, Callee.getName(), Bound);
      Budget.reserve(*Copy, Estimate);
    }
    if (Guard)
      Guard();
    redirect(Call, *Copy);
    Budget.releaseIfUnused(*Generic);
    if (IsNew)
      optimize(*Copy, std::min(Runs, Heat::Max));
    else if (!Budget.isNeeded(*Copy))
      Budget.update(*Copy);
    return true;
  }

  Function *makeCopy(Function &Generic, StringRef Name, const Bindings &Bound) {
    Effort -= Generic.getInstructionCount();
    Function *Copy = &makeSpecialCopy(Generic, Name);
    prepareAccessor(*Copy);
    if (Bound.size() > Generic.arg_size() && Bound.back().Value)
      async::Executors::assumeGlobalOnEntry(*Copy);
    // swiftc marks the calls in thunks, so that the thunks stay small.
    for (Instruction &I : instructions(*Copy))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && isSwiftConvention(Call->getCallingConv()))
        Call->removeFnAttr(Attribute::NoInline);
    SmallVector<const ConcreteType *, 2> &Types = TypesOf[Copy];
    for (auto [Parameter, Given] : zip(Copy->args(), Bound)) {
      unsigned Index = Parameter.getArgNo();
      Known Fact = Given ? Given : Values.evaluate(Generic.getArg(Index));
      if (Fact.Type)
        Types.push_back(Fact.Type);
      if (Constant *Value = Constants.of(Fact, Parameter.getType())) {
        Parameter.replaceAllUsesWith(Value);
        Replaced.insert({Copy, Index});
      } else if (Fact.Is == Known::CheckedWords) {
        foldCheckedWords(Parameter, Fact, Constants);
      } else if (Fact) {
        Binds.assume(Parameter, Fact);
      }
    }
    return Copy;
  }

  void redirect(CallInst &Call, Function &Copy) {
    Call.setCalledFunction(&Copy);
    Call.removeFnAttr(Attribute::NoInline);
    ensureLocation(Call);
    for (unsigned Index : seq(Call.arg_size()))
      // A closure's function is what shows its context for one.
      if (Replaced.contains({&Copy, Index}) &&
          !(isa<Function>(Call.getArgOperand(Index)) &&
            Index + 1 < Call.arg_size() &&
            isa<AllocaInst>(Call.getArgOperand(Index + 1))))
        dropArgument(Call, Index);
  }

  /// Returns whether it changed anything.
  bool fold(Function &F) {
    AtWorkOn Note(F);
    auto MayChange = [&] { return Log.allow("fold types in " + F.getName()); };
    unsigned Round = 0;
    for (; Round < MaxRounds; ++Round) {
      bool HasChanged = Folds.run(F, isCopy(F), MayChange);
      HasChanged |= moveFramesToStack(F);
      HasChanged |= forwardContinuations(F);
      HasChanged |= async::maySuspend(F) && Async.fold(F);
      if (!HasChanged)
        break;
      simplify(F, /*IsThorough=*/false);
    }
    return Round;
  }

  void simplify(Function &F, bool IsThorough) {
    if (async::maySuspend(F))
      Async.simplify(F, IsThorough);
    else if (IsThorough)
      Tools.tidy(F);
    else
      Tools.propagate(F);
  }

  bool shouldInline(CallInst &Call, double Runs, bool MayReveal) {
    Function &Callee = *Call.getCalledFunction();
    if (Callee.isDeclaration() || InProgress.contains(&Callee) ||
        isFallback(Call) ||
        (!isCopy(Callee) && !async::maySuspend(*Call.getFunction()) &&
         mayLearnContext(Call)))
      return false;
    bool IsHot = Runs >= Heat::Hot && Budget.allows(0);
    bool IsAccessorHalf =
        isRamp(Call)
            ? isCopy(Callee) || IsHot
            : isContinuation(Callee) && isa<AllocaInst>(Call.getArgOperand(0));
    if (IsAccessorHalf) {
      prepareAccessor(Callee);
      Call.removeFnAttr(Attribute::NoInline);
    }
    unsigned Limit =
        IsAccessorHalf ? AccessorSize : (IsHot ? SmallSize : ThunkSize);
    if (Function &F = *Call.getFunction(); async::maySuspend(F)) {
      if (!async::AsyncCode::hasRoomToInline(F, Callee))
        return false;
      if (async::maySuspend(Callee))
        Limit = Callee.hasOneUse() ? MaxCallerSize : std::max(Limit, AwaitSize);
      if (IsHot && MayReveal)
        Limit = std::max(Limit, AccessorSize);
    }
    return (hasNItemsOrLess(instructions(Callee), Limit) ||
            (IsHot && Runs >= InnerLoopRuns && isCopy(Callee) &&
             isMostlyChecks(Callee))) &&
           canInline(Call, Callee);
  }

  void optimize(Function &F, double Calls) {
    AtWorkOn Note(F);
    InProgress.insert(&F);
    if (!fold(F))
      simplify(F, /*IsThorough=*/false);
    if (!async::maySuspend(F)) {
      optimizeCalls(F, Calls);
    } else {
      async::Claims Trial(F, Values, Log);
      optimizeCalls(F, Calls, &Trial);
      if (!Trial.settle())
        optimizeCalls(F, Calls);
      Async.conclude(F);
    }
    InProgress.erase(&F);
    Unsearched.insert(&F);
    Budget.update(F);
  }

  void optimizeCalls(Function &F, double Calls,
                     async::Claims *Trial = nullptr) {
    bool IsTidy = false;
    for (unsigned Round = 0; Round < MaxRounds; ++Round) {
      bool HasChanged = fold(F);
      for (unsigned Step = 0; Trial && Step < MaxRounds && Trial->make();
           ++Step)
        fold(F);
      HasChanged |= Trial && Trial->discharge();
      HasChanged |= async::maySuspend(F) && specializeAwaits(F, Calls);
      BlockHeat Blocks(F);
      SmallPtrSet<const CallInst *, 8> Revealing;
      if (async::maySuspend(F))
        Revealing = Async.findRevealingCalls(F, Blocks, Calls);
      std::vector<Site> Sites;
      for (CallInst *Call : directCallsIn(F))
        Sites.push_back(
            {Call, std::max(Calls * Blocks.of(*Call->getParent()),
                            Revealing.contains(Call) ? Heat::Hot : 0)});
      Sites = largestFirst(Sites, std::mem_fn(&Site::Runs));
      for (auto [Call, Runs] : Sites)
        HasChanged |= specialize(*Call, Runs);

      unsigned Size = F.getInstructionCount();
      for (auto [Call, Runs] : Sites) {
        Function &Callee = *Call->getCalledFunction();
        if (Size > MaxCallerSize ||
            !shouldInline(*Call, Runs, Revealing.contains(Call)) ||
            !Log.allow("inline " + Callee.getName() + " in " + F.getName()))
          continue;
        Size += Callee.getInstructionCount();
        InlineFunctionInfo Info;
        HasChanged |=
            InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess();
        Budget.releaseIfUnused(Callee);
      }
      if (!HasChanged && IsTidy)
        break;
      IsTidy = !HasChanged || Round + 1 == MaxRounds;
      simplify(F, IsTidy);
    }
  }

  /// Erases the new functions that were inlined, or only served as patterns.
  void eraseUnused(const DenseSet<const GlobalValue *> &Old) {
    for (bool HasErased = true; std::exchange(HasErased, false);)
      for (Function &F : make_early_inc_range(reverse(M))) {
        if (Old.contains(&F) || F.isDeclaration())
          continue;
        F.removeDeadConstantUsers();
        if (F.use_empty()) {
          F.eraseFromParent();
          HasErased = true;
        }
      }
  }

  Module &M;
  Rewrites &Log;
  Reader Data;
  TypeModel Model;
  ValueLayouts Layouts;
  Evaluator Values;
  Binder Binds{Values};
  Importer Library;
  Handles Constants;
  Folder Folds;
  Simplifier Tools;
  Heat Warmth;
  Growth Budget;
  async::AsyncCode Async;
  /// The instructions that may still be copied.
  int64_t Effort;

  std::map<std::pair<Function *, Bindings>, Function *> Copies;
  std::map<std::pair<Function *, Known>, Function *> ClosureGuards;
  SetVector<Function *> Unsearched;
  DenseMap<const Function *, SmallVector<const ConcreteType *, 2>> TypesOf;
  DenseSet<const Function *> InProgress;
  DenseSet<const Function *> Tidied;
  DenseSet<std::pair<const Function *, const Function *>> Remarked;
  /// Parameters of copies that became constants.
  DenseSet<std::pair<const Function *, unsigned>> Replaced;
};

} // namespace

void xlto::specialize(Module &M, const WholeProgram &Facts,
                      StandardLibrary &Library, Rewrites &Log,
                      double GrowthPercent) {
  TimeTraceScope Timer("xlto specialize");
  Specializer(M, Facts, Log, Library, GrowthPercent).run();
}
