// A walk backwards from a value, through loads from metadata and through calls
// that ask the runtime for a type or a table. Accessors are looked into, since
// swiftc merges them and their names prove nothing.
//
// Soundness: metadata and tables never change once they are made, nor does an
// object's class. A lazy cache holds null or the answer that is stored in it.
// A closure's context is written before the closure first runs, and never
// again. It is read only in a forwarder, whose `self` can be nothing else.

#include "abi/swift/model/Evaluator.h"
#include "abi/swift/Symbols.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr unsigned MaxSteps = 400;

Known Evaluator::evaluate(Value *V, unsigned Lane) {
  Fuel = MaxSteps;
  return valueOf(V, nullptr, Lane);
}

Known Evaluator::constantOf(Constant &C) {
  if (auto *Number = dyn_cast<ConstantInt>(&C))
    return Number->getBitWidth() <= 64 ? Known::number(Number->getZExtValue())
                                       : Known{};
  if (isa<ConstantPointerNull>(C))
    return Known::number(0);
  Address At = resolveAddress(&C, Model.data().program().getDataLayout());
  if (Known Fact = Given.lookup(At.start()))
    return Fact;
  if (Known Type = Known::of(Model.typeAt(At)))
    return Type;
  if (Known Table = Known::of(Model.tableAt(At)))
    return Table;
  if (const ConcreteType *Builtin = Layouts.builtinWithWitnesses(At))
    return {Known::ValueWitnesses, Builtin};
  return Known::global(At);
}

Known Evaluator::valueOf(Value *V, const Frame *In, unsigned Lane) {
  if (!V || !Fuel)
    return {};
  --Fuel;
  if (auto *Load = dyn_cast<LoadInst>(V))
    return loadedBy(*Load, In, Lane);
  if (V->getType()->isVectorTy())
    return valueOf(findScalarElement(V, Lane), In);
  if (auto *C = dyn_cast<Constant>(V))
    return V->getType()->isStructTy() ? valueOf(C->getAggregateElement(0U), In)
                                      : constantOf(*C);
  if (auto *Parameter = dyn_cast<Argument>(V)) {
    Known Fact = Given.lookup(V);
    return Fact || !In ? Fact
                       : valueOf(In->Call.getArgOperand(Parameter->getArgNo()),
                                 In->Caller);
  }
  if (auto *Call = dyn_cast<CallInst>(V))
    return resultOf(*Call, In);
  if (auto *Extract = dyn_cast<ExtractValueInst>(V))
    return equal(Extract->indices(), ArrayRef(0U))
               ? valueOf(Extract->getAggregateOperand(), In)
               : Known{};
  if (auto *Insert = dyn_cast<InsertValueInst>(V))
    return valueOf(Insert->getOperand(Insert->getIndices()[0] == 0 ? 1 : 0),
                   In);
  if (auto *Phi = dyn_cast<PHINode>(V))
    return join(SmallVector<Value *>(Phi->incoming_values()), In);
  if (isa<IntToPtrInst, PtrToIntInst>(V) &&
      cast<CastInst>(V)->isNoopCast(cast<CastInst>(V)->getDataLayout()))
    return valueOf(cast<CastInst>(V)->getOperand(0), In);
  return {};
}

bool Evaluator::isCache(Value *Pointer, const Frame *In) {
  GlobalValue *G = isa<Argument, GlobalVariable>(Pointer)
                       ? valueOf(Pointer, In).At.start()
                       : nullptr;
  return G &&
         (hasSuffix(*G, "WL") || hasSuffix(*G, "ML") || hasSuffix(*G, "Ml"));
}

Known Evaluator::join(ArrayRef<Value *> Values, const Frame *In) {
  // A cycle of phis would use up the fuel of every value that it reaches.
  constexpr size_t MaxValues = 3;
  if (Values.size() > MaxValues || any_of(Values, IsaPred<PHINode>))
    return Values.size() == 1 ? valueOf(Values[0], In) : Known{};
  Known All;
  bool ReadsCache = false;
  for (Value *Each : Values) {
    auto *Load = dyn_cast<LoadInst>(Each);
    if (In && Load && isCache(Load->getPointerOperand(), In)) {
      ReadsCache = true;
      continue;
    }
    Known One = valueOf(Each, In);
    if (!One || (All && All != One))
      return {};
    All = One;
  }
  // Anything else might be joined with a cache that is still null.
  bool FillsCache = Values.size() == 2 &&
                    (All.Is == Known::Metadata || All.Is == Known::Table);
  return !ReadsCache || FillsCache ? All : Known{};
}

Known Evaluator::read(Value *Pointer, int64_t Offset, int64_t Bytes,
                      const Frame *In) {
  auto [Base, Step] =
      splitOffset(Pointer, Model.data().program().getDataLayout());
  Offset += Step;
  Known Holder = valueOf(Base, In);
  // Static metadata starts before the address that code passes around.
  if (Holder.Is == Known::Global)
    if (const Nominal *Own = Model.program().nominal(Holder.At.Base);
        Own && Own->Metadata.Base == Holder.At.Base) {
      Offset += Holder.At.Offset - Own->Metadata.Offset;
      Holder = Known::of(Model.typeAt(Own->Metadata));
    }
  // So does that of `Any` and `()`.
  if (Holder.Is == Known::Global && Holder.At.start()) {
    Offset -= T.WordSize;
    Holder = Known::of(Model.typeAt(Holder.At + T.WordSize));
  }
  if (Holder.Is != Known::Context)
    return readRuntimeData(Holder, Offset, Bytes, Model, Layouts);

  auto *Self = dyn_cast<Argument>(Base);
  auto Word = Holder.Words->At.find(Offset);
  return Self && Self->hasSwiftSelfAttr() && isForwarder(*Self->getParent()) &&
                 Bytes == T.WordSize && Word != Holder.Words->At.end()
             ? Word->second
             : Known{};
}

Known Evaluator::loadedBy(LoadInst &Load, const Frame *In, unsigned Lane) {
  Type *Scalar = Load.getType()->getScalarType();
  if (!Load.isSimple() || !Scalar->isIntOrPtrTy() ||
      !Load.getDataLayout().typeSizeEqualsStoreSize(Scalar))
    return {};
  if (auto *Variable = dyn_cast<GlobalVariable>(Load.getPointerOperand());
      Variable && Load.getType()->isPointerTy())
    if (Known Object = objectIn(*Variable))
      return Object;
  int64_t Bytes = Load.getDataLayout().getTypeStoreSize(Scalar);
  return read(Load.getPointerOperand(), Lane * Bytes, Bytes, In);
}

/// A variable that starts as nil and is only ever given objects of one class.
Known Evaluator::objectIn(GlobalVariable &Variable) {
  constexpr unsigned MaxUses = 256;
  if (!Variable.hasLocalLinkage() || !hasSuffix(Variable, "vp") ||
      !Variable.getInitializer()->isNullValue() ||
      Variable.hasNUsesOrMore(MaxUses))
    return {};
  SmallVector<Value *> Stored;
  for (Use &Operand : Variable.uses()) {
    User *By = Operand.getUser();
    auto *Store = dyn_cast<StoreInst>(By);
    auto *Call = dyn_cast<CallBase>(By);
    if (Store && Store->getValueOperand() != &Variable)
      Stored.push_back(Store->getValueOperand());
    else if (!isa<LoadInst>(By) &&
             !(Call &&
               Call->getCalledOperand()->getName() == symbol::BeginAccess))
      return {};
  }
  Known Object = join(Stored, nullptr);
  return Object.Is == Known::Object ? Object : Known{};
}

/// Word `Index` of the array that the call is given, which is usually filled
/// on the stack just before.
Known Evaluator::passedWord(CallBase &Call, unsigned Operand, unsigned Index,
                            const Frame *In) {
  const DataLayout &DL = Call.getDataLayout();
  Value *Array = Call.getArgOperand(Operand);
  if (auto *Parameter = dyn_cast<Argument>(Array); Parameter && In)
    return passedWord(In->Call, Parameter->getArgNo(), Index, In->Caller);
  int64_t Wanted = Index * T.WordSize;
  if (!isa<AllocaInst>(Array))
    return read(Array, Wanted, T.WordSize, In);

  for (Instruction *I = Call.getPrevNode(); I; I = I->getPrevNode()) {
    auto *Store = dyn_cast<StoreInst>(I);
    if (!Store) {
      if (I->mayWriteToMemory() && !I->isLifetimeStartOrEnd())
        break;
      continue;
    }
    auto [Base, Offset] = splitOffset(Store->getPointerOperand(), DL);
    if (!isa<AllocaInst>(Base))
      break;
    Type *Stored = Store->getValueOperand()->getType();
    auto Size = static_cast<int64_t>(DL.getTypeStoreSize(Stored));
    if (Base != Array || Offset >= Wanted + T.WordSize ||
        Offset + Size <= Wanted)
      continue;
    if (DL.getTypeSizeInBits(Stored->getScalarType()) != T.wordBits() ||
        Offset % T.WordSize)
      break;
    return valueOf(Store->getValueOperand(), In,
                   (Wanted - Offset) / T.WordSize);
  }
  return {};
}

Known Evaluator::instantiate(Address Descriptor,
                             function_ref<Known(unsigned)> Argument) {
  const TypeDecl *Decl = Model.declarations().type(Descriptor);
  if (!Decl)
    return {};
  SmallVector<const ConcreteType *> Types;
  SmallVector<const WitnessTable *> Tables;
  for (unsigned Index : seq(Decl->NumParameters))
    if (!Types.emplace_back(Argument(Index).metadata()))
      return {};
  for (size_t Index : seq(Decl->Tables.size()))
    Tables.push_back(Argument(Decl->NumParameters + Index).Witnesses);
  return Known::of(Model.nominal(Decl, Types, Tables));
}

Known Evaluator::resultOfTuple(StringRef Count, CallBase &Call,
                               const Frame *In) {
  unsigned Size = 0;
  bool IsInArray = Count.empty();
  if (IsInArray) {
    Known Flags = valueOf(Call.getArgOperand(1), In);
    if (Flags.Is != Known::Number || Flags.Value > MaxSteps)
      return {};
    Size = Flags.Value;
  } else if (Count.getAsInteger(10, Size)) {
    return {};
  }
  SmallVector<const ConcreteType *> Elements;
  for (unsigned Index : seq(Size))
    Elements.push_back((IsInArray ? passedWord(Call, 2, Index, In)
                                  : valueOf(Call.getArgOperand(1 + Index), In))
                           .metadata());
  Known Labels = valueOf(Call.getArgOperand(Call.arg_size() - 2), In);
  std::optional<StringRef> Text =
      Labels == Known::number(0) ? "" : readString(Labels.At);
  return Text ? Known::of(Model.tuple(Elements, *Text)) : Known{};
}

Known Evaluator::resultOfRuntime(StringRef Name, CallBase &Call,
                                 const Frame *In) {
  const Reader &Data = Model.data();
  Declarations &Decls = Model.declarations();
  auto Operand = [&](unsigned Index) {
    return Index < Call.arg_size() ? valueOf(Call.getArgOperand(Index), In)
                                   : Known{};
  };
  auto Descriptor = [&](unsigned Index) {
    return Data.define(Operand(Index).At);
  };

  if (hasTrait(Trait::InstantiatesName, Name))
    return Known::of(Model.named(Data.relative(Operand(0).At)));
  if (Name == "swift_checkMetadataState")
    return Known::of(Operand(1).metadata());
  if (Name == "swift_allocObject" || Name == "swift_initStackObject") {
    const ConcreteType *Class = Operand(0).metadata();
    return Class && Class->isClass() ? Known::of(Class, Known::Object)
                                     : Known{};
  }
  if (Name == "swift_retain") {
    Known Object = Operand(0);
    return Object.Is == Known::Object ? Object : Known{};
  }
  if (Name == "swift_getSingletonMetadata")
    return Known::of(Model.nominal(Decls.type(Descriptor(1)), {}));
  if (Name == "swift_getGenericMetadata")
    return instantiate(Descriptor(2), [&](unsigned Index) {
      return passedWord(Call, 1, Index, In);
    });
  if (Name.consume_front("swift_getTupleTypeMetadata"))
    return resultOfTuple(Name, Call, In);
  if (Name == "swift_getWitnessTable") {
    const ConcreteType *Type = Operand(1).metadata();
    return Type ? Known::of(Model.table(Decls.conformance(Descriptor(0)), Type))
                : Known{};
  }

  bool WantsType = Name == "swift_getAssociatedTypeWitness";
  if (WantsType || Name == "swift_getAssociatedConformanceWitness") {
    const WitnessTable *Table = Operand(WantsType ? 1 : 0).Witnesses;
    std::optional<unsigned> Slot =
        Table ? Table->Decl->Proto->slotOf(Descriptor(4)) : std::nullopt;
    if (!Slot)
      return {};
    if (WantsType)
      return Known::of(Model.associatedType(*Table, *Slot));
    return Known::of(Model.conformance(
        Operand(2).metadata(),
        Decls.protocol(Table->Decl->Proto->at(*Slot)->Proto)));
  }

  if (!isMangled(Name) || !Name.consume_back("Ma"))
    return {};
  const TypeDecl *Decl = Decls.type(Data.symbol(Name + "Mn"));
  if (!Decl)
    return {};
  bool IsInArray =
      Decl->NumParameters + Decl->Tables.size() > MaxAccessorArguments;
  return instantiate(Decl->Descriptor, [&](unsigned Index) {
    return IsInArray ? passedWord(Call, 1, Index, In) : Operand(1 + Index);
  });
}

bool Evaluator::onlyFillsCaches(Function &F, const Frame &Inside) {
  constexpr size_t MaxBlocks = 8;
  if (!hasNItemsOrLess(F, MaxBlocks))
    return false;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return BackEdges.empty() && all_of(instructions(F), [&](Instruction &I) {
           if (auto *Store = dyn_cast<StoreInst>(&I))
             return isa<AllocaInst>(Store->getPointerOperand()
                                        ->stripInBoundsConstantOffsets()) ||
                    isCache(Store->getPointerOperand(), &Inside);
           if (auto *Load = dyn_cast<LoadInst>(&I))
             return Load->isSimple() ||
                    isCache(Load->getPointerOperand(), &Inside);
           if (!I.mayHaveSideEffects() || I.isLifetimeStartOrEnd())
             return !isa<UnreachableInst>(I);
           Known Result = valueOf(&I, &Inside);
           return Result.Is == Known::Metadata || Result.Is == Known::Table;
         });
}

Known Evaluator::resultOf(CallBase &Call, const Frame *In) {
  Type *Result = Call.getType();
  if (auto *Response = dyn_cast<StructType>(Result))
    Result = Response->getNumElements() == 2 && !Response->isLiteral()
                 ? Response->getElementType(0)
                 : Response;
  if (!Result->isPointerTy())
    return {};
  // A merged accessor is given the function that it is to call.
  Value *Target = Call.getCalledOperand();
  Function *Callee = isa<Argument>(Target) ? valueOf(Target, In).function()
                                           : dyn_cast<Function>(Target);
  if (!Callee || Callee->arg_size() != Call.arg_size())
    return {};
  if (Callee->isDeclaration() ||
      hasTrait(Trait::InstantiatesName, Callee->getName()))
    return resultOfRuntime(Callee->getName(), Call, In);
  constexpr size_t MaxBlocks = 64;
  if (Callee->isInterposable() || !hasNItemsOrLess(*Callee, MaxBlocks))
    return {};

  Frame Inside{Call, In};
  SmallVector<Value *> Returned;
  for (BasicBlock &Block : *Callee)
    if (auto *Return = dyn_cast_or_null<ReturnInst>(Block.getTerminator()))
      Returned.push_back(Return->getReturnValue());
  Known Value = join(Returned, &Inside);
  if (Value.Is == Known::Object)
    return Value;
  bool IsQuery = (Value.Is == Known::Metadata || Value.Is == Known::Table) &&
                 onlyFillsCaches(*Callee, Inside);
  return IsQuery ? Value : Known{};
}

Known Evaluator::evaluateDispatch(CallBase &Call) {
  auto *Thunk = dyn_cast<Function>(Call.getCalledOperand());
  if (!Thunk || Call.arg_empty() ||
      Call.getCallingConv() == CallingConv::SwiftTail)
    return {};
  return evaluateDispatch(*Thunk, Call.getArgOperand(Call.arg_size() - 1));
}

Known Evaluator::evaluateDispatch(const GlobalValue &Thunk, Value *Witnesses) {
  StringRef Name = Thunk.getName();
  if (!Thunk.isDeclaration() || !isMangled(Name) ||
      !Name.consume_back(isa<Function>(Thunk) ? "Tj" : "TjTu"))
    return {};
  const WitnessTable *Table = evaluate(Witnesses).Witnesses;
  std::optional<unsigned> Slot =
      Table ? Table->Decl->Proto->slotOf(Model.data().symbol(Name + "Tq"))
            : std::nullopt;
  return Slot ? Known::global({Model.witness(*Table, *Slot)}) : Known{};
}

Known Evaluator::evaluateContext(Value *Function, Value *Context) {
  constexpr unsigned MaxNesting = 3;
  return contextOf(Function, Context, MaxNesting);
}

Evaluator::StoredWords Evaluator::storesTo(Instruction &Context) const {
  const DataLayout &DL = Context.getDataLayout();
  StoredWords Stored;
  SmallVector<Value *> Pointers{&Context};
  for (size_t At = 0; At < Pointers.size(); ++At)
    for (User *By : Pointers[At]->users()) {
      if (isa<GetElementPtrInst>(By))
        Pointers.push_back(By);
      // One of unknown length is a captured value, whose words are its own.
      if (auto *Fill = dyn_cast<MemIntrinsic>(By);
          Fill && Fill->getRawDest() == Pointers[At])
        if (auto [Base, Offset] = splitOffset(Pointers[At], DL);
            Base == &Context && isa<ConstantInt>(Fill->getLength())) {
          int64_t End =
              Offset + cast<ConstantInt>(Fill->getLength())->getSExtValue();
          for (Offset -= Offset % T.WordSize; Offset < End;
               Offset += T.WordSize)
            Stored[Offset] = {};
        }
      auto *Store = dyn_cast<StoreInst>(By);
      if (!Store || Store->getPointerOperand() != Pointers[At])
        continue;
      auto [Base, Offset] = splitOffset(Pointers[At], DL);
      // No code writes the header of a context.
      if (Base != &Context || Offset < T.bytes(layout::ObjectHeader))
        return {};
      Value *V = Store->getValueOperand();
      int64_t Bytes = DL.getTypeStoreSize(V->getType());
      for (unsigned Lane : seq<unsigned>(divideCeil(Bytes, T.WordSize))) {
        auto [Entry, IsNew] = Stored.try_emplace(
            Offset - Offset % T.WordSize + Lane * T.WordSize, V, Lane);
        if (!IsNew || !V->getType()->isPtrOrPtrVectorTy() ||
            Offset % T.WordSize)
          Entry->second.first = nullptr;
      }
    }
  return Stored;
}

Known Evaluator::intern(ContextWords Words, Known::Kind Is) {
  if (Words.At.empty())
    return {};
  return {.Is = Is, .Words = &*Contexts.insert(std::move(Words)).first};
}

Known Evaluator::typesStoredIn(Instruction &Context, ArrayRef<int64_t> Offsets,
                               bool WithClosures) {
  // A forwarder may yet be replaced where it is stored.
  auto IsWorthInlining = [](const Function *F) {
    constexpr unsigned MaxSize = 32;
    return F && isFinal(*F) && !isForwarder(*F) &&
           !F->hasFnAttribute(Attribute::NoInline) &&
           hasNItemsOrLess(instructions(*F), MaxSize);
  };
  ContextWords Words;
  bool HasType = false;
  for (auto [Offset, Word] : storesTo(Context)) {
    Known Fact = evaluate(Word.first, Word.second);
    bool IsType = Fact.Is == Known::Metadata || Fact.Is == Known::Table;
    if (is_contained(Offsets, Offset) &&
        (IsType || (WithClosures && IsWorthInlining(Fact.function())))) {
      Words.At[Offset] = Fact;
      HasType |= IsType;
    }
  }
  return HasType ? intern(std::move(Words), Known::CheckedWords) : Known{};
}

Known Evaluator::contextOf(Value *Code, Value *Context, unsigned Depth) {
  auto *Stack = dyn_cast<AllocaInst>(Context);
  if (!Stack || !Depth || !isa<Function>(Code) ||
      !isForwarder(*cast<Function>(Code)))
    return {};

  StoredWords Stored = storesTo(*Stack);
  ContextWords Words;
  for (auto [Offset, Word] : Stored) {
    Known Fact = evaluate(Word.first, Word.second);
    if (auto Before = Stored.find(Offset - T.WordSize);
        !Fact && Word.first && Before != Stored.end() && Before->second.first)
      Fact = contextOf(Before->second.first, Word.first, Depth - 1);
    if (Fact && Fact.Is != Known::Number &&
        (Fact.Is != Known::Global || Fact.function()))
      Words.At[Offset] = Fact;
  }
  return intern(std::move(Words), Known::Context);
}
