// Where a pointer is followed, the rule is exact. A function whose address
// is never lost lives once something live holds that address and a live call
// may get it. A slot of a table lives once a live load may read it.
//
// Most objects are lost, and their vtables with them. Then the language
// decides: a program reaches a slot only by calling it, at its distance from an
// address point and with its signature. Those two make the selector, along with
// the class if the compiler has named it. A call of a pointer that may have
// been copied out of a table asks for every slot with its signature. A call
// that reads its slot by hand may use any signature.
//
//   struct Shape { virtual int sides(); virtual void draw(); };
//   int count(Shape *S) { return S->sides(); }   // slot +0 (word) -> i32
//   void run(void ***O) { ((Fn)(*O)[1])(O, 7); } // slot +8
//   void *peek(void ***O, int N) { return (*O)[N]; } // any slot
//
// Soundness: Sites.cpp finds each call's reads. Native code calls no slot but
// as Foreign.cpp says, and in classes derived from the runtime's own. Type
// information is read by `typeid`, from just before the address point, and by
// `__dynamic_cast`, from an object of the class that it is given.

#include "lift/tables/FrontEnd.h"
#include "abi/itanium/Vtables.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Dialect.h"
#include "flow/pointers/Operations.h"
#include "lift/tables/Foreign.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::tables;

static constexpr Extent TypeInfoOffset{-1};
/// What a table answers to if its classes are not known.
static constexpr StringLiteral SomeClass = "some class";

FrontEnd::FrontEnd(Module &M, const World &Outside,
                   std::shared_ptr<const std::vector<DispatchTable>> Tables,
                   const flow::PointerFlow *Pointers, Lifted &Out)
    : M(M), T(Target::of(M)), Outside(Outside), Pointers(Pointers), Out(Out),
      ForeignCxx(Out.G.addFact({Cause::UnknownCode, "C++"})),
      ForeignRust(Out.G.addFact({Cause::UnknownCode, "Rust"})),
      MovedSlots(Out.G.add(NodeKind::Fact, "a slot may be copied by hand")),
      RuntimeObjects{
          Out.G.add(NodeKind::Fact, "the C++ runtime may make errors"),
          Out.G.add(NodeKind::Fact, "the C++ runtime may make streams"),
          Out.G.add(NodeKind::Fact, "the C++ runtime may make any object")} {
  assert(T.HasTableRules && Outside.PatchedTables.empty());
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
          (Class.empty() ? "" : " of ") + Class)
      .str();
}

NodeId FrontEnd::readByHand(std::optional<int64_t> Offset) {
  return Out.Tables.ReadByHand[Offset] = selector(slotName(Offset, ""));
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
  // A debugger may call what is not optimized.
  if (!Pointers || !F || !isOwnFunction(*F) || F->hasOptNone() ||
      Pointers->isLost(*F))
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
  for (auto [Index, Each] : enumerate(Out.Tables.Slots)) {
    if (!Pointers || Pointers->isLost(*Each.Table->Data))
      addLostSlot(Index);
    if (auto *Method = dyn_cast<Function>(Each.Slot->Target);
        Method && Method->hasOptNone()) {
      NodeId Debugger = selector("any slot of code that is not optimized");
      use(node(Each.Table->Data), Debugger);
      addSlot(Index, Debugger);
    }
    // clang may declare a method with no signature.
    if (Each.Slot->Target->isDeclaration())
      use(node(Each.Table->Data), node(Each.Slot->Target));
  }
  if (Pointers)
    listLooseFunctions();
}

bool FrontEnd::isLoose(const Constant &Reference, bool CountsTables) const {
  return any_of(Reference.uses(), [&](const Use &Operand) {
    const User *By = Operand.getUser();
    if (const auto *Holder = dyn_cast<GlobalVariable>(By))
      return !Holder->hasAppendingLinkage() &&
             !Holder->getSection().starts_with("__llvm_prf_") &&
             (!TableOf.contains(Holder) ||
              (CountsTables && !Pointers->isLost(*Holder)));
    if (isa<Constant>(By) && !isa<GlobalObject>(By))
      return isLoose(*cast<Constant>(By), CountsTables);
    // A function's own operand is its personality.
    const auto *Call = dyn_cast<CallBase>(By);
    if (!Call || Call->isCallee(&Operand))
      return !Call && !isa<Function>(By);
    // The C library runs what it is given, and builds no table from it.
    std::optional<Callback> Given = callbackOf(*Call);
    return !Given || Given->Callee != &Reference;
  });
}

void FrontEnd::listLooseFunctions() {
  for (Function &F : M) {
    if (!Pointers->isLost(F))
      continue;
    if (isLoose(F, /*CountsTables=*/true) ||
        (!F.isDeclaration() && Outside.sees(F)))
      Out.Tables.Loose.insert(&F);
    if (isLoose(F, /*CountsTables=*/false))
      Out.Tables.Stray.push_back(&F);
  }
}

void FrontEnd::visit(Instruction &I) {
  const DataLayout &DL = M.getDataLayout();
  NodeId User = node(I.getFunction());
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    addRead(I, *Load->getPointerOperand(),
            static_cast<int64_t>(
                DL.getTypeStoreSize(I.getType()).getKnownMinValue()));
    if (flow::carriesPointers(*Load->getType(), DL))
      addPeek(*Load);
  } else if (auto *Call = dyn_cast<CallBase>(&I)) {
    if (Call->isIndirectCall()) {
      addCall(*Call);
    } else if (std::optional<Callback> Given = callbackOf(*Call)) {
      if (!isa<Constant>(Given->Callee) && pointees(*Given->Callee).IsOpen)
        use(User, selector("a pointer " +
                           Registers(Given->Type->params(), {}, DL).text()));
    } else if (flow::effectOf(*Call) == flow::Effect::Copies) {
      addRead(I, *Call->getArgOperand(1), 0);
      addCopy(*Call);
    } else if (Call->getCalledOperand()->getName() == "__dynamic_cast" &&
               Call->arg_size() > 1) {
      StringRef From = itanium::classOf(*Call->getArgOperand(1));
      use(User, selector(From.empty() ? "type information"
                                      : "type information of _ZTS" + From));
      use(User, selector("type information of " + SomeClass));
    }
  }
}

void FrontEnd::addCall(CallBase &Call) {
  NodeId User = node(Call.getFunction());
  flow::Pointees Callees = pointees(*Call.getCalledOperand());
  LiftedCall Lifted{&Call};
  for (auto [G, At] : Callees.Globals) {
    auto *F = dyn_cast<Function>(G);
    Callees.HasOthers |= !F || At != flow::Offsets();
    if (!F)
      continue;
    Lifted.Followed.push_back(F);
    // That is how a program keeps `memset` from being optimized away.
    if (Pointers->isVolatile(*F))
      Lifted.OpenBecause = "its pointer is volatile";
    if (isOwnFunction(*F) && !Pointers->isLost(*F))
      use(User, pointerTo(*F));
  }
  if (Callees.HasOthers)
    Lifted.OpenBecause = "its target may not be the start of a function";
  if (swift::isSwiftConvention(Call.getCallingConv()))
    return;
  if (Callees.IsOpen)
    addOpenCall(Lifted);
  if (Pointers)
    Out.Tables.Calls.push_back(std::move(Lifted));
}

void FrontEnd::addOpenCall(LiftedCall &Lifted) {
  CallBase &Call = *Lifted.Call;
  NodeId User = node(Call.getFunction());
  Site Shape = examineCall(Call);
  std::string Signature =
      signatureOf(*Call.getFunctionType(), M.getDataLayout());
  std::string InRegisters = Registers(Call).text();
  Lifted.IsCxx = Shape.IsCxx;
  Lifted.Doubts = {ForeignCxx, ForeignRust, MovedSlots};
  for (auto [Table, Offset] : Shape.Virtual) {
    StringRef Class = testedClassOf(*Table, Call);
    if (Class.empty()) {
      Lifted.Selectors.push_back(selector(slotName(Offset, Signature)));
    } else {
      for (const std::string &Of : {("_ZTS" + Class).str(), SomeClass.str()})
        Lifted.Selectors.push_back(selector(slotName(Offset, Signature, Of)));
    }
    if (!Offset) {
      Lifted.OpenBecause = "its slot is chosen at run time";
      continue;
    }
    Lifted.Offsets.push_back(*Offset);
    if (!Class.empty() && !itanium::isRuntimeClass(Class))
      continue;
    for (auto [Kind, Fact] : zip(itanium::AllFamilies, RuntimeObjects))
      if (itanium::mayHaveSlot(Kind, *Offset, Signature, T))
        Lifted.Doubts.push_back(Fact);
  }
  for (int64_t Offset : Shape.Plain)
    Lifted.Selectors.push_back(selector(slotName(Offset, InRegisters)));
  for (std::optional<int64_t> Offset : Shape.ByHand)
    Lifted.Selectors.push_back(readByHand(Offset));
  for (NodeId Called : Lifted.Selectors)
    use(User, Called);
  // Another compiler may have lowered the same type differently.
  std::string Pointer =
      "a pointer " + (Outside.HasOneCompiler ? Signature : InRegisters);
  if (Shape.IsLoose)
    use(User, selector(Pointer));

  // Swift marks the loads from its own tables as Rust does.
  if (Shape.IsLoose || Shape.Virtual.empty() ||
      !(Shape.IsCxx || (Shape.IsRust && !swift::containsSwift(M))))
    Lifted.OpenBecause = "its pointer comes from memory that is not followed";
}

void FrontEnd::addRead(Instruction &I, Value &Address, int64_t Width) {
  if (!Pointers)
    return;
  for (auto [G, At] : pointees(Address).Globals) {
    const DispatchTable *Table = TableOf.lookup(G);
    if (!Table)
      continue;
    for (const DispatchTable::Slot &Slot : Table->Slots) {
      if (Width && !flow::Span{At, Width}.overlaps({{Slot.Offset}, T.WordSize}))
        continue;
      NodeId Read = selector(G->getName() + " +" + Twine(Slot.Offset));
      use(node(I.getFunction()), Read);
      addSlot(SlotAt.at({G, Slot.Offset}), Read);
    }
  }
}

void FrontEnd::addPeek(LoadInst &Load) {
  if (!pointees(*Load.getPointerOperand()).IsOpen)
    return;
  NodeId User = node(Load.getFunction());
  for (auto [Table, Offset] :
       placesOf(*Load.getPointerOperand(), M.getDataLayout())) {
    if (Offset == T.bytes(TypeInfoOffset) && mayLoadTypeInfo(Load, *Table))
      use(User, selector("type information"));
    // Before the address point lie the distances to virtual bases.
    if (!mayLoadSlot(Load) || !mayBeVtable(*Table) || (Offset && *Offset < 0))
      continue;
    bool IsMarked = isMarkedVtable(*Table);
    if (IsMarked
            ? !isOnlyCalled(Load)
            : mayBeLostAsFunction(Load) && mayBeReadByHand(*Table, &Load)) {
      bool IsOneSlot = !Load.getType()->isVectorTy();
      use(User, readByHand(IsOneSlot ? Offset : std::nullopt));
      // A profile is told the targets of the compiler's own calls.
      if (!IsMarked || any_of(Load.users(), IsaPred<StoreInst>))
        use(User, MovedSlots);
    } else if (isComparedWithSlot(Load, Offset)) {
      use(User, readByHand(Offset));
    }
  }
}

void FrontEnd::addCopy(CallBase &Copy) {
  Value &Source = *Copy.getArgOperand(1);
  if (!pointees(Source).IsOpen)
    return;
  for (Read Place : placesOf(Source, M.getDataLayout()))
    if (isMarkedVtable(*Place.Table) ||
        mayBeReadByHand(*Place.Table, nullptr)) {
      use(node(Copy.getFunction()), readByHand(std::nullopt));
      use(node(Copy.getFunction()), MovedSlots);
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

void FrontEnd::addLostSlot(unsigned Index) {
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
  }
  IfCalled(IsCxx ? "any slot of a C++ class" : "any slot of a Rust vtable");

  auto *Method = dyn_cast<Function>(Slot.Target);
  if (!Method) {
    IfCalled("type information");
    if (Table.Ancestors.empty())
      IfCalled("type information of " + SomeClass);
    for (StringRef Class : Table.Ancestors)
      IfCalled("type information of _ZTS" + Class);
    return;
  }
  std::string Signature =
      signatureOf(*Method->getFunctionType(), M.getDataLayout());
  std::string InRegisters = Registers(*Method).text();
  for (unsigned From : Slot.From) {
    const DispatchTable::AddressPoint &Point = Table.Points[From];
    for (std::optional<int64_t> Offset :
         {std::optional(Slot.Offset - Point.Offset), {}}) {
      IfCalled(slotName(Offset, ""));
      IfCalled(slotName(Offset, Signature));
      IfCalled(slotName(Offset, InRegisters));
      if (Point.Classes.empty() && !Table.IsPrivate)
        IfCalled(slotName(Offset, Signature, SomeClass));
      for (StringRef Class : Point.Classes)
        IfCalled(slotName(Offset, Signature, ("_ZTS" + Class).str()));
    }
  }
  IfCalled("a pointer " + Signature);
  IfCalled("a pointer " + InRegisters);
}

void FrontEnd::addThreats() {
  for (std::optional<int64_t> Offset : Outside.SlotsReadByHand)
    Out.G.addRoot(readByHand(Offset), "it is read by hand");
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
    for (auto [Kind, Fact] : zip(itanium::AllFamilies, RuntimeObjects))
      if (itanium::mayHandOut(G.getName(), Kind))
        use(node(&G), Fact);
  }
}
