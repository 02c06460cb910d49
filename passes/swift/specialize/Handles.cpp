// Most metadata and tables are made at run time, so they have no address that
// code could be specialized for. A placeholder stands in until folding ends.
// No metadata is ever written: a type that is passed on gets the runtime's own,
// so it keeps its identity.
//
// A placeholder has no significant address, so LLVM cannot fold a comparison
// with it. A getter waits for complete metadata, as does the code it replaces.

#include "passes/swift/specialize/Handles.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

/// The states that an accessor can be asked to wait for.
static constexpr uint64_t Complete = 0;
static constexpr uint64_t Abstract = 255;

static Constant *offsetBy(GlobalValue *Base, int64_t Offset) {
  return ConstantExpr::getGetElementPtr(
      Type::getInt8Ty(Base->getContext()), Base,
      ConstantInt::getSigned(
          Base->getDataLayout().getIndexType(Base->getType()), Offset));
}

/// A getter checks its cache, and then makes a call for each type within its
/// own.
static int64_t estimateGetterSize(const Known &Fact) {
  constexpr int64_t Fixed = 7;
  constexpr int64_t ForEachType = 3;
  SmallSetVector<const ConcreteType *, 8> Types;
  if (const ConcreteType *Whole =
          Fact.Witnesses ? Fact.Witnesses->Conformer : Fact.Type)
    Types.insert(Whole);
  for (size_t At = 0; At < Types.size(); ++At)
    Types.insert_range(Types[At]->Arguments);
  return Fixed + ForEachType * static_cast<int64_t>(Types.size());
}

Constant *Handles::addressOf(Address At) {
  if (Model.data().isInProgram(At))
    return offsetBy(At.Base, At.Offset);
  return Library.declareData(Model.data().nameOf(At));
}

Constant *Handles::staticAddressOf(const Known &Fact) {
  const Reader &Data = Model.data();
  if (const WitnessTable *Table = Fact.Witnesses) {
    Address At = Table->Decl->Pattern;
    bool IsReachable =
        At.Base && (Data.isInProgram(At) || Data.symbol(At.Base->getName()));
    return !Table->Decl->IsInstantiated && IsReachable ? addressOf(At)
                                                       : nullptr;
  }
  const ConcreteType &Type = *Fact.Type;
  if (Type.Is == ConcreteType::Tuple && Type.Arguments.empty())
    return offsetBy(Library.declareData(symbol::Void), Data.target().WordSize);
  if (Type.Is == ConcreteType::Existential && !Type.Proto)
    return offsetBy(
        Library.declareData(Type.IsAnyObject ? symbol::AnyObject : symbol::Any),
        Data.target().WordSize);
  Address At = Model.metadataOf(Type);
  if (!At || Data.isInProgram(At))
    return At ? addressOf(At) : nullptr;
  return Library.declareData(Data.nameOf(Type.Decl->Descriptor).drop_back(2) +
                             suffix::Metadata);
}

Constant *Handles::of(const ConcreteType &Type) {
  return of(Known::of(&Type), PointerType::getUnqual(M.getContext()));
}

Constant *Handles::of(const Known &Fact, Type *Ty) {
  Constant *Pointer = nullptr;
  if (Fact.Is == Known::Number)
    return Ty->isIntegerTy() ? ConstantInt::get(Ty, Fact.Value) : nullptr;
  if (Fact.Is == Known::Global) {
    if (GlobalValue *G = Library.import(*Fact.At.Base))
      Pointer = offsetBy(G, Fact.At.Offset);
  } else if (Fact.Is == Known::Metadata || Fact.Is == Known::Table) {
    Pointer = staticAddressOf(Fact);
    if (!Pointer) {
      GlobalVariable *&Placeholder = PlaceholderOf[Fact];
      if (!Placeholder) {
        Placeholder = new GlobalVariable(
            M, Type::getInt8Ty(M.getContext()), /*isConstant=*/false,
            GlobalValue::ExternalLinkage, nullptr, "xlto.placeholder");
        Placeholder->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
        Values.assume(*Placeholder, Fact);
        Placeholders[Placeholder] = estimateGetterSize(Fact);
        Pending.push_back(Fact);
      }
      Pointer = Placeholder;
    }
  }
  return Pointer ? ConstantExpr::getPointerCast(Pointer, Ty) : nullptr;
}

static Value *emitArray(ArrayRef<Value *> Elements, IRBuilderBase &B) {
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->front();
  Value *Array =
      IRBuilder(&Entry, Entry.begin())
          .CreateAlloca(ArrayType::get(B.getPtrTy(), Elements.size()));
  for (auto [Index, Element] : enumerate(Elements))
    B.CreateStore(Element,
                  B.CreateConstInBoundsGEP1_64(B.getPtrTy(), Array, Index));
  return Array;
}

Value *Handles::emit(const Known &Fact, uint64_t Request, IRBuilderBase &B,
                     Made &Done) {
  if (Constant *Static = staticAddressOf(Fact))
    return Static;
  Value *&Result = Done[Fact];
  if (!Result)
    Result = emitRequest(Fact, Request, B, Done);
  return Result;
}

Value *Handles::emitRequest(const Known &Fact, uint64_t Request,
                            IRBuilderBase &B, Made &Done) {
  const Reader &Data = Model.data();
  auto Inner = [&](auto *Entity) {
    return emit(Known::of(Entity), Abstract, B, Done);
  };
  auto Call = [&](const Twine &Name, CallingConv::ID Convention, Type *Result,
                  ArrayRef<Value *> Arguments, Function *Own = nullptr) {
    auto Parameters = map_to_vector(Arguments, std::mem_fn(&Value::getType));
    auto *Signature = FunctionType::get(Result, Parameters, false);
    Function *Callee =
        Own ? Own : Library.declareFunction(Name, Signature, Convention);
    CallInst *Made = B.CreateCall(Signature, Callee, Arguments);
    Made->setCallingConv(Callee->getCallingConv());
    return Result->isStructTy() ? B.CreateExtractValue(Made, 0) : Made;
  };
  auto Word = [&](uint64_t Number) {
    return B.getIntN(Data.target().wordBits(), Number);
  };
  Value *Null = ConstantPointerNull::get(B.getPtrTy());

  SmallVector<Value *> Operands;
  if (const WitnessTable *Table = Fact.Witnesses) {
    for (size_t Index : seq(Table->Decl->Conditions.size()))
      Operands.push_back(Inner(Model.condition(*Table, Index)));
    return Call(symbol::GetWitnessTable, CallingConv::C, B.getPtrTy(),
                {addressOf(Table->Decl->Descriptor),
                 Table->Conformer ? Inner(Table->Conformer) : Null,
                 Operands.empty() ? Null : emitArray(Operands, B)});
  }

  const ConcreteType &Type = *Fact.Type;
  if (Type.Is == ConcreteType::Existential)
    return Call(symbol::GetExistentialType, CallingConv::C, B.getPtrTy(),
                {B.getInt1(!Type.Proto->IsClassBound), Null, Word(1),
                 emitArray({addressOf(Type.Proto->Descriptor)}, B)});
  for (const ConcreteType *Argument : Type.Arguments)
    Operands.push_back(Inner(Argument));
  for (const WitnessTable *Table : Type.Tables)
    Operands.push_back(Inner(Table));
  if (Type.Is == ConcreteType::Tuple)
    return Call(
        symbol::GetTupleType, CallingConv::Swift, Library.responseType(),
        {Word(Request), Word(Operands.size()), emitArray(Operands, B),
         Type.Text.empty() ? Null : B.CreateGlobalString(Type.Text), Null});

  if (Operands.size() > MaxAccessorArguments)
    Operands = {emitArray(Operands, B)};
  Operands.insert(Operands.begin(), Word(Request));
  Address Descriptor = Type.Decl->Descriptor;
  return Call(Data.nameOf(Descriptor).drop_back(2) + suffix::Accessor,
              CallingConv::Swift, Library.responseType(), Operands,
              dyn_cast_or_null<Function>(Type.Decl->Accessor.Base));
}

Function *Handles::makeGetter(const Known &Fact) {
  LLVMContext &Context = M.getContext();
  IRBuilder<> B(Context);
  StringRef Name = Fact.Witnesses ? TableGetterMark : TypeGetterMark;
  auto *Cache = new GlobalVariable(
      M, B.getPtrTy(), /*isConstant=*/false, GlobalValue::InternalLinkage,
      ConstantPointerNull::get(B.getPtrTy()), Name + ".cache");
  Function *Getter = Function::Create(FunctionType::get(B.getPtrTy(), false),
                                      GlobalValue::InternalLinkage, Name, M);
  Address Subject;
  if (Fact.Witnesses)
    Subject = Fact.Witnesses->Decl->Proto->Descriptor;
  else if (Fact.Type->Decl)
    Subject = Fact.Type->Decl->Descriptor;
  SmallVector<Metadata *, 1> Own;
  if (Model.data().isInProgram(Subject))
    Own.push_back(ConstantAsMetadata::get(Subject.Base));
  Getter->setMetadata(Name, MDNode::get(Context, Own));
  // As swiftc does for its accessors, so that calls are merged and hoisted.
  Getter->setDoesNotAccessMemory();
  for (auto Kind : {Attribute::NoInline, Attribute::NoUnwind,
                    Attribute::WillReturn, Attribute::OptimizeForSize})
    Getter->addFnAttr(Kind);
  Getter->setUWTableKind(M.getUwtable());

  auto *Entry = BasicBlock::Create(Context, "", Getter);
  auto *Hit = BasicBlock::Create(Context, "", Getter);
  auto *Miss = BasicBlock::Create(Context, "", Getter);
  B.SetInsertPoint(Entry);
  LoadInst *Cached = B.CreateLoad(B.getPtrTy(), Cache);
  Cached->setAtomic(AtomicOrdering::Acquire);
  B.CreateCondBr(B.CreateIsNull(Cached), Miss, Hit,
                 MDBuilder(Context).createUnlikelyBranchWeights());
  B.SetInsertPoint(Hit);
  B.CreateRet(Cached);
  B.SetInsertPoint(Miss);
  Made Done;
  Value *Result = emit(Fact, Complete, B, Done);
  B.CreateStore(Result, Cache)->setAtomic(AtomicOrdering::Release);
  B.CreateRet(Result);
  return Getter;
}

void Handles::realize() {
  for (const Known &Fact : std::exchange(Pending, {})) {
    GlobalVariable *Placeholder = PlaceholderOf.at(Fact);
    convertUsersOfConstantsToInstructions(Placeholder);
    Placeholder->removeDeadConstantUsers();
    Function *Getter = Placeholder->use_empty() ? nullptr : makeGetter(Fact);
    // A phi must get one value from each block, however many edges it has.
    DenseMap<Instruction *, Value *> Before;
    for (Use &Operand : make_early_inc_range(Placeholder->uses())) {
      auto *At = cast<Instruction>(Operand.getUser());
      if (auto *Phi = dyn_cast<PHINode>(At))
        At = Phi->getIncomingBlock(Operand)->getTerminator();
      Value *&Real = Before[At];
      if (!Real)
        Real = IRBuilder(At).CreateCall(Getter);
      Operand.set(Real);
    }
    Placeholder->eraseFromParent();
  }
  PlaceholderOf.clear();
  Placeholders.clear();
}
