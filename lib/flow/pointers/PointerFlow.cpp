// Turns each function into constraints on sets of pointers, once some call can
// reach it. An object is a global, a stack slot, or all that one call of an
// allocator returns. The order of instructions is ignored, and so are types:
// whatever is wide enough to hold a pointer is followed alike.
//
// Soundness: an instruction that is not modelled loses its operands and
// yields anything. That covers arithmetic on addresses, assembly, variable
// arguments, exceptions and native code. So does a call whose type is not its
// target's. A load too narrow for a pointer loses what it reads, and such
// a store may write a part of anything. A function that is lost may be called
// with anything. So may those in a dispatch table that is lost, but whether
// they are called at all is left to the rules of their language.

#include "flow/pointers/PointerFlow.h"
#include "flow/pointers/Operations.h"
#include "image/ConstantData.h"
#include "image/References.h"
#include "target/Target.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::flow;

static constexpr VariableId Nothing = PointerSets::Nothing;
static constexpr VariableId Anything = PointerSets::Anything;

/// In a section of their own, variables may be walked as one array.
static bool isFollowed(const GlobalVariable &G) {
  return G.hasDefinitiveInitializer() && isFinal(G) && !hasOwnSection(G);
}

class PointerFlow::Builder {
public:
  Builder(PointerFlow &Out, Module &M, ArrayRef<DispatchTable> Tables,
          Predicate IsLive)
      : Out(Out), Sets(Out.Sets), DL(M.getDataLayout()),
        HasLowMemory(!Target::of(M).HasVirtualMemory), IsLive(IsLive) {
    for (const DispatchTable &Table : Tables)
      TableOf[Table.Data] = &Table;
    Sets.addField(Numbers, {Offsets::any(), 1}, Anything);
  }

  void addRoot(Constant &C) { lose(C); }

  void solve() {
    auto Lost = [&](ObjectId Id) {
      noteLost(Out.Globals.lookup(Id));
      drain();
    };
    auto Reached = [&](uint32_t Call, ObjectId Id) {
      reached(*Calls[Call], Id);
      drain();
    };
    drain();
    Sets.solve(Lost, Reached);
    for (const Instruction *Load : VolatileLoads)
      Out.Volatile.insert_range(make_first_range(Out.pointees(*Load).Globals));
  }

private:
  /// A stack of work, as chains of calls and of globals can be long. Nothing
  /// points to a global until its fields are there.
  void drain() {
    while (true) {
      while (!NewGlobals.empty())
        addFields(*NewGlobals.pop_back_val());
      for (auto [V, P] : std::exchange(NewAddresses, {}))
        Sets.point(V, P);
      if (NewFunctions.empty())
        return;
      Function &F = *NewFunctions.pop_back_val();
      for (Value *Attached : F.operands())
        if (Attached)
          lose(*Attached);
      for (Instruction &I : instructions(F))
        visit(I);
    }
  }

  ObjectId objectOf(GlobalObject &G) {
    auto *Data = dyn_cast<GlobalVariable>(&G);
    if (!isa<Function>(G) && !(Data && isFollowed(*Data)))
      return PointerSets::Elsewhere;
    if (Data && Data->isConstant() && isa<ConstantData>(Data->getInitializer()))
      return Numbers;
    auto [Entry, IsNew] = Out.Objects.try_emplace(&G);
    if (IsNew) {
      Entry->second = Sets.addObject(!Data || Data->isConstant());
      Out.Globals[Entry->second] = &G;
      if (Data)
        NewGlobals.push_back(Data);
      else
        Sets.addField(Entry->second, {Offsets::any(), 1}, Anything);
    }
    return Entry->second;
  }

  void addFields(GlobalVariable &G) {
    ObjectId Holder = Out.Objects.at(&G);
    DenseSet<int64_t> Slots;
    if (const DispatchTable *Table = TableOf.lookup(&G)) {
      for (const DispatchTable::Slot &Slot : Table->Slots)
        if (isa<Function>(Slot.Target))
          Slots.insert(Slot.Offset);
      // What is read from it is not followed.
      if (Table->IsRelative) {
        Sets.addField(Holder, {Offsets::any(), 1}, Anything);
        NewAddresses.push_back({PointerSets::Sink, {Holder}});
        return;
      }
    }
    forEachField(G, [&](int64_t Offset, Constant *Field) {
      int64_t Width = widthOf(*Field);
      if (Width >= Word || !isa<ConstantData>(Field))
        Sets.addField(Holder, {{Offset}, Width}, of(*Field),
                      Slots.contains(Offset));
    });
  }

  bool holdsNoAddress(const ConstantData &C) const {
    if (const auto *Number = dyn_cast<ConstantInt>(&C))
      return Number->getValue().isSignedIntN(64) &&
             isSmall(Number->getSExtValue());
    if (const auto *Array = dyn_cast<ConstantDataSequential>(&C)) {
      StringRef Bytes = Array->getRawDataValues();
      for (; std::ssize(Bytes) >= Word; Bytes = Bytes.drop_front(Word))
        if (uint64_t Start = 0; !isSmall(
                SignExtend64(DataExtractor(Bytes, DL.isLittleEndian(), Word)
                                 .getAddress(&Start),
                             Word * CHAR_BIT)))
          return false;
    }
    return true;
  }

  /// Rust points to nothing with a type's alignment.
  static bool mayDangle(const Constant &Pointer) {
    constexpr uint64_t MaxAlignment = 16;
    const auto *Number = dyn_cast<ConstantInt>(Pointer.getOperand(0));
    return Number && Number->getValue().isPowerOf2() &&
           Number->getValue().ule(MaxAlignment) &&
           none_of(Pointer.users(), [&](const User *By) {
             return getPointerOperand(By) == &Pointer;
           });
  }

  VariableId ofConstant(Constant &C) {
    if (const auto *Plain = dyn_cast<ConstantData>(&C))
      return holdsNoAddress(*Plain) ? Nothing : Anything;
    if (Operator::getOpcode(&C) == Instruction::IntToPtr &&
        isa<ConstantData>(C.getOperand(0)))
      return HasLowMemory && !mayDangle(C) ? Anything : of(*C.getOperand(0));
    VariableId V = Sets.addVariable();
    if (isa<ConstantAggregate>(C)) {
      SmallSetVector<User *, 4> Aggregates;
      Aggregates.insert(&C);
      for (size_t At = 0; At < Aggregates.size(); ++At)
        for (Value *Element : Aggregates[At]->operands())
          if (auto *Inner = dyn_cast<ConstantAggregate>(Element))
            Aggregates.insert(Inner);
          else
            Sets.copy(of(*Element), V);
      return V;
    }
    Address At = resolveAddress(&C, DL);
    if (auto *G = dyn_cast_or_null<GlobalObject>(At.Base);
        G && carriesPointers(*C.getType(), DL)) {
      NewAddresses.push_back({V, {objectOf(*G), Offsets::of(At.Offset, 0)}});
      return V;
    }
    forEachAddress(&C, DL, [&](Address Inner) {
      if (auto *Alias = dyn_cast<GlobalAlias>(Inner.Base))
        lose(*Alias->getAliasee());
      else
        lose(*Inner.Base);
    });
    return Anything;
  }

  VariableId of(Value &V) {
    if (!isa<Constant>(V) && !carriesPointers(*V.getType(), DL))
      return Anything;
    if (auto Known = Out.Variables.find(&V); Known != Out.Variables.end())
      return Known->second;
    VariableId New = Anything;
    if (auto *C = dyn_cast<Constant>(&V))
      New = ofConstant(*C);
    else if (isa<Instruction, Argument>(V) && !isa<BinaryOperator>(V))
      New = Sets.addVariable();
    return Out.Variables[&V] = New;
  }

  void lose(Value &V) { Sets.lose(of(V)); }

  /// `To` gets what `From` holds, if its type lets it be followed.
  void flow(VariableId From, Value &To, Offsets Shift = {}) {
    if (VariableId Target = of(To); Target == Anything)
      Sets.lose(From);
    else
      Sets.copy(From, Target, Shift);
  }

  void giveUp(Instruction &I) {
    for (Value *Operand : I.operands())
      lose(*Operand);
    flow(Anything, I);
  }

  int64_t widthOf(const Value &V) const {
    TypeSize Size = DL.getTypeStoreSize(V.getType());
    // No vector is longer than this.
    constexpr int64_t MaxScale = 1024;
    return static_cast<int64_t>(Size.getKnownMinValue()) *
           (Size.isScalable() ? MaxScale : 1);
  }

  void allocate(Instruction &I) {
    VariableId V = Sets.addVariable();
    Sets.point(V, {Sets.addObject(/*IsConstant=*/false)});
    flow(V, I);
  }

  void load(Value &Address, Instruction &Result, int64_t Width) {
    VariableId From = of(Address);
    if (Result.isVolatile())
      VolatileLoads.push_back(&Result);
    if (carriesPointers(*Result.getType(), DL))
      Sets.load(From, Width, of(Result));
    else if (!isOnlyMeasured(Result))
      Sets.load(From, Width, PointerSets::Sink);
  }

  void store(Value &Address, Value &Stored) {
    VariableId To = of(Address);
    auto *Pair = dyn_cast<ConstantVector>(&Stored);
    if (Pair && Pair->getType()->isPtrOrPtrVectorTy()) {
      for (Use &Element : Pair->operands()) {
        VariableId Field = Sets.addVariable();
        Sets.copy(To, Field, {Word * Element.getOperandNo()});
        Sets.store(Field, Word, of(*Element));
      }
      return;
    }
    // A vector that is only moved keeps its elements apart.
    auto *Moved = dyn_cast<LoadInst>(&Stored);
    if (Moved && isMove(*Moved))
      Sets.copyMemory(To, of(*Moved->getPointerOperand()), widthOf(Stored));
    else
      Sets.store(To, widthOf(Stored), of(Stored));
  }

  /// A narrow number beside a pointer in a register pair is no part of it.
  bool isTag(const Value &V) const {
    return V.getType()->isIntegerTy() && !carriesPointers(*V.getType(), DL) &&
           !isa<ConstantExpr>(V);
  }

  static bool isMove(const LoadInst &Load) {
    return Load.getType()->isVectorTy() && Load.hasOneUse() &&
           isa<StoreInst>(Load.user_back());
  }

  void visit(Instruction &I) {
    switch (I.getOpcode()) {
    case Instruction::Alloca:
      return allocate(I);
    case Instruction::Load:
      if (auto &Load = cast<LoadInst>(I); !isMove(Load))
        load(*Load.getPointerOperand(), I, widthOf(I));
      return;
    case Instruction::Store:
      return store(*I.getOperand(1), *I.getOperand(0));
    case Instruction::AtomicCmpXchg:
      load(*I.getOperand(0), I, widthOf(*I.getOperand(2)));
      return store(*I.getOperand(0), *I.getOperand(2));
    case Instruction::AtomicRMW:
      load(*I.getOperand(0), I, widthOf(I));
      if (cast<AtomicRMWInst>(I).getOperation() == AtomicRMWInst::Xchg)
        return store(*I.getOperand(0), *I.getOperand(1));
      lose(I);
      lose(*I.getOperand(1));
      Sets.load(of(*I.getOperand(0)), widthOf(I), PointerSets::Sink);
      return Sets.store(of(*I.getOperand(0)), widthOf(I), Anything);
    case Instruction::GetElementPtr:
      return visitStep(cast<GetElementPtrInst>(I));
    case Instruction::Select:
      flow(of(*I.getOperand(1)), I);
      return flow(of(*I.getOperand(2)), I);
    case Instruction::PHI:
    case Instruction::Freeze:
    case Instruction::InsertValue:
    case Instruction::ShuffleVector:
    case Instruction::InsertElement:
      for (Value *Operand : I.operands())
        if (!isTag(*Operand))
          flow(of(*Operand), I);
      return;
    case Instruction::ExtractValue:
    case Instruction::ExtractElement:
      if (!isTag(I))
        flow(of(*I.getOperand(0)), I);
      return;
    case Instruction::IntToPtr:
      if (HasLowMemory)
        flow(Anything, I);
      [[fallthrough]];
    case Instruction::PtrToInt:
      return flow(of(*I.getOperand(0)), I);
    case Instruction::Ret:
      for (Value *Result : I.operands())
        Sets.copy(of(*Result), Out.Results.at(I.getFunction()));
      return;
    case Instruction::Call:
    case Instruction::Invoke:
      return visitCall(cast<CallBase>(I));
    case Instruction::ICmp:
    case Instruction::Switch:
    case Instruction::Br:
      return;
    default:
      if (!isa<BinaryOperator, TruncInst>(I) || !isOnlyMeasured(I))
        giveUp(I);
    }
  }

  void visitStep(GetElementPtrInst &Step) {
    Offsets Shift = offsetsOf(cast<GEPOperator>(Step), DL);
    flow(of(*Step.getPointerOperand()), Step, Shift);
    if (!mayLeaveObject(Step, Shift))
      return;
    for (Value *Index : Step.indices())
      lose(*Index);
    flow(Anything, Step);
  }

  void visitCall(CallBase &Call) {
    Effect Does = effectOf(Call);
    for (unsigned At = 0; At < Call.getNumOperandBundles(); ++At)
      for (Value *Input : Call.getOperandBundleAt(At).Inputs)
        if (Does != Effect::None)
          lose(*Input);
    switch (Does) {
    case Effect::Unknown:
      if (Call.isInlineAsm() || Call.getIntrinsicID())
        return callUnknown(Call);
      Calls.push_back(&Call);
      return Sets.watch(of(*Call.getCalledOperand()), Calls.size() - 1);
    case Effect::None:
      flow(Anything, Call);
      break;
    case Effect::Copies: {
      auto *Size = dyn_cast<ConstantInt>(Call.getArgOperand(2));
      Sets.copyMemory(of(*Call.getArgOperand(0)), of(*Call.getArgOperand(1)),
                      Size && Size->getValue().isIntN(32) ? Size->getSExtValue()
                                                          : 0);
      [[fallthrough]];
    }
    case Effect::Identity:
      if (!Call.getType()->isVoidTy())
        flow(of(*Call.getArgOperand(0)), Call);
      break;
    case Effect::Reallocates:
      flow(of(*Call.getArgOperand(0)), Call);
      [[fallthrough]];
    case Effect::Allocates:
      allocate(Call);
    }
    openUp(*Call.getCalledFunction());
  }

  void callUnknown(CallBase &Call) {
    for (Value *Argument : Call.args())
      lose(*Argument);
    flow(Anything, Call);
  }

  /// Returns whether the body of `F` is followed.
  bool enter(Function &F) {
    if (F.isDeclaration() || !IsLive(F))
      return false;
    if (auto [Entry, IsNew] = Out.Results.try_emplace(&F); IsNew) {
      Entry->second = Sets.addVariable();
      NewFunctions.push_back(&F);
    }
    return true;
  }

  /// Lets `F` be called from out of sight.
  void openUp(Function &F) {
    if (!enter(F))
      return;
    for (Argument &Parameter : F.args())
      flow(Anything, Parameter);
    Sets.lose(Out.Results.at(&F));
  }

  /// Whether arguments arrive in the parameters of the same position.
  static bool fits(const CallBase &Call, const Function &F) {
    return Call.getFunctionType() == F.getFunctionType() &&
           Call.getCallingConv() == F.getCallingConv() &&
           all_of(F.args(), [&](const Argument &Parameter) {
             return Parameter.hasByValAttr() ==
                    Call.isByValArgument(Parameter.getArgNo());
           });
  }

  void reached(CallBase &Call, ObjectId Id) {
    if (!Bound.insert({&Call, Id}).second)
      return;
    auto *F = dyn_cast_or_null<Function>(Out.Globals.lookup(Id));
    // Calling other memory runs code that was made at run time.
    if (!F || F->isDeclaration())
      return callUnknown(Call);
    if (!enter(*F))
      return;
    if (!fits(Call, *F) || !F->isDefinitionExact() || !isFinal(*F) ||
        F->hasFnAttribute(Attribute::Naked)) {
      openUp(*F);
      return callUnknown(Call);
    }
    for (auto [Index, Argument] : enumerate(Call.args()))
      if (Index < F->arg_size())
        flow(of(*Argument), *F->getArg(Index));
      else
        lose(*Argument);
    flow(Out.Results.at(F), Call);
  }

  void noteLost(GlobalObject *G) {
    if (auto *F = dyn_cast_or_null<Function>(G))
      openUp(*F);
    else if (const DispatchTable *Table = TableOf.lookup(G))
      for (const DispatchTable::Slot &Slot : Table->Slots)
        if (auto *Method = dyn_cast<Function>(Slot.Target))
          openUp(*Method);
  }

  PointerFlow &Out;
  PointerSets &Sets;
  const DataLayout &DL;
  /// Whether a small number may be an address.
  bool HasLowMemory;
  int64_t Word = DL.getPointerSize();
  Predicate IsLive;
  DenseMap<const GlobalObject *, const DispatchTable *> TableOf;
  /// All constants that name no global, such as strings.
  ObjectId Numbers = Sets.addObject(/*IsConstant=*/true);
  std::vector<CallBase *> Calls;
  std::vector<const Instruction *> VolatileLoads;
  DenseSet<std::pair<const CallBase *, ObjectId>> Bound;
  SmallVector<GlobalVariable *> NewGlobals;
  std::vector<std::pair<VariableId, Pointer>> NewAddresses;
  SmallVector<Function *> NewFunctions;
};

PointerFlow::PointerFlow(Module &M, ArrayRef<DispatchTable> Tables,
                         Predicate IsRoot, Predicate IsLive) {
  Builder Constraints(*this, M, Tables, IsLive);
  for (GlobalValue &G : M.global_values()) {
    if (IsRoot(G) && IsLive(G))
      Constraints.addRoot(G);
    // Nothing will ask for the resolver of an ifunc, or for such a variable.
    auto *Data = dyn_cast<GlobalVariable>(&G);
    if (IsLive(G) && (isa<GlobalIFunc>(G) ||
                      (Data && Data->hasInitializer() && !isFollowed(*Data))))
      Constraints.addRoot(*cast<Constant>(G.getOperand(0)));
  }
  Constraints.solve();
}

bool PointerFlow::isLost(const GlobalValue &G) const {
  auto Known = Objects.find(&G);
  return Known != Objects.end() && Sets.isLost(Known->second);
}

Pointees PointerFlow::pointees(const Value &V) const {
  Pointees Result;
  for (Pointer P : Sets.pointers(Variables.lookup_or(&V, Anything))) {
    if (GlobalObject *G = Globals.lookup(P.Object))
      Result.Globals.emplace_back(G, P.At);
    else if (P.Object == PointerSets::Elsewhere)
      Result.IsOpen = true;
    else
      Result.HasOthers = true;
  }
  return Result;
}
