#include "lift/tables/FrontEnd.h"
#include "abi/References.h"
#include "abi/itanium/Vtables.h"
#include "abi/rust/Vtables.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "flow/Operations.h"
#include "lift/tables/Foreign.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::tables;

static constexpr int64_t TypeInfoOffset = -8;

static bool isOwnFunction(const Function &F) {
  return !F.isDeclaration() && F.hasLocalLinkage() &&
         !swift::isMangled(F.getName()) &&
         !swift::isSwiftConvention(F.getCallingConv()) &&
         !F.getName().starts_with("__swift_") && !swift::isPlaceholder(F);
}

bool tables::hasAny(const Module &M) {
  return any_of(M, [](const Function &F) {
    return isOwnFunction(F) && F.hasAddressTaken();
  });
}

/// Returns false if a use is not a plain address.
static bool collectOffsets(Constant &C, const DataLayout &DL,
                           SmallVectorImpl<int64_t> &Offsets) {
  return all_of(C.users(), [&](User *By) {
    if (isa<GEPOperator, GlobalAlias>(By) && isa<Constant>(By))
      return collectOffsets(*cast<Constant>(By), DL, Offsets);
    Address At = resolveAddress(&C, DL);
    if (auto *Step = dyn_cast<GetElementPtrInst>(By))
      At = resolveAddress(Step, DL);
    Offsets.push_back(At.Offset);
    return static_cast<bool>(At);
  });
}

std::vector<DispatchTable> tables::findDispatchTables(Module &M,
                                                      const World &Outside) {
  std::vector<DispatchTable> Tables;
  for (GlobalVariable &G : M.globals()) {
    if (!G.isConstant() || !G.hasLocalLinkage() || G.hasSection() ||
        !isa<ConstantStruct>(G.getInitializer()) || Outside.sees(G))
      continue;
    G.removeDeadConstantUsers();
    SmallVector<int64_t> Mentioned;
    if (!collectOffsets(G, M.getDataLayout(), Mentioned))
      continue;
    sort(Mentioned);
    Mentioned.erase(unique(Mentioned), Mentioned.end());
    if (auto Table = itanium::readVtable(G, Mentioned))
      Tables.push_back(std::move(*Table));
    else if (auto Table = rust::readVtable(G);
             Table && Mentioned.size() == 1 && Mentioned[0] == 0)
      Tables.push_back(std::move(*Table));
  }
  return Tables;
}

FrontEnd::FrontEnd(Module &M, const World &Outside,
                   std::shared_ptr<const std::vector<DispatchTable>> Tables,
                   const flow::PointerFlow *Pointers, Lifted &Out)
    : M(M), Outside(Outside), Pointers(Pointers), Out(Out),
      ForeignCxx(Out.G.add(NodeKind::Fact, "unknown C++ code may run")),
      ForeignRust(Out.G.add(NodeKind::Fact, "unknown Rust code may run")),
      ReadsByHand(Out.G.add(NodeKind::Fact, "a vtable may be read by hand")) {
  Out.Tables.Tables = std::move(Tables);
  for (const DispatchTable &Table : *Out.Tables.Tables) {
    TableOf[Table.Data] = &Table;
    for (const DispatchTable::Slot &Slot : Table.Slots) {
      SlotAt[{Table.Data, Slot.Offset}] = Out.Tables.Slots.size();
      Out.Tables.Slots.push_back({&Table, &Slot});
    }
  }
}

NodeId FrontEnd::selector(const Twine &Name) {
  std::string Text = Name.str();
  std::optional<NodeId> Known = Out.G.findSelector(Text);
  return Known ? *Known : Out.G.add(NodeKind::Selector, Text);
}

NodeId FrontEnd::pointerTo(const Function &F) {
  return selector("pointer to " + F.getName());
}

static std::string slotName(std::optional<int64_t> Offset, StringRef Signature,
                            StringRef Class = "") {
  return ((Offset ? "slot +" + itostr(*Offset) : "any slot") +
          (Signature.empty() ? "" : " ") + Signature +
          (Class.empty() ? "" : " of _ZTS") + Class)
      .str();
}

NodeId FrontEnd::slotSelector(std::optional<int64_t> Offset,
                              StringRef Signature, StringRef Class) {
  return selector(slotName(Offset, Signature, Class));
}

void FrontEnd::use(NodeId User, NodeId Used) {
  if (Uses.insert({User, Used}).second)
    Out.G.addUse(User, Used);
}

flow::Pointees FrontEnd::pointees(const Value &V) const {
  return Pointers ? Pointers->pointees(V) : flow::Pointees{{}, true};
}

bool FrontEnd::claimsAddress(NodeId Holder, GlobalValue &Target) {
  auto *F = dyn_cast<Function>(&Target);
  if (!Pointers || !F || !isOwnFunction(*F) || Pointers->hasEscaped(*F))
    return false;
  SmallVector<NodeId, 1> &Holders = Out.Tables.Holders[F];
  if (Holders.empty() || Holders.back() != Holder) {
    Holders.push_back(Holder);
    Out.G.addCondition(node(F), {Holder, pointerTo(*F)});
  }
  return true;
}

void FrontEnd::addRules() {
  for (Function &F : M)
    if (!Pointers || Pointers->reaches(F))
      for (Instruction &I : instructions(F))
        visit(I);
  addThreats();
  for (auto [Index, Each] : enumerate(Out.Tables.Slots))
    if (!Pointers || Pointers->hasEscaped(*Each.Table->Data))
      addEscapedSlot(Index);
}

void FrontEnd::visit(Instruction &I) {
  const DataLayout &DL = M.getDataLayout();
  NodeId User = node(I.getFunction());
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    addRead(I, *Load->getPointerOperand(),
            static_cast<int64_t>(
                DL.getTypeStoreSize(I.getType()).getKnownMinValue()));
    if (mayLoadSlot(*Load))
      addPeek(I, *Load->getPointerOperand());
  } else if (auto *Call = dyn_cast<CallBase>(&I)) {
    if (Call->isIndirectCall()) {
      addCall(*Call);
    } else if (flow::effectOf(*Call) == flow::Effect::Copies) {
      addRead(I, *Call->getArgOperand(1), 0);
      addPeek(I, *Call->getArgOperand(1));
    } else if (Call->getCalledOperand()->getName() == "__dynamic_cast" &&
               Call->arg_size() > 1) {
      StringRef From = itanium::classOf(*Call->getArgOperand(1));
      use(User, selector(From.empty() ? "type information"
                                      : "type information of _ZTS" + From));
    }
  }
}

void FrontEnd::addCall(CallBase &Call) {
  NodeId User = node(Call.getFunction());
  flow::Pointees Callees = pointees(*Call.getCalledOperand());
  LiftedCall Lifted{&Call};
  for (auto [G, At] : Callees.Globals)
    if (auto *F = dyn_cast<Function>(G)) {
      Lifted.Followed.push_back(F);
      if (isOwnFunction(*F) && !Pointers->hasEscaped(*F))
        use(User, pointerTo(*F));
    }
  if (Callees.IsOpen && !swift::isSwiftConvention(Call.getCallingConv())) {
    Site Shape = examineCall(Call);
    std::string Signature =
        signatureOf(*Call.getFunctionType(), M.getDataLayout());
    for (const Read &Place : Shape.Virtual)
      Lifted.Selectors.push_back(
          slotSelector(Place.Offset, Signature, testedClassOf(*Place.Table)));
    for (int64_t Offset : Shape.Plain)
      Lifted.Selectors.push_back(slotSelector(Offset, Signature));
    if (Shape.IsLoose)
      use(User, selector("a pointer " + Signature));
    for (NodeId Called : Lifted.Selectors)
      use(User, Called);
  }
  if (Callees.IsOpen)
    Lifted.OpenBecause = "x";
  if (Pointers)
    Out.Tables.Calls.push_back(std::move(Lifted));
}

void FrontEnd::addRead(Instruction &I, Value &Address, int64_t Width) {
  if (!Pointers)
    return;
  for (auto [G, At] : pointees(Address).Globals) {
    const DispatchTable *Table = TableOf.lookup(G);
    if (!Table)
      continue;
    for (const DispatchTable::Slot &Slot : Table->Slots) {
      if (Width && !flow::Span{At, Width}.overlaps({{Slot.Offset}, 8}))
        continue;
      NodeId Read = selector(G->getName() + " +" + Twine(Slot.Offset));
      use(node(I.getFunction()), Read);
      addSlot(SlotAt.at({G, Slot.Offset}), Read);
    }
  }
}

void FrontEnd::addPeek(Instruction &I, Value &Address) {
  if (!pointees(Address).IsOpen)
    return;
  NodeId User = node(I.getFunction());
  for (const Read &Place : placesOf(Address, M.getDataLayout())) {
    if (!mayBeVtable(*Place.Table))
      continue;
    if (Place.Offset == TypeInfoOffset && I.getType()->isPointerTy())
      use(User, selector("type information"));
    if (getenv("PEEK") && isa<LoadInst>(Place.Table) &&
        (!isa<LoadInst>(I) || isKept(I)))
      use(User, ReadsByHand);
  }
}

void FrontEnd::addSlot(unsigned Index, NodeId Selector) {
  if (!AddedSlots.insert({Index, Selector}).second)
    return;
  LiftedSlot &Each = Out.Tables.Slots[Index];
  Out.G.addSlot(node(Each.Table->Data), {Selector, node(Each.Slot->Target)});
  Each.Needs.push_back(Selector);
  Out.Tables.SlotsOf[Selector].push_back(Index);
}

void FrontEnd::addEscapedSlot(unsigned Index) {
  const DispatchTable &Table = *Out.Tables.Slots[Index].Table;
  const DispatchTable::Slot &Slot = *Out.Tables.Slots[Index].Slot;
  auto IfCalled = [&](const Twine &Name) {
    if (std::optional<NodeId> Called = Out.G.findSelector(Name.str()))
      addSlot(Index, *Called);
  };
  bool IsCxx = Table.Of == DispatchTable::Cxx;
  if (!Table.OpenBecause.empty()) {
    NodeId Any = selector("any slot, as " + Table.OpenBecause);
    use(node(Table.Data), Any);
    addSlot(Index, Any);
    return;
  }
  if (!Table.IsPrivate)
    IfCalled(IsCxx ? "any slot of a C++ class" : "any slot of a Rust vtable");

  auto *Method = dyn_cast<Function>(Slot.Target);
  if (!Method) {
    IfCalled("type information");
    for (StringRef Class : Table.Ancestors)
      IfCalled("type information of _ZTS" + Class);
    return;
  }
  std::string Signature =
      signatureOf(*Method->getFunctionType(), M.getDataLayout());
  for (unsigned From : Slot.From) {
    const DispatchTable::AddressPoint &Point = Table.Points[From];
    for (std::optional<int64_t> Offset :
         {std::optional(Slot.Offset - Point.Offset), {}}) {
      IfCalled(slotName(Offset, Signature));
      for (StringRef Class : Point.Classes)
        IfCalled(slotName(Offset, Signature, Class));
    }
  }
  if (auto Loose = Out.G.findSelector("a pointer " + Signature)) {
    if (!IsCxx) {
      if (!getenv("NOLOOSE"))
        addSlot(Index, *Loose);
    } else {
      bool IsNew = !Out.G.findSelector("a copied slot " + Signature);
      NodeId Copied = selector("a copied slot " + Signature);
      if (IsNew)
        Out.G.addCondition(Copied, {*Loose, ReadsByHand});
      addSlot(Index, Copied);
    }
  }
}

void FrontEnd::addThreats() {
  use(ForeignCxx, selector("any slot of a C++ class"));
  use(ForeignRust, selector("any slot of a Rust vtable"));
  if (!Outside.ForeignCode.empty()) {
    Out.G.addRoot(ForeignCxx, Outside.ForeignCode);
    Out.G.addRoot(ForeignRust, Outside.ForeignCode);
  }
  for (GlobalValue &G : M.global_values()) {
    if (!G.isDeclarationForLinker() || !Out.NodeOf.contains(&G))
      continue;
    Threat Can = threatOf(G, Outside);
    if (Can.CallsCxx)
      use(node(&G), ForeignCxx);
    if (Can.CallsRust)
      use(node(&G), ForeignRust);
    if (Can.ReadsTypeInfo)
      use(node(&G), selector("type information"));
  }
}
