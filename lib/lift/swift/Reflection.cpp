// A type's field descriptor names the types of all its fields, and so keeps
// them alive, with their conformances. It has three kinds of reader:
//
//  - `print` and string interpolation, which the libraries may apply to any
//    type that they get. They list the fields of a struct or an enum that has
//    no description of its own. Of a class they print only the name.
//  - `Mirror` and `dump`, which list the fields of any value. A `Mirror` of a
//    value that is put in its `Any` just before lists only those of that type.
//  - Whatever needs no value: `_forEachField`, the description of a key path,
//    and code that follows the ABI's relative pointers by hand (ByHand.cpp).
//
// The runtime takes a null pointer for a type built without reflection. Capture
// descriptors are read only from outside the process, by debuggers.

#include "lift/swift/Reflection.h"
#include "abi/swift/Layout.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static void addCaptureDescriptors(Module &M, Lifted &Out) {
  for (GlobalVariable &G : M.globals()) {
    // The metadata of a closure's context ends with the pointer.
    auto *Metadata = G.hasInitializer()
                         ? dyn_cast<ConstantStruct>(G.getInitializer())
                         : nullptr;
    if (!Metadata || G.hasSection())
      continue;
    forEachField(G, [&](int64_t Offset, Constant *Field) {
      auto *Target = dyn_cast<GlobalVariable>(Field);
      if (Target && Target->getSection() == section::Captures)
        Out.OptionalFields[{&G, Offset}] = Target;
    });
  }
}

ReflectionFacts swift::addReflection(Module &M, const Program &P,
                                     const Exposure &Types,
                                     const Allocation &Objects, Lifted &Out) {
  ReflectionFacts Facts{Out.G.addFact({Cause::Mirrors}),
                        Out.G.addFact({Cause::ReadsFields})};
  DenseSet<const Nominal *> HasDescription;
  for (const Conformance &C : P.conformances())
    if (!C.IsConditional && replacesPrinting(C.Proto->getName()))
      HasDescription.insert(P.nominal(C.Type));

  for (const Nominal &Type : P.nominals()) {
    if (!Type.Fields)
      continue;
    Out.OptionalFields[{Type.Descriptor, Type.FieldsField.Offset}] =
        Type.Fields;
    NodeId Fields = Out.NodeOf.at(Type.Fields);
    NodeId Inspected = Types.inspected(Type);
    // A conformance may also depend on an argument being copyable, which shows
    // only as a requirement of the type.
    if (!Type.IsClass &&
        (!HasDescription.contains(&Type) || Type.HasRequirements)) {
      Out.G.addCondition(Fields, {Inspected});
      continue;
    }
    Out.G.addCondition(Fields, {Inspected, Facts.ReadsFields});
    Out.G.addCondition(
        Fields,
        {Type.IsClass ? Objects.instances(Type) : Inspected, Facts.Mirrors});
  }
  addCaptureDescriptors(M, Out);
  return Facts;
}

/// Whether it is a variable or a box of its own.
static bool isFresh(const Value &Memory) {
  const auto *Call = dyn_cast<CallInst>(&Memory);
  return isa<AllocaInst>(Memory) ||
         (Call && hasTrait(Trait::AllocatesObject,
                           Call->getCalledOperand()->getName()));
}

/// The metadata that an existential holds at the call, if it is stored there in
/// the same block, and nothing else can have written it since.
static Value *typeStoredIn(Value *Existential, const Instruction &Call) {
  const DataLayout &DL = Call.getDataLayout();
  Target T = Target::of(*Call.getModule());
  auto [Base, Start] = splitOffset(Existential, DL);
  if (!isa<AllocaInst>(Base))
    return nullptr;
  int64_t Field = Start + T.bytes(layout::ValueBuffer);
  for (const Instruction *I = Call.getPrevNode(); I; I = I->getPrevNode()) {
    if (const auto *Store = dyn_cast<StoreInst>(I)) {
      auto [To, Offset] = splitOffset(Store->getOperand(1), DL);
      Value *Stored = Store->getOperand(0);
      if (To == Base && Offset == Field && Stored->getType()->isPointerTy())
        return Stored;
      int64_t Size = DL.getTypeStoreSize(Stored->getType()).getKnownMinValue();
      if (To == Base ? Offset + Size <= Field : isFresh(*To))
        continue;
    }
    const auto *Other = dyn_cast<CallInst>(I);
    const Function *Callee = Other ? Other->getCalledFunction() : nullptr;
    if (I->mayWriteToMemory() && !I->isLifetimeStartOrEnd() &&
        !(Callee && (hasTrait(Trait::LeavesCountsAlone, Callee->getName()) ||
                     hasTrait(Trait::AllocatesObject, Callee->getName()))))
      return nullptr;
  }
  return nullptr;
}

bool swift::addMirroredType(const Use &Mention, const Program &P,
                            const Allocation &Objects, Lifted &Out) {
  const auto *Call = dyn_cast<CallBase>(Mention.getUser());
  if (!Call || !Call->isCallee(&Mention) || Call->arg_empty() ||
      Mention->getName() != symbol::Reflect)
    return false;
  Value *Metadata =
      typeStoredIn(Call->getArgOperand(Call->arg_size() - 1), *Call);
  if (auto *Part = dyn_cast_or_null<ExtractValueInst>(Metadata))
    if (auto *Access = dyn_cast<CallInst>(Part->getAggregateOperand()))
      Metadata = Access->getCalledFunction();
  const Nominal *Type =
      Metadata ? P.nominal(resolveAddress(Metadata, Call->getDataLayout()).Base)
               : nullptr;
  if (!Type)
    return false;
  NodeId Caller = Out.NodeOf.at(Call->getFunction());
  if (!Type->IsClass && Type->Fields)
    Out.G.addUse(Caller, Out.NodeOf.at(Type->Fields));
  if (Type->IsClass)
    for (const Nominal &Each : P.nominals())
      if (Each.Fields && Each.isSubclassOf(*Type))
        Out.G.addCondition(Out.NodeOf.at(Each.Fields),
                           {Caller, Objects.instances(Each)});
  return true;
}
