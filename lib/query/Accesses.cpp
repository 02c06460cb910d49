// An access fails if its thread has a tracked access to the same address in
// progress, and either of them modifies. So the question is what can run in the
// scope of what.
//
// An access is to a global, or to a field at some offset in an object or box.
// Two that differ in this have different addresses. Sets of such places flow
// along the call graph twice: up, to tell what a call may check, and down from
// each tracked scope, to tell what may be in progress when a function starts.
// Places are hashed into sets of a fixed size, which keeps the cost linear.
//
//   var a = 0, b = 0
//   func bump(_ n: inout Int) { n += b }   checks a read of b
//   bump(&a)    holds {modify a} around {read b}: neither check can fail
//   bump(&b)    holds {modify b} around {read b}: these two stay
//
// Soundness: a scope runs from its begin to the end that has the same scratch
// buffer. A `_modify` accessor returns with its access in progress, so a call
// to one opens a scope too, up to and with the call of its continuation. Any
// other access that outlives its function, as across an `await`, counts as in
// progress everywhere. Native code that checks may access and hold any field.

#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "query/Calls.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include <bitset>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;
using namespace xlto::swift;

static constexpr size_t NumFieldBits = 251;
static constexpr size_t NumGlobalBits = 261;

using Places = std::bitset<NumFieldBits + NumGlobalBits>;

namespace {

struct Uses {
  Places Touched;
  Places Modified;

  /// Returns whether it grew.
  bool add(const Uses &More) {
    assert((More.Modified & ~More.Touched).none() && "to modify is to touch");
    Uses Before = *this;
    Touched |= More.Touched;
    Modified |= More.Modified;
    return Touched != Before.Touched || Modified != Before.Modified;
  }

  bool conflictsWith(const Uses &Other) const {
    return ((Modified & Other.Touched) | (Touched & Other.Modified)).any();
  }
};

/// What runs while an access, or an accessor, is in progress.
struct Scope {
  CallBase *Start;
  SmallVector<CallBase *> Inside;
  bool OutlivesFunction = false;
};

} // namespace

static Places anyField() { return Places().set() >> NumGlobalBits; }

static bool calls(const Instruction &I, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == Name;
}

static bool isSamePointer(const Value *A, const Value *B,
                          const DataLayout &DL) {
  return A->getType() == B->getType() && A->getPointerOffsetFrom(B, DL) == 0;
}

/// Optimization may have merged the addresses of several fields into one value.
static bool isStartOfObject(Value *Base) {
  constexpr size_t MaxValues = 32;
  SmallSetVector<Value *, 8> Reached;
  Reached.insert(Base);
  for (size_t At = 0; At < Reached.size(); ++At) {
    Value *V = Reached[At];
    if (At == MaxValues || isa<GEPOperator>(V) ||
        match(V, m_Add(m_Value(), m_Value())))
      return false;
    if (isa<PHINode, CastInst, FreezeInst>(V))
      Reached.insert_range(cast<User>(V)->operand_values());
    else if (isa<SelectInst>(V))
      Reached.insert_range(drop_begin(cast<User>(V)->operand_values()));
  }
  return true;
}

namespace {

class Solver {
public:
  explicit Solver(const Calls &Graph)
      : Graph(Graph), Checked(Graph.size()), InProgress(Graph.size()),
        LeftOpen(Graph.size()), Callers(Graph.size()) {}

  std::vector<Access> run() {
    for (Calls::Node Caller : seq<Calls::Node>(Graph.size()))
      for (Calls::Node Callee : Graph.calleesOf(Caller))
        Callers[Callee].push_back(Caller);
    Checked[Calls::CheckingCode] = InProgress[Calls::CheckingCode] =
        LeftOpen[Calls::CheckingCode] = {anyField(), anyField()};
    for (Function *F : Graph.functions())
      collect(*F);
    spread(Checked, [&](Calls::Node N) { return ArrayRef(Callers[N]); });
    findLeftOpen();
    // Native code may call back while it is between the halves of an accessor.
    InProgress[Calls::Callbacks].add(LeftOpen[Calls::Callbacks]);

    DenseMap<const CallBase *, Uses> Enclosing;
    DenseSet<const CallBase *> Harmless;
    // A signal's handler may run inside any scope.
    Uses Everywhere;
    Uses OnSignal;
    for (Calls::Node Handler : Graph.signalHandlers())
      OnSignal.add(Checked[Handler]);
    for (const Scope &Each : Scopes) {
      Uses Held = heldBy(Each);
      Uses Inner = OnSignal;
      for (Calls::Node Handler : Graph.signalHandlers())
        InProgress[Handler].add(Held);
      for (CallBase *Call : Each.Inside)
        if (auto Own = UsesOf.find(Call); Own != UsesOf.end()) {
          Enclosing[Call].add(Held);
          Inner.add(Own->second);
        } else if (std::optional<Calls::Node> Callee = Graph.targetOf(*Call)) {
          InProgress[*Callee].add(Held);
          Inner.add(Checked[*Callee]);
        }
      if (!Each.OutlivesFunction && !Held.conflictsWith(Inner))
        Harmless.insert(Each.Start);
      if (Each.OutlivesFunction && !isRamp(*Each.Start->getFunction()))
        Everywhere.add(Held);
    }
    spread(InProgress, [&](Calls::Node N) { return Graph.calleesOf(N); });

    for (Access &Each : Accesses) {
      Uses Around = Enclosing.lookup(Each.Begin);
      Around.add(Everywhere);
      Around.add(InProgress[Graph.nodeOf(*Each.Begin->getFunction())]);
      Each.CanFail = UsesOf.at(Each.Begin).conflictsWith(Around);
      Each.CanFailOthers = Each.IsTracked && !Harmless.contains(Each.Begin);
    }
    return std::move(Accesses);
  }

private:
  Places placesOf(Value *Pointer, const DataLayout &DL, unsigned Depth = 0) {
    constexpr unsigned MaxDepth = 2;
    int64_t HeaderSize = layout::ObjectHeader.Words * DL.getPointerSize();
    auto [Base, Offset] = splitOffset(Pointer, DL);
    if (auto *G = dyn_cast<GlobalVariable>(Base); G && !Offset) {
      size_t Number =
          GlobalNumbers.try_emplace(G, GlobalNumbers.size()).first->second;
      Places Own = Places().set(NumFieldBits + Number % NumGlobalBits);
      // Its library's code counts as accessing every field.
      return G->isDeclaration() ? Own | anyField() : Own;
    }
    if (!isa<Constant>(Base) && Offset >= HeaderSize && isStartOfObject(Base))
      return Places().set(Offset % NumFieldBits);
    // A field of a generic class is at an offset that only the runtime knows.
    if (auto *Gep = dyn_cast<GEPOperator>(Base);
        Gep && !isa<Constant>(Gep->getPointerOperand()))
      return anyField();

    SmallVector<Value *> Sources;
    if (auto *Phi = dyn_cast<PHINode>(Pointer))
      append_range(Sources, Phi->incoming_values());
    else if (auto *Select = dyn_cast<SelectInst>(Pointer))
      Sources = {Select->getTrueValue(), Select->getFalseValue()};
    else if (auto *Parameter = dyn_cast<Argument>(Pointer))
      Sources = argumentsFor(*Parameter);
    if (Sources.empty() || Depth == MaxDepth)
      return Places().set();
    Places All;
    for (Value *Source : Sources)
      All |= placesOf(Source, DL, Depth + 1);
    return All;
  }

  /// swiftc merges the accessors of several variables, and passes the address.
  static SmallVector<Value *> argumentsFor(Argument &Parameter) {
    constexpr unsigned MaxCallers = 64;
    Function &F = *Parameter.getParent();
    SmallVector<Value *> Passed;
    if (F.hasLocalLinkage() && !F.hasNUsesOrMore(MaxCallers) &&
        !F.hasAddressTaken())
      for (User *By : F.users())
        if (auto *Call = dyn_cast<CallBase>(By))
          Passed.push_back(Call->getArgOperand(Parameter.getArgNo()));
    return Passed;
  }

  /// Returns whether the call may return with an access in progress.
  static bool callsRamp(const CallBase &Call) {
    const Function *Callee = Call.getCalledFunction();
    return (Callee && isRamp(*Callee)) || swift::isRamp(Call);
  }

  void collect(Function &F) {
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call)
        continue;
      if (!calls(I, symbol::BeginAccess)) {
        if (callsRamp(*Call) && Graph.targetOf(*Call))
          Scopes.push_back(scopeOf(*Call, Call->getArgOperand(0)));
        continue;
      }
      auto *Constant = dyn_cast<ConstantInt>(Call->getArgOperand(2));
      uint64_t Flags =
          Constant ? Constant->getZExtValue()
                   : layout::access::Modifies | layout::access::IsTracked;
      Places At = placesOf(Call->getArgOperand(0), F.getDataLayout());
      Uses &Own =
          UsesOf[Call] = {At, Flags & layout::access::Modifies ? At : Places()};
      Checked[Graph.nodeOf(F)].add(Own);
      Accesses.push_back(
          {cast<CallInst>(Call), (Flags & layout::access::IsTracked) != 0});
      if (Flags & layout::access::IsTracked)
        Scopes.push_back(scopeOf(*Call, Call->getArgOperand(1)));
    }
  }

  static Scope scopeOf(CallBase &Start, Value *Buffer) {
    const DataLayout &DL = Start.getDataLayout();
    bool IsAccess = calls(Start, symbol::BeginAccess);
    auto *Stack = dyn_cast<AllocaInst>(getUnderlyingObject(Buffer));
    Scope Found{&Start};
    SmallPtrSet<BasicBlock *, 16> Seen;
    SmallVector<Instruction *> Pending;
    auto GoOn = [&](Instruction &From) {
      if (!From.isTerminator())
        Pending.push_back(From.getNextNode());
      else
        for (BasicBlock *Next : successors(&From))
          if (Seen.insert(Next).second)
            Pending.push_back(&Next->front());
    };
    GoOn(Start);
    while (!Pending.empty()) {
      Instruction &I = *Pending.pop_back_val();
      Found.OutlivesFunction |= !Stack && isa<ReturnInst, ResumeInst>(I);
      auto *Call = dyn_cast<CallBase>(&I);
      if (Call && !isa<IntrinsicInst>(Call))
        Found.Inside.push_back(Call);
      // Only the end and the continuation are given the buffer first.
      bool IsGivenBuffer = Call && !Call->arg_empty() &&
                           isSamePointer(Call->getArgOperand(0), Buffer, DL);
      bool Ends =
          (IsGivenBuffer &&
           (calls(I, symbol::EndAccess) ||
            (!IsAccess && Call->getCallingConv() == CallingConv::Swift &&
             Call->arg_size() > 1 &&
             Call->getArgOperand(1)->getType()->isIntegerTy(1) &&
             Call->getType()->isVoidTy()))) ||
          (Stack &&
           match(&I, m_Intrinsic<Intrinsic::lifetime_end>(m_Specific(Stack))));
      if (!Ends)
        GoOn(I);
    }
    return Found;
  }

  Uses heldBy(const Scope &Each) const {
    auto Own = UsesOf.find(Each.Start);
    return Own != UsesOf.end() ? Own->second
                               : LeftOpen[*Graph.targetOf(*Each.Start)];
  }

  /// A ramp leaves open its own accesses, and those of the ramps that it calls.
  /// A group of functions leaves open what its members do.
  void findLeftOpen() {
    std::vector<SmallVector<Calls::Node, 4>> Heirs(Graph.size());
    std::vector<bool> IsFunction(Graph.size());
    for (Function *F : Graph.functions())
      IsFunction[Graph.nodeOf(*F)] = true;
    for (Calls::Node Member : seq<Calls::Node>(Graph.size()))
      for (Calls::Node Caller : Callers[Member])
        if (!IsFunction[Caller])
          Heirs[Member].push_back(Caller);
    for (const Scope &Each : Scopes) {
      if (!Each.OutlivesFunction)
        continue;
      Calls::Node Ramp = Graph.nodeOf(*Each.Start->getFunction());
      if (UsesOf.contains(Each.Start))
        LeftOpen[Ramp].add(heldBy(Each));
      else
        Heirs[*Graph.targetOf(*Each.Start)].push_back(Ramp);
    }
    spread(LeftOpen, [&](Calls::Node N) { return ArrayRef(Heirs[N]); });
  }

  static void spread(std::vector<Uses> &Sets,
                     function_ref<ArrayRef<Calls::Node>(Calls::Node)> Next) {
    SetVector<Calls::Node> Pending;
    for (Calls::Node N : seq<Calls::Node>(Sets.size()))
      if (Sets[N].Touched.any())
        Pending.insert(N);
    // Whole rounds let many additions reach a node before it passes them on.
    while (!Pending.empty())
      for (Calls::Node From : Pending.takeVector())
        for (Calls::Node To : Next(From))
          if (Sets[To].add(Sets[From]))
            Pending.insert(To);
  }

  const Calls &Graph;
  /// For each node: what it may check, what may be in progress when it starts,
  /// and what it may leave in progress when it returns.
  std::vector<Uses> Checked;
  std::vector<Uses> InProgress;
  std::vector<Uses> LeftOpen;
  std::vector<SmallVector<Calls::Node, 4>> Callers;
  std::vector<Access> Accesses;
  std::vector<Scope> Scopes;
  DenseMap<const CallBase *, Uses> UsesOf;
  DenseMap<const GlobalVariable *, size_t> GlobalNumbers;
};

} // namespace

std::vector<Access> swift::findAccesses(const Calls &Graph) {
  return Solver(Graph).run();
}
