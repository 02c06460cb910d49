// The part of lifting that knows no language: a node for each global, a
// reference for each mention, and the World's roots. On its own this is plain
// dead code elimination, and sound for any input. A front end then claims the
// fields of tables that it understands, and adds rules for what a runtime finds
// without a reference.
//
// Selectors are more precise when values are followed through live code only,
// and less code lives when selectors are more precise. So lifting is repeated.
// Each round assumes what the round before it proved, and reads only what that
// left alive.
//
//   open class Cat { open func purr() {} }   both methods lie at one offset
//   open class Dog { open func bark() {} }
//   func pet(_ c: Cat) { c.purr() }          round 1: pet calls that offset
//   pet(Cat())                               round 2: c is a Cat, so pet calls
//   print(Dog())                               #Cat.0 alone, and bark is dead
//
// A rewrite may have come in between, and then a round counts only if it proves
// its own assumptions again. Then they hold by induction: up to the first step
// of a run that breaks one, the graph is true, and so it would show that step.

#include "lift/Lift.h"
#include "flow/swift/Flow.h"
#include "lift/swift/FrontEnd.h"
#include "lift/tables/FrontEnd.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace xlto;

uint64_t xlto::estimateSize(const GlobalValue &G) {
  constexpr uint64_t BytesPerInstruction = 4;
  if (G.isDeclaration())
    return 0;
  if (const auto *F = dyn_cast<Function>(&G))
    return BytesPerInstruction * F->getInstructionCount();
  if (isa<GlobalVariable>(G))
    return G.getDataLayout().getTypeAllocSize(G.getValueType());
  return 0;
}

static void addNodes(Module &M, const swift::Program &Swift,
                     const std::vector<DispatchTable> *Others, bool WithSizes,
                     Lifted &Out) {
  DenseSet<const GlobalValue *> Tables;
  if (Others)
    for (const DispatchTable &Table : *Others)
      Tables.insert(Table.Data);
  for (const swift::Method &Method : Swift.methods())
    for (const swift::MethodSlot &Slot : Method.Slots)
      Tables.insert(Slot.Field.Base);

  for (GlobalValue &G : M.global_values()) {
    StringRef Name = G.hasName() ? G.getName() : "unnamed";
    if (G.getSection() == "llvm.metadata" || Name.starts_with("llvm.dbg"))
      continue;
    if (auto *F = dyn_cast<Function>(&G); F && F->isIntrinsic())
      continue;
    NodeKind Kind = NodeKind::Data;
    if (G.getValueType()->isFunctionTy())
      Kind = NodeKind::Function;
    else if (Tables.contains(&G))
      Kind = NodeKind::Table;
    Out.NodeOf[&G] = Out.G.add(Kind, Name, WithSizes ? estimateSize(G) : 0);
  }
}

static void addReferences(GlobalValue &G, NodeId User, Lifted &Out,
                          swift::FrontEnd *Swift, tables::FrontEnd *Tables) {
  SmallPtrSet<const GlobalValue *, 16> Seen{&G};
  auto Refer = [&](Address At) {
    if (Swift)
      Swift->noteReference(User, At);
    if (auto Node = Out.NodeOf.find(At.Base);
        Node != Out.NodeOf.end() && Seen.insert(At.Base).second)
      Out.G.addUse(User, Node->second);
  };
  auto TakeAddress = [&](Address At) {
    if (!Tables || !Tables->claimsAddress(User, *At.Base))
      Refer(At);
  };
  const DataLayout &DL = G.getDataLayout();

  if (auto *F = dyn_cast<Function>(&G)) {
    forEachAddress(*F, [&](Use &Operand, Address At) {
      auto *Call = dyn_cast<CallBase>(Operand.getUser());
      if (Operand.getUser() == F || (Call && Call->isCallee(&Operand)))
        Refer(At);
      else
        TakeAddress(At);
    });
  } else if (auto *Data = dyn_cast<GlobalVariable>(&G)) {
    if (Data->hasInitializer())
      forEachField(*Data, [&](int64_t Offset, Constant *Field) {
        if (isa<ConstantData>(Field) ||
            (Swift && Swift->claims(*Data, Offset)) ||
            (Tables && Tables->claims(*Data, Offset)))
          return;
        forEachAddress(Field, DL, [&](Address At) {
          // A relative pointer mentions the field that holds it.
          if (At != Address{Data, Offset})
            TakeAddress(At);
        });
      });
  } else {
    forEachAddress(cast<Constant>(G.getOperand(0)), DL, Refer);
  }
}

/// A mention of an alias is lifted as a mention of what it names, so the alias
/// has to live along with that.
static void keepWithAliasee(GlobalAlias &Alias, Lifted &Out) {
  if (auto Aliasee = Out.NodeOf.find(Alias.getAliaseeObject());
      Aliasee != Out.NodeOf.end())
    Out.G.addCondition(Out.NodeOf.at(&Alias), {Aliasee->second});
}

Solution Lifter::runRound(const swift::Program &Swift, const Assumptions *Given,
                          Reading Reads) const {
  std::optional<swift::Flow> Values;
  if (Given && !Swift.methods().empty()) {
    TimeTraceScope Timer("xlto follow values");
    Values.emplace(
        M, Swift,
        swift::Premises{
            [&](const GlobalValue &G) { return Given->isLive(G); },
            [&](const GlobalValue &G) { return Given->isExposed(G); },
            [&](const swift::MethodSlot &S) { return Given->isCalled(S); }});
  }
  std::optional<flow::PointerFlow> Pointers;
  if (Given && Tables) {
    TimeTraceScope Timer("xlto follow pointers");
    Pointers.emplace(
        M, *Tables,
        [&](const GlobalValue &G) {
          return !G.hasLocalLinkage() || hasOwnSection(G) || Outside.sees(G);
        },
        [&](const GlobalValue &G) { return Given->isLive(G); });
  }

  TimeTraceScope Timer("xlto lift");
  Lifted Out;
  Out.Scope = Reads == Reading::Live ? Given : nullptr;
  addNodes(M, Swift, Tables.get(), Reads == Reading::AllWithSizes, Out);
  std::optional<swift::FrontEnd> SwiftRules;
  if (Outside.HasSwiftRules)
    SwiftRules.emplace(M, Outside, Swift, Values ? &*Values : nullptr, Out);
  std::optional<tables::FrontEnd> TableRules;
  if (Tables)
    TableRules.emplace(M, Outside, Tables, Pointers ? &*Pointers : nullptr,
                       Out);

  for (GlobalValue &G : M.global_values()) {
    auto Node = Out.NodeOf.find(&G);
    if (Node == Out.NodeOf.end())
      continue;
    if (Out.reads(G))
      addReferences(G, Node->second, Out, SwiftRules ? &*SwiftRules : nullptr,
                    TableRules ? &*TableRules : nullptr);
    if (auto *Alias = dyn_cast<GlobalAlias>(&G))
      keepWithAliasee(*Alias, Out);
    if (auto Why = Outside.Visible.find(G.getName());
        Why != Outside.Visible.end() && !G.isDeclaration())
      Out.G.addRoot(Node->second, Why->second);
  }
  // It has no edges, as it turns rules off. It is here to be asked about.
  if (!Outside.PatchedTables.empty())
    Out.G.addRoot(Out.G.add(NodeKind::Fact, "code may be patched"),
                  Outside.PatchedTables);
  if (SwiftRules)
    SwiftRules->addRules();
  if (TableRules)
    TableRules->addRules();
  Out.Scope = nullptr;
  TimeTraceScope SolveTimer("xlto solve");
  return {std::move(Out), Outside};
}

WholeProgram Lifter::solve(bool WithTables) {
  auto Swift = Outside.HasSwiftRules ? std::make_unique<swift::Program>(M)
                                     : std::make_unique<swift::Program>();
  Tables = nullptr;
  if (WithTables && tables::applyTo(M, Outside))
    Tables = std::make_shared<std::vector<DispatchTable>>(
        tables::findDispatchTables(M, Outside));
  bool CanRefine = Tables || !Swift->methods().empty();

  std::optional<Solution> Best;
  // Returns whether the round proved its own assumptions.
  auto Run = [&](Reading Reads) {
    Best = runRound(*Swift, Basis.get(), Reads);
    Proved = std::make_unique<Assumptions>(M, Outside, *Swift, *Best);
    return !Basis || Basis->areProvedBy(*Proved);
  };
  // A round that gains less than a hundredth leaves little for the next.
  auto HasGained = [&] {
    return !Basis ||
           Proved->numLiveFunctions() + Basis->numLiveFunctions() / 100 <
               Basis->numLiveFunctions();
  };

  Basis = std::move(Proved);
  if (!Run(Reading::Live)) {
    Basis = nullptr;
    Run(Reading::All);
  }
  constexpr unsigned MaxRefinements = 4;
  for (unsigned Round = 0; CanRefine && Round < MaxRefinements && HasGained();
       ++Round) {
    Basis = std::move(Proved);
    // The assumptions hold now. But a round may still keep what the last did
    // not, most often for the sake of a pointer, and then that must be read.
    if (Tables || !Run(Reading::Live))
      Run(Reading::All);
  }
  return {Outside, std::move(Swift), std::move(*Best)};
}

Solution Lifter::solveInFull(const swift::Program &Swift) const {
  return runRound(Swift, Basis.get(), Reading::AllWithSizes);
}

bool Solution::isLive(const GlobalValue &G) const {
  auto Node = Lift.NodeOf.find(&G);
  return Node == Lift.NodeOf.end() || Live.isLive(Node->second);
}

bool Solution::mayCall(const swift::Method &M) const {
  return mayRunUnknownSwiftCode() || Live.isLive(Lift.SelectorOf.at(&M));
}
