// The part of lifting that knows no language: a node for each global, a
// reference for each mention, and the World's roots. On its own this is plain
// dead code elimination, and sound for any input. A front end then claims the
// fields of tables that it understands, and adds rules for what a runtime finds
// without a reference.
//
// Selectors are more precise when values are followed through live code only,
// and less code lives when selectors are more precise. So lifting is repeated.
// Each round assumes no more than the round before it proved.

#include "lift/Lift.h"
#include "abi/References.h"
#include "lift/swift/Flow.h"
#include "lift/swift/FrontEnd.h"
#include "lift/tables/Find.h"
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

namespace {

/// What the front ends know in one round.
struct Evidence {
  const swift::Program &Swift;
  std::optional<swift::Flow> SwiftValues;
  /// Null if only Swift's tables count.
  std::shared_ptr<const std::vector<DispatchTable>> Tables;
  std::optional<flow::PointerFlow> Pointers;
};

} // namespace

static void addNodes(Module &M, const Evidence &Known, Lifted &Out) {
  DenseSet<const GlobalValue *> Tables;
  if (Known.Tables)
    for (const DispatchTable &Table : *Known.Tables)
      Tables.insert(Table.Data);
  for (const swift::Method &Method : Known.Swift.methods())
    for (const swift::MethodSlot &Slot : Method.Slots)
      Tables.insert(Slot.Field.Base);

  for (GlobalValue &G : M.global_values()) {
    if (G.getSection() == "llvm.metadata" ||
        G.getName().starts_with("llvm.dbg"))
      continue;
    if (auto *F = dyn_cast<Function>(&G); F && F->isIntrinsic())
      continue;
    NodeKind Kind = NodeKind::Data;
    if (G.getValueType()->isFunctionTy())
      Kind = NodeKind::Function;
    else if (Tables.contains(&G))
      Kind = NodeKind::Table;
    Out.NodeOf[&G] =
        Out.G.add(Kind, G.hasName() ? G.getName() : "unnamed", estimateSize(G));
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

static Solution solve(Module &M, const World &Outside, const Evidence &Known) {
  TimeTraceScope Timer("xlto lift");
  Lifted Out;
  addNodes(M, Known, Out);
  std::optional<swift::FrontEnd> SwiftRules;
  if (Outside.HasSwiftRules)
    SwiftRules.emplace(M, Outside, Known.Swift,
                       Known.SwiftValues ? &*Known.SwiftValues : nullptr, Out);
  std::optional<tables::FrontEnd> TableRules;
  if (Known.Tables)
    TableRules.emplace(M, Outside, Known.Tables,
                       Known.Pointers ? &*Known.Pointers : nullptr, Out);

  for (GlobalValue &G : M.global_values()) {
    auto Node = Out.NodeOf.find(&G);
    if (Node == Out.NodeOf.end())
      continue;
    addReferences(G, Node->second, Out, SwiftRules ? &*SwiftRules : nullptr,
                  TableRules ? &*TableRules : nullptr);
    if (auto *Alias = dyn_cast<GlobalAlias>(&G))
      keepWithAliasee(*Alias, Out);
    if (auto Why = Outside.Visible.find(G.getName());
        Why != Outside.Visible.end() && !G.isDeclaration())
      Out.G.addRoot(Node->second, Why->second);
  }
  if (SwiftRules)
    SwiftRules->addRules();
  if (TableRules)
    TableRules->addRules();
  return {std::move(Out), Outside};
}

static size_t countLive(const Solution &S) {
  return count_if(S.graph().ids(), [&](NodeId Id) {
    return S.graph()[Id].Kind == NodeKind::Function && S.liveness().isLive(Id);
  });
}

/// Solves again after each `Learn`, while that pays.
static void refine(Solution &Best, function_ref<Solution()> Learn) {
  constexpr unsigned MaxRefinements = 4;
  for (unsigned Round = 0; Round < MaxRefinements; ++Round) {
    size_t Before = countLive(Best);
    Best = Learn();
    // A round that gains less than a hundredth leaves little for the next.
    if (countLive(Best) + Before / 100 >= Before)
      break;
  }
}

Solution xlto::liftAndSolve(Module &M, const World &Outside,
                            const swift::Program &Swift, bool WithTables) {
  Evidence Known{Swift};
  if (WithTables && tables::hasAny(M))
    Known.Tables = std::make_shared<std::vector<DispatchTable>>(
        tables::findDispatchTables(M, Outside));
  Solution Best = solve(M, Outside, Known);
  if (!Swift.methods().empty())
    refine(Best, [&] {
      Known.SwiftValues.emplace(M, Swift, Best);
      return solve(M, Outside, Known);
    });
  if (Known.Tables)
    refine(Best, [&] {
      TimeTraceScope Timer("xlto pointers");
      Known.Pointers.emplace(
          M, *Known.Tables,
          [&](const GlobalValue &G) {
            return !G.hasLocalLinkage() || G.hasSection() || Outside.sees(G);
          },
          [&](const GlobalValue &G) { return Best.isLive(G); });
      return solve(M, Outside, Known);
    });
  return Best;
}

bool Solution::isLive(const GlobalValue &G) const {
  auto Node = Lift.NodeOf.find(&G);
  return Node == Lift.NodeOf.end() || Live.isLive(Node->second);
}

bool Solution::isExposed(const GlobalValue &G) const {
  return Outside->sees(G) || (holds(Lift.SymbolLookup) &&
                              Outside->ExportedByDefault.contains(G.getName()));
}

bool Solution::mayCall(const swift::Method &M) const {
  return mayRunUnknownSwiftCode() || Live.isLive(Lift.SelectorOf.at(&M));
}
