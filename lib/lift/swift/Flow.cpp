// Sparse forward propagation of shapes through SSA values, arguments and
// results.
//
// Plain bitcode names neither the class nor the protocol at a dynamic call. But
// tables and objects come from somewhere: a constant, an allocation, a runtime
// call that takes a descriptor. Each such source gets a shape, and shapes are
// joined along every edge until nothing grows. A set is capped, so a value
// changes a bounded number of times and the work is linear.
//
// Soundness: whatever is not modelled is "anything": loads from ordinary
// memory, results of unknown calls, and the parameters of a function whose
// callers are not all in view. A function in a slot gets from its slot only
// what the ABI guarantees: the class of `self`, or its own type and table.
//
// A function's mangled name is no evidence of its parameters' types. swiftc
// merges functions with equal bodies and redirects their callers, so `A.run()`
// may well be called with a `B`.

#include "lift/swift/Flow.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Fields.h"
#include "abi/swift/MangledName.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "lift/References.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstVisitor.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static Shape tableOf(const GlobalValue *Proto) {
  return {.Is = Shape::WitnessTable, .Proto = Proto};
}

static Shapes tableOrAnything(const GlobalValue *Proto) {
  return Proto ? tableOf(Proto) : Shapes::anything();
}

static Shapes metadataOf(const Nominal *Type, bool IsExact) {
  if (!Type)
    return Shapes::anything();
  return Shape{.Is = Shape::Metadata, .IsExact = IsExact, .Type = Type};
}

static Shapes foreign() { return Shape{.Is = Shape::Foreign}; }

static Shapes instancesOf(const Shapes &Metadata, bool OrSubclass = false) {
  return Metadata.map([&](Shape S) {
    if (S.Is != Shape::Metadata || S.Offset)
      return Shapes::anything();
    S.Is = Shape::Instance;
    S.IsExact &= !OrSubclass;
    return Shapes(S);
  });
}

static unsigned numElements(const Type *Ty) {
  return Ty->isStructTy() ? Ty->getStructNumElements() : !Ty->isVoidTy();
}

Shapes Flow::ofConstant(Constant *C) const {
  // Nothing lives in the first page; Swift keeps it for empty enum cases.
  constexpr uint64_t LeastPointer = 4096;
  if (auto *Cast = dyn_cast<ConstantExpr>(C);
      Cast && Cast->isCast() && isa<ConstantInt>(C->getOperand(0)))
    C = Cast->getOperand(0);
  auto *Number = dyn_cast<ConstantInt>(C);
  if (isa<UndefValue>(C) || C->isNullValue() ||
      (Number && Number->getValue().ult(LeastPointer)))
    return {};

  Address At = resolveAddress(C, DL);
  if (const Nominal *Type = P.nominal(At.Base);
      Type && Type->Metadata.Base == At.Base)
    return Shape{.Is = Shape::Metadata,
                 .IsExact = true,
                 .Offset = At.Offset - Type->Metadata.Offset,
                 .Type = Type};
  if (const Conformance *Known = P.conformance(At.Base);
      Known && Known->Table == At.Base)
    return Shape{
        .Is = Shape::WitnessTable, .Offset = At.Offset, .Proto = Known->Proto};
  return At ? ofOtherGlobal(*At.Base) : Shapes::anything();
}

Shapes Flow::ofOtherGlobal(GlobalValue &G) const {
  // The metadata of closure contexts has no mangled name.
  if (G.isDeclaration()
          ? hasSuffix(G, "N")
          : G.hasPrivateLinkage() && G.getName().starts_with("metadata"))
    return foreign();
  std::optional<MangledName> Name =
      hasSuffix(G, "MD") ? nameStoodForBy(G) : std::nullopt;
  GlobalValue *Descriptor = Name ? Name->nominal() : nullptr;
  if (const Nominal *Type = P.nominal(Descriptor))
    return Shape{.Is = Shape::Name, .IsExact = true, .Type = Type};
  return Descriptor && Descriptor->isDeclaration() ? foreign()
                                                   : Shapes::anything();
}

Shapes Flow::element(Value *V, unsigned Index) const {
  if (auto *C = dyn_cast<Constant>(V)) {
    Constant *Element =
        C->getType()->isStructTy() ? C->getAggregateElement(Index) : C;
    return Element ? ofConstant(Element) : Shapes::anything();
  }
  const Function *Owner = nullptr;
  if (auto *I = dyn_cast<Instruction>(V))
    Owner = I->getFunction();
  else if (auto *A = dyn_cast<Argument>(V))
    Owner = A->getParent();
  return Followed.contains(Owner) ? Cells.lookup({V, Index})
                                  : Shapes::anything();
}

namespace xlto::swift {

class FlowSolver : public InstVisitor<FlowSolver> {
public:
  FlowSolver(Flow &Result, const Solution &Earlier)
      : Result(Result), P(Result.P), DL(Result.DL), Earlier(Earlier) {}

  void run(Module &M) {
    for (Function &F : M)
      if (!F.isDeclaration() && Earlier.isLive(F))
        Result.Followed.insert(&F);
    findUnknownCallers(M);
    seedSlots();
    for (Function &F : M)
      if (Result.Followed.contains(&F))
        visit(F);
    while (!Pending.empty())
      visit(*Pending.pop_back_val());
  }

  void visitInstruction(Instruction &I) { joinAnything(I); }

  void visitPHINode(PHINode &Phi) {
    for (Value *Incoming : Phi.incoming_values())
      copy(Phi, Incoming);
  }

  void visitSelectInst(SelectInst &Select) {
    copy(Select, Select.getTrueValue());
    copy(Select, Select.getFalseValue());
  }

  void visitFreezeInst(FreezeInst &I) { copy(I, I.getOperand(0)); }
  void visitPtrToIntInst(PtrToIntInst &I) { copy(I, I.getOperand(0)); }
  void visitIntToPtrInst(IntToPtrInst &I) { copy(I, I.getOperand(0)); }

  void visitGetElementPtrInst(GetElementPtrInst &Gep) {
    APInt Offset(64, 0);
    if (!Gep.accumulateConstantOffset(DL, Offset)) {
      joinAnything(Gep);
      return;
    }
    join(Gep, 0, Result.of(Gep.getPointerOperand()).map([&](Shape S) {
      S.Offset += Offset.getSExtValue();
      return Shapes(S);
    }));
  }

  void visitExtractValueInst(ExtractValueInst &Extract) {
    Value *From = Extract.getAggregateOperand();
    if (From->getType()->isStructTy() && Extract.getNumIndices() == 1 &&
        !Extract.getType()->isAggregateType())
      join(Extract, 0, Result.element(From, Extract.getIndices().front()));
    else
      joinAnything(Extract);
  }

  void visitInsertValueInst(InsertValueInst &Insert) {
    Value *Inserted = Insert.getInsertedValueOperand();
    if (!Insert.getType()->isStructTy() || Insert.getNumIndices() != 1 ||
        Inserted->getType()->isAggregateType()) {
      joinAnything(Insert);
      return;
    }
    for (unsigned Index : seq(numElements(Insert.getType())))
      join(Insert, Index,
           Index == Insert.getIndices().front()
               ? Result.of(Inserted)
               : Result.element(Insert.getAggregateOperand(), Index));
  }

  void visitLoadInst(LoadInst &Load) {
    if (!Load.getType()->isPointerTy() && !Load.getType()->isIntegerTy(64)) {
      joinAnything(Load);
      return;
    }
    join(Load, 0, Result.of(Load.getPointerOperand()).map([&](Shape S) {
      return loadFrom(S);
    }));
  }

  void visitReturnInst(ReturnInst &Return) {
    if (Value *Returned = Return.getReturnValue())
      copy(*Return.getFunction(), Returned);
  }

  void visitCallBase(CallBase &Call) {
    Function *Callee = Call.getCalledFunction();
    bool InView = Result.Followed.contains(Callee);
    if (InView)
      for (auto [Parameter, Passed] : zip(Callee->args(), Call.args()))
        copy(Parameter, Passed);

    if (std::optional<Shapes> Known =
            Callee ? modelCall(Call, *Callee) : std::nullopt) {
      join(Call, 0, *Known);
      for (unsigned Index = 1; Index < numElements(Call.getType()); ++Index)
        join(Call, Index, Shapes::anything());
    } else if (InView && !Callee->isInterposable()) {
      for (unsigned Index : seq(numElements(Call.getType())))
        join(Call, Index, Result.Cells.lookup({Callee, Index}));
    } else {
      joinAnything(Call);
    }
  }

private:
  /// Gives up on the parameters of each function that is reached in any other
  /// way than by a direct call or through a slot.
  void findUnknownCallers(Module &M) {
    auto Open = [&](GlobalValue *G) {
      auto *F = dyn_cast<Function>(G);
      if (!F)
        F = asyncFunctionOf(G);
      if (Result.Followed.contains(F))
        for (Argument &Parameter : F->args())
          joinAnything(Parameter);
    };
    for (GlobalValue &G : M.global_values()) {
      if (!Earlier.isLive(G) || G.getSection() == "llvm.metadata")
        continue;
      if (Earlier.isExposed(G))
        Open(&G);
      if (auto *F = dyn_cast<Function>(&G)) {
        forEachAddress(*F, [&](Use &Operand, Address At) {
          if (!isDirectCall(Operand) && !readsContextSize(Operand, At))
            Open(At.Base);
        });
      } else if (auto *Data = dyn_cast<GlobalVariable>(&G)) {
        if (Data->hasInitializer() && !asyncFunctionOf(Data))
          forEachField(*Data, [&](int64_t Offset, Constant *Field) {
            if (!P.methodIn({Data, Offset}))
              forEachAddress(Field, DL, [&](Address At) { Open(At.Base); });
          });
      } else {
        forEachAddress(cast<Constant>(G.getOperand(0)), DL,
                       [&](Address At) { Open(At.Base); });
      }
    }
  }

  static bool isDirectCall(Use &Operand) {
    auto *Call = dyn_cast<CallBase>(Operand.getUser());
    return Call && Call->isCallee(&Operand) && Call->getCalledFunction();
  }

  static bool readsContextSize(Use &Operand, Address At) {
    return isa<LoadInst>(Operand.getUser()) && At.Offset == 4;
  }

  void seedSlots() {
    for (const Method &M : P.methods())
      for (const MethodSlot &Slot : M.Slots)
        if (Result.Followed.contains(Slot.Body) && Earlier.mayLoad(Slot) &&
            Earlier.mayCall(M))
          seedSlot(M, Slot);
  }

  void seedSlot(const Method &M, const MethodSlot &Slot) {
    Function &F = *Slot.Body;
    for (Argument &Parameter : F.args()) {
      size_t FromEnd = F.arg_size() - Parameter.getArgNo();
      Shapes Seed = Shapes::anything();
      if (M.Class && Parameter.hasSwiftSelfAttr()) {
        Seed = metadataOf(Slot.Class, /*IsExact=*/false);
        if (M.IsInstance)
          Seed = instancesOf(Seed);
      } else if (M.Proto && FromEnd == 1) {
        Seed = tableOf(M.Proto->Descriptor);
      } else if (M.Proto && FromEnd == 2 && Slot.Conformer) {
        Seed = metadataOf(P.nominal(Slot.Conformer->Type), /*IsExact=*/false);
      }
      join(Parameter, 0, Seed);
    }
  }

  Shapes loadField(const Nominal &Class, int64_t Offset) {
    FieldContent Content = Fields.contentAt(Class, Offset);
    if (Content.TableOf)
      return tableOf(Content.TableOf->Descriptor);
    return instancesOf(metadataOf(Content.Class, /*IsExact=*/false));
  }

  Shapes loadFrom(Shape S) {
    switch (S.Is) {
    case Shape::Name:
    case Shape::Foreign:
      return Shapes::anything();
    case Shape::Instance:
      return S.Offset == 0 ? metadataOf(S.Type, S.IsExact)
                           : loadField(*S.Type, S.Offset);
    case Shape::Metadata:
      for (const Nominal *Type = S.Type; Type; Type = Type->Superclass)
        if (GlobalValue *Proto = Type->RequirementTables.lookup(S.Offset))
          return tableOf(Proto);
      return Shapes::anything();
    case Shape::WitnessTable:
      const Protocol *Proto = P.protocol(S.Proto);
      const auto *R = Proto ? Proto->requirementAt(S.Offset) : nullptr;
      return tableOrAnything(R && R->IsInherited ? R->Conformance : nullptr);
    }
    llvm_unreachable("covered switch");
  }

  /// The first result of a call to the runtime, or to an accessor.
  std::optional<Shapes> modelCall(CallBase &Call, Function &Callee) const {
    if (Call.getType()->isVoidTy())
      return std::nullopt;
    if (const Nominal *Type = P.nominal(&Callee))
      return metadataOf(Type, /*IsExact=*/true);
    if (hasSuffix(Callee, "Wl"))
      return tableOrAnything(protocolOfAccessor(Callee));

    StringRef Name = Callee.getName();
    auto Is = [&](StringRef Wanted, unsigned NumArguments) {
      return Name == Wanted && Call.arg_size() == NumArguments;
    };
    auto Passed = [&](unsigned Index) {
      return Result.of(Call.getArgOperand(Index));
    };
    auto PassedAddress = [&](unsigned Index) {
      return resolveAddress(Call.getArgOperand(Index), DL);
    };
    if (Is("swift_retain", 1) || Is("swift_retain_n", 2))
      return Passed(0);
    if (allocatesObject(Name) && Call.arg_size() >= 2)
      return instancesOf(Passed(0));
    if (Is("swift_dynamicCastClass", 2) ||
        Is("swift_dynamicCastClassUnconditional", 5))
      return instancesOf(Passed(1), /*OrSubclass=*/true);
    if (Is("swift_checkMetadataState", 2))
      return Passed(1);
    if (Is("swift_getWitnessTable", 3))
      if (const Conformance *Known = P.conformance(PassedAddress(0).start()))
        return tableOf(Known->Proto);
    if (Is("swift_getAssociatedConformanceWitness", 5))
      if (const Protocol *Proto = P.protocol(PassedAddress(4).Base))
        if (auto *R = Proto->requirementDescribedAt(PassedAddress(4).Offset))
          return tableOrAnything(R->Conformance);
    if (instantiatesName(Name) && Call.arg_size() == 1)
      return Passed(0).map([](Shape S) {
        return S.Is == Shape::Foreign
                   ? foreign()
                   : metadataOf(S.Is == Shape::Name ? S.Type : nullptr, true);
      });
    if (Callee.isDeclaration() && hasSuffix(Callee, "Ma"))
      return foreign();
    return std::nullopt;
  }

  /// A lazy accessor caches the table of the conformance that it passes to the
  /// runtime, directly or through a body that several accessors share.
  const GlobalValue *protocolOfAccessor(Function &Accessor) const {
    SmallPtrSet<const GlobalValue *, 2> Descriptors;
    forEachAddress(Accessor, [&](Use &, Address At) {
      if (hasSuffix(*At.Base, "Mc"))
        Descriptors.insert(At.Base);
    });
    const Conformance *Known =
        Descriptors.size() == 1 ? P.conformance(*Descriptors.begin()) : nullptr;
    return Known ? Known->Proto : nullptr;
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
    if (!Result.Cells[{&V, Index}].join(New))
      return;
    for (User *Dependent : V.users())
      if (auto *I = dyn_cast<Instruction>(Dependent))
        if (Result.Followed.contains(I->getFunction()))
          Pending.insert(I);
  }

  Flow &Result;
  const Program &P;
  const DataLayout &DL;
  const Solution &Earlier;
  FieldLayouts Fields{P};
  SetVector<Instruction *> Pending;
};

} // namespace xlto::swift

Flow::Flow(Module &M, const Program &P, const Solution &Earlier)
    : DL(M.getDataLayout()), P(P) {
  FlowSolver(*this, Earlier).run(M);
}
