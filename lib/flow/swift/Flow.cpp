// Sparse forward propagation of shapes through SSA values, arguments, results
// and memory.
//
// Plain bitcode names neither the class nor the protocol at a dynamic call. But
// tables and objects come from somewhere: a constant, an allocation, a field of
// a known type (Origins.cpp). Each such source gets a shape, and shapes are
// joined along every edge until nothing grows. A set is capped, so a value
// changes a bounded number of times and the work is linear.
//
//   %cat = call @swift_allocObject(@Cat, ...)    {exactly Cat}
//   %dog = call @swift_allocObject(@Dog, ...)    {exactly Dog}
//   %pet = select i1 %flip, ptr %cat, ptr %dog   {exactly Cat, exactly Dog}
//   %class = load ptr, ptr %pet                  the metadata of those two
//   %other = call @unknown()                     anything
//
// Soundness: whatever is not modelled is "anything": loads from unknown memory,
// results of unknown calls, and the parameters of a function whose callers are
// not all in view. A function in a slot gets from its slot only what the ABI
// guarantees. A closure's function is a value like any other, and gets its
// arguments from the calls that it reaches. Wherever such a function or a
// pointer to followed memory is not itself followed, it is lost.
//
// A function's mangled name is no evidence of its parameters' types. swiftc
// merges functions with equal bodies and redirects their callers, so `A.run()`
// may well be called with a `B`.

#include "flow/swift/Flow.h"
#include "abi/swift/Convention.h"
#include "abi/swift/MemoryEffects.h"
#include "abi/swift/Symbols.h"
#include "flow/swift/Memory.h"
#include "image/References.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstVisitor.h"
#include "llvm/IR/PatternMatch.h"
#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;
using namespace xlto::swift;

bool WordTypes::isWord(const Type *Ty) const {
  return Ty->isPointerTy() || Ty->isIntegerTy(T.wordBits());
}

unsigned WordTypes::numElements(const Type *Ty) const {
  if (const auto *Vector = dyn_cast<FixedVectorType>(Ty))
    return isWord(Vector->getElementType()) ? Vector->getNumElements() : 1;
  return Ty->isStructTy() ? Ty->getStructNumElements() : !Ty->isVoidTy();
}

bool WordTypes::isMadeOfWords(const Type *Ty) const {
  return isWord(Ty->getScalarType()) && !isa<ScalableVectorType>(Ty);
}

/// A variable of Swift's that starts out empty. Metadata and tables do not.
static bool isFollowedVariable(GlobalValue *G) {
  GlobalVariable *Variable = definedVariable(G);
  return Variable && !Variable->isConstant() && isMangled(G->getName()) &&
         Variable->getInitializer()->isNullValue();
}

static bool isFollowedFunction(Address At) {
  auto *F = dyn_cast_or_null<Function>(At.start());
  return F && F->getCallingConv() == CallingConv::Swift;
}

static Shape memoryAt(Value *Site, int64_t Offset = 0) {
  return {.Is = Shape::Memory, .Offset = Offset, .Site = Site};
}

Shapes Flow::ofConstant(Constant *C) const {
  if (auto *Cast = dyn_cast<ConstantExpr>(C);
      Cast && Cast->isCast() && isa<ConstantInt>(C->getOperand(0)))
    C = Cast->getOperand(0);
  auto *Number = dyn_cast<ConstantInt>(C);
  if (isa<UndefValue>(C))
    return {};
  if (C->isNullValue() || (Number && Number->getValue().ult(LeastAddress)))
    return Shape{.Is = Shape::Number};
  Address At = resolveAddress(C, DL);
  if (!At)
    return Shapes::anything();
  if (isFollowedFunction(At))
    return Shape{.Is = Shape::Code, .Site = At.Base};
  return isFollowedVariable(At.Base) ? memoryAt(At.Base, At.Offset)
                                     : Known.ofGlobal(At);
}

Shapes Flow::element(Value *V, unsigned Index) const {
  Type *Ty = V->getType();
  if (auto *C = dyn_cast<Constant>(V)) {
    if (Ty->isStructTy() || (Ty->isVectorTy() && isMadeOfWords(Ty)))
      C = C->getAggregateElement(Index);
    return C ? ofConstant(C) : Shapes::anything();
  }
  const Function *Owner = nullptr;
  if (auto *I = dyn_cast<Instruction>(V))
    Owner = I->getFunction();
  else if (auto *A = dyn_cast<Argument>(V))
    Owner = A->getParent();
  // Only words and what holds them are followed.
  bool HasLanes =
      Followed.contains(Owner) && (isMadeOfWords(Ty) || Ty->isStructTy());
  return HasLanes ? ofLane({V, Index}) : Shapes::anything();
}

namespace xlto::swift {

class FlowSolver : public InstVisitor<FlowSolver>, WordTypes {
public:
  FlowSolver(Flow &Result, const Program &P, const Premises &Earlier)
      : WordTypes{P.target()}, Result(Result), P(P), DL(Result.DL),
        Earlier(Earlier) {}

  void run(Module &M) {
    for (Function &F : M)
      if (MemoryEffect Effect =
              Earlier.IsLive(F) ? memoryEffectOf(F) : MemoryEffect::Unknown;
          Effect != MemoryEffect::Unknown) {
        Effects[&F] = Effect;
        // Its callers go by the effect, and do not see what it returns.
        HasUnknownCallers.insert(&F);
      }
    for (Function &F : M)
      if (!F.isDeclaration() && Earlier.IsLive(F)) {
        Result.Followed.insert(&F);
        for (Instruction &I : instructions(F))
          if (isImmutableContext(I)) {
            Contexts.insert(&I);
            Words.freeze(I);
          }
      }
    for (GlobalValue &G : M.global_values())
      if (Earlier.IsLive(G) && G.getSection() != "llvm.metadata")
        findUnfollowedUses(G);
    seedSlots();
    for (Function &F : M)
      if (Result.Followed.contains(&F))
        for (BasicBlock &Block : F) {
          Visited.insert(&Block);
          for (Instruction &I : Block) {
            Foremost = &I;
            visit(I);
          }
        }
    Foremost = nullptr;
    while (!Pending.empty())
      visit(*Pending.pop_back_val());
  }

  void visitInstruction(Instruction &I) {
    for (Value *Operand : I.operands())
      lose(Operand);
    joinAnything(I);
  }

  void visitICmpInst(ICmpInst &) {}
  void visitAllocaInst(AllocaInst &Slot) { join(Slot, 0, memoryAt(&Slot)); }

  void visitPHINode(PHINode &Phi) {
    for (Value *Incoming : Phi.incoming_values())
      copy(Phi, Incoming);
  }

  void visitSelectInst(SelectInst &Select) {
    copy(Select, Select.getTrueValue());
    copy(Select, Select.getFalseValue());
  }

  void visitFreezeInst(FreezeInst &I) { copy(I, I.getOperand(0)); }

  void visitCastInst(CastInst &Cast) {
    if (isWord(Cast.getSrcTy()) && isWord(Cast.getDestTy()))
      copy(Cast, Cast.getOperand(0));
    else
      visitInstruction(Cast);
  }

  void visitGetElementPtrInst(GetElementPtrInst &Gep) {
    SmallMapVector<Value *, APInt, 4> Indices;
    APInt Offset(T.wordBits(), 0);
    if (!isWord(Gep.getType()) ||
        !Gep.collectOffset(DL, T.wordBits(), Indices, Offset)) {
      visitInstruction(Gep);
      return;
    }
    // The variable part of the offset is a multiple of this.
    int64_t Step = 0;
    for (auto &[Index, Scale] : Indices) {
      lose(Index);
      Step = std::gcd(Step, Scale.getSExtValue() * knownFactorOf(Index));
    }
    Shapes Bases = Result.of(Gep.getPointerOperand());
    Shapes Moved = Bases.map(
        [&](Shape S) { return S.movedBy(Offset.getSExtValue(), Step, T); });
    if (Moved.isAnything())
      lose(Bases);
    join(Gep, 0, Moved);
  }

  void visitExtractValueInst(ExtractValueInst &Extract) {
    Value *From = Extract.getAggregateOperand();
    if (From->getType()->isStructTy() && Extract.getNumIndices() == 1 &&
        numElements(Extract.getType()) == 1 && !Extract.getType()->isStructTy())
      join(Extract, 0, Result.element(From, Extract.getIndices().front()));
    else
      visitInstruction(Extract);
  }

  void visitInsertValueInst(InsertValueInst &Insert) {
    Value *Inserted = Insert.getInsertedValueOperand();
    if (Insert.getType()->isStructTy() && Insert.getNumIndices() == 1 &&
        !Inserted->getType()->isAggregateType() &&
        !Inserted->getType()->isVectorTy())
      insert(Insert, Insert.getIndices().front());
    else
      visitInstruction(Insert);
  }

  void visitInsertElementInst(InsertElementInst &Insert) {
    auto *Index = dyn_cast<ConstantInt>(Insert.getOperand(2));
    if (Index && isMadeOfWords(Insert.getType()))
      insert(Insert, Index->getZExtValue());
    else
      visitInstruction(Insert);
  }

  void visitLoadInst(LoadInst &Load) {
    if (!isMadeOfWords(Load.getType())) {
      joinAnything(Load);
      return;
    }
    Shapes From = Result.of(Load.getPointerOperand());
    for (unsigned Index : seq(numElements(Load.getType())))
      join(Load, Index, read(From, Index * T.WordSize, Load));
  }

  void visitStoreInst(StoreInst &Store) {
    Value *Stored = Store.getValueOperand();
    lose(Stored);
    forEachSite(Store.getPointerOperand(), [&](Shape At) {
      if (!isMadeOfWords(Stored->getType())) {
        Words.clobber(
            At, DL.getTypeStoreSize(Stored->getType()).getKnownMinValue());
        return;
      }
      for (unsigned Index : seq(numElements(Stored->getType()))) {
        Words.write(At, Result.element(Stored, Index));
        At.Offset += T.WordSize;
      }
    });
  }

  void visitMemTransferInst(MemTransferInst &Copy) {
    auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
    if (Length)
      copyMemory(Copy, Copy.getRawSource(), Copy.getRawDest(),
                 Length->getLimitedValue(Words.toTheEnd()));
    else
      lose(Copy.getRawDest());
  }

  void visitMemSetInst(MemSetInst &Fill) {
    if (!match(Fill.getValue(), m_Zero()))
      lose(Fill.getRawDest());
  }

  void visitReturnInst(ReturnInst &Return) {
    Value *Returned = Return.getReturnValue();
    if (!Returned)
      return;
    copy(*Return.getFunction(), Returned);
    if (HasUnknownCallers.contains(Return.getFunction()) ||
        Return.getFunction()->isInterposable())
      lose(Returned);
  }

  void visitCallBase(CallBase &Call) {
    Function *Callee = Call.getCalledFunction();
    if (!Callee) {
      visitIndirectCall(Call);
      return;
    }
    bool InView = Result.Followed.contains(Callee);
    MemoryEffect Effect = Effects.lookup(Callee);
    passArguments(Call, InView ? Callee : nullptr, Effect);

    std::optional<Shapes> First =
        Result.Known.ofCall(Call, [&](unsigned Index) {
          return Result.of(Call.getArgOperand(Index));
        });
    if (Contexts.contains(&Call))
      First = memoryAt(&Call);
    else if (Effect == MemoryEffect::Copies && !Call.getType()->isVoidTy())
      First = Result.of(Call.getArgOperand(1));
    else if (!First && Effect == MemoryEffect::None &&
             !Call.getType()->isVoidTy())
      First = Result.of(Call.getArgOperand(0));

    bool ReturnsInView =
        InView && !Callee->isInterposable() && Effect == MemoryEffect::Unknown;
    for (unsigned Index : seq(numElements(Call.getType())))
      if (First)
        join(Call, Index, Index ? Shapes::anything() : *First);
      else
        join(Call, Index,
             ReturnsInView ? Result.ofLane({Callee, Index})
                           : Shapes::anything());
  }

private:
  static int64_t knownFactorOf(Value *Index) {
    const APInt *Number = nullptr;
    if (match(Index, m_Mul(m_Value(), m_APInt(Number))) && Number->ult(1 << 16))
      return Number->getSExtValue();
    if (match(Index, m_Shl(m_Value(), m_APInt(Number))) && Number->ult(16))
      return int64_t(1) << Number->getZExtValue();
    return 1;
  }

  /// Gives up on each function and variable that `G` uses in a way that is not
  /// followed, and on `G` itself if the outside can see it.
  void findUnfollowedUses(GlobalValue &G) {
    if (Earlier.IsExposed(G))
      giveUpOn(&G);
    if (auto *F = dyn_cast<Function>(&G)) {
      forEachAddress(*F, [&](Use &Operand, Address At) {
        if (!isFollowedUse(Operand, At))
          giveUpOn(At.Base);
      });
    } else if (auto *Data = dyn_cast<GlobalVariable>(&G)) {
      if (Data->hasInitializer() && !asyncFunctionOf(Data))
        forEachField(*Data, [&](int64_t Offset, Constant *Field) {
          if (!P.methodIn({Data, Offset}))
            forEachAddress(Field, DL, [&](Address At) { giveUpOn(At.Base); });
        });
    } else {
      forEachAddress(cast<Constant>(G.getOperand(0)), DL,
                     [&](Address At) { giveUpOn(At.Base); });
    }
  }

  bool isFollowedUse(Use &Operand, Address At) {
    auto *By = dyn_cast<Instruction>(Operand.getUser());
    if (!By)
      return false;
    if (auto *Call = dyn_cast<CallBase>(By);
        Call && Call->isCallee(&Operand) && Call->getCalledFunction())
      return true;
    // The second half of an async function pointer is the size of its context.
    if (isa<LoadInst>(By) && At.Offset == 4 && !isFollowedVariable(At.Base))
      return true;
    return any_of(seq(numElements(Operand->getType())), [&](unsigned Index) {
      Shapes Seen = Result.element(Operand, Index);
      return any_of(Seen.members(),
                    [&](const Shape &S) { return S.Site == At.Base; });
    });
  }

  void giveUpOn(GlobalValue *G) {
    if (isFollowedVariable(G))
      Words.lose(memoryAt(G));
    auto *F = isa<Function>(G) ? cast<Function>(G) : asyncFunctionOf(G);
    if (!Result.Followed.contains(F) || !GivenUp.insert(F).second)
      return;
    HasUnknownCallers.insert(F);
    // The closures that it was given are lost too, and so on down a chain of
    // any length. The outermost call takes them in turn.
    Losing.push_back(F);
    if (Losing.size() > 1)
      return;
    for (size_t At = 0; At < Losing.size(); ++At) {
      for (Argument &Parameter : Losing[At]->args())
        joinAnything(Parameter);
      for (BasicBlock &Block : *Losing[At])
        if (isa<ReturnInst>(Block.getTerminator()))
          Pending.insert(Block.getTerminator());
    }
    Losing.clear();
  }

  void seedSlots() {
    for (const Method &M : P.methods())
      for (const MethodSlot &Slot : M.Slots)
        if (Result.Followed.contains(Slot.Body) && Earlier.IsCalled(Slot)) {
          HasUnknownCallers.insert(Slot.Body);
          for (Argument &Parameter : Slot.Body->args())
            join(Parameter, 0, Result.Known.ofParameter(M, Slot, Parameter));
        }
  }

  /// Calls each closure that may be the callee.
  void visitIndirectCall(CallBase &Call) {
    Shapes Callees = Result.of(Call.getCalledOperand());
    bool MayBeUnknown = Callees.isAnything();
    for (const Shape &S : Callees.members()) {
      auto *Callee = dyn_cast_or_null<Function>(S.Site);
      if (!Result.Followed.contains(Callee) || Callee->isInterposable() ||
          Callee->getFunctionType() != Call.getFunctionType()) {
        MayBeUnknown |= S.Is != Shape::Number;
        lose(S);
        continue;
      }
      IndirectCallers[Callee].insert(&Call);
      passArguments(Call, Callee, MemoryEffect::Unknown);
      for (unsigned Index : seq(numElements(Call.getType())))
        join(Call, Index, Result.ofLane({Callee, Index}));
    }
    if (MayBeUnknown)
      visitInstruction(Call);
  }

  void passArguments(CallBase &Call, Function *Callee, MemoryEffect Effect) {

    unsigned NumModelled = Effect == MemoryEffect::Unknown  ? 0
                           : Effect == MemoryEffect::Copies ? 2
                                                            : 1;
    if (Effect == MemoryEffect::Copies)
      copyMemory(Call, Call.getArgOperand(0), Call.getArgOperand(1),
                 std::nullopt);
    if (Effect == MemoryEffect::OpensBuffer)
      forEachSite(Call.getArgOperand(0), [&](Shape At) {
        Words.clobber(At, T.bytes(layout::ValueBuffer));
      });

    for (Use &Passed : Call.args()) {
      unsigned Index = Passed.getOperandNo();
      bool HasParameter = Callee && Index < Callee->arg_size();
      if (Index < NumModelled) {
        if (HasParameter)
          joinAnything(*Callee->getArg(Index));
        continue;
      }
      if (HasParameter)
        copy(*Callee->getArg(Index), Passed);
      if (!HasParameter || Callee->isInterposable() ||
          Call.isPassPointeeByValueArgument(Index))
        lose(Passed);
    }
  }

  /// With no `Length`, any number of the words that follow may be copied.
  void copyMemory(Instruction &Copy, Value *From, Value *To,
                  std::optional<int64_t> Length) {
    Shapes Source = Result.of(From);
    forEachSite(To, [&](Shape At) {
      int64_t Bytes = Length.value_or(Words.toTheEnd());
      if (Bytes >= Words.toTheEnd() && Source.isAnything())
        Words.clobber(At, Bytes);
      int64_t Done = 0;
      for (; Done + T.WordSize <= Bytes;
           Done += T.WordSize, At.Offset += T.WordSize)
        Words.write(At, read(Source, Done, Copy));
      if (Done < Bytes)
        Words.clobber(At, Bytes - Done);
    });
  }

  Shapes read(const Shapes &Pointers, int64_t Offset, Instruction &Reader) {
    return Pointers.map([&](Shape S) {
      return S.movedBy(Offset, 0, T).map([&](Shape At) {
        return At.Is == Shape::Memory ? Words.read(At, Reader)
                                      : Result.Known.loadedFrom(At);
      });
    });
  }

  void forEachSite(Value *Pointer, function_ref<void(Shape)> Visit) {
    Shapes Pointers = Result.of(Pointer);
    for (const Shape &S : Pointers.members())
      if (S.Is == Shape::Memory)
        Visit(S);
  }

  void lose(Value *V) {
    for (unsigned Index : seq(numElements(V->getType())))
      lose(Result.element(V, Index));
  }

  void lose(const Shapes &Lost) {
    for (const Shape &S : Lost.members())
      if (S.Is == Shape::Memory)
        Words.lose(S);
      else if (S.Is == Shape::Code)
        giveUpOn(cast<Function>(S.Site));
  }

  /// For `insertvalue` and `insertelement`, whose operands are alike.
  void insert(Instruction &Insert, unsigned Position) {
    for (unsigned Index : seq(numElements(Insert.getType())))
      join(Insert, Index,
           Index == Position ? Result.of(Insert.getOperand(1))
                             : Result.element(Insert.getOperand(0), Index));
  }

  void copy(Value &To, Value *From) {
    for (unsigned Index : seq(numElements(From->getType())))
      join(To, Index, Result.element(From, Index));
  }

  void joinAnything(Value &V) {
    for (unsigned Index : seq(numElements(V.getType())))
      join(V, Index, Shapes::anything());
  }

  void join(Value &V, unsigned Index, const Shapes &New) {
    if (!isMadeOfWords(V.getType()) && !V.getType()->isStructTy()) {
      lose(New);
      return;
    }
    if (!New.isAnything() && New.members().empty())
      return;
    Shapes *&Entry = Result.Lanes[{&V, Index}];
    if (!Entry && New.isAnything()) {
      Entry = &Result.Anything;
    } else {
      if (!Entry)
        Entry = new (Result.Sets.Allocate()) Shapes;
      Shapes &Held = *Entry;
      Shapes Old = Held;
      bool Grew = Held.join(New);
      if (Held.isAnything()) {
        lose(Old);
        lose(New);
      }
      if (!Grew)
        return;
    }
    // What has yet to have its first visit needs no other.
    for (User *Dependent : V.users())
      if (auto *I = dyn_cast<Instruction>(Dependent))
        if (wasVisited(*I))
          Pending.insert(I);
    if (auto Callers = IndirectCallers.find(&V);
        Callers != IndirectCallers.end())
      Pending.insert_range(Callers->second);
  }

  bool wasVisited(const Instruction &I) const {
    return Foremost && I.getParent() == Foremost->getParent()
               ? !Foremost->comesBefore(&I)
               : Visited.contains(I.getParent());
  }

  Flow &Result;
  const Program &P;
  const DataLayout &DL;
  const Premises &Earlier;
  /// How far the first visit of each instruction has come.
  DenseSet<const BasicBlock *> Visited;
  const Instruction *Foremost = nullptr;
  SetVector<Instruction *> Pending;
  Memory Words{Pending, T};
  DenseMap<const Function *, MemoryEffect> Effects;
  DenseSet<const Value *> Contexts;
  DenseMap<const Value *, SmallSetVector<Instruction *, 2>> IndirectCallers;
  DenseSet<const Function *> HasUnknownCallers;
  DenseSet<const Function *> GivenUp;
  SmallVector<Function *> Losing;
};

} // namespace xlto::swift

Flow::Flow(Module &M, const Program &P, const Premises &Earlier)
    : WordTypes{P.target()}, DL(M.getDataLayout()), Known(P) {
  FlowSolver(*this, P, Earlier).run(M);
}
