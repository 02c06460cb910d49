// A class that is only named, in a cast or as the type of a field, has no
// instances, so nothing can call its instance methods.
//
//   class Cat { func purr() {} }     purr needs "instances of Cat"
//   class Lion: Cat { override func purr() {} }
//   let pet: Cat = Cat()             main makes "Cat is allocated" true
//   if !(pet is Lion) { pet.purr() } Lion is named, yet its purr is dead
//
// Soundness: an object gets its class from one of a few runtime functions, and
// the flow of values says which metadata each call of them gets. Where the flow
// is unknown, the call may allocate any class that fits, and whose metadata
// leaves sight. The runtime libraries allocate subclasses of their own classes,
// which count as allocated once they are inspected, and the buffers of
// ManagedBufferPointer. An imported class is allocated if it is named.

#include "lift/swift/Allocation.h"
#include "abi/swift/Symbols.h"
#include "flow/swift/Flow.h"
#include "llvm/IR/Constants.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

Allocation::Allocation(Module &M, const Program &P, const Flow *Values,
                       const Exposure &Types, Lifted &Out, NodeId Everything)
    : Out(Out), T(P.target()),
      Unknown(Out.G.add(NodeKind::Fact, "an unknown class is allocated")) {
  Out.G.addUse(Everything, Unknown);
  for (const Nominal &Type : P.nominals())
    if (Type.IsClass)
      addClass(Type, Types);
  for (const Nominal &Class : P.nominals())
    if (const Nominal *Super = Class.Superclass) {
      Out.G.addUse(instances(Class), instances(*Super));
      Out.G.addUse(UnknownSubclass.at(Super), UnknownSubclass.at(&Class));
    }

  for (Function &F : M) {
    if (!hasTrait(Trait::AllocatesObject, F.getName()))
      continue;
    for (Use &Operand : F.uses()) {
      auto *Call = dyn_cast<CallBase>(Operand.getUser());
      if (Call && Call->isCallee(&Operand) && Call->arg_size() >= 2)
        addSite(*Call, Values);
      else
        Out.G.addUse(Out.NodeOf.at(&F), Unknown);
    }
  }

  unknownOfSize(HeaderSize);
  // An object may be larger than its class, with elements after it.
  NodeId Larger = Unknown;
  for (auto [Size, Fact] : reverse(UnknownOfSize))
    Out.G.addUse(std::exchange(Larger, Fact), Fact);
}

void Allocation::addClass(const Nominal &Class, const Exposure &Types) {
  std::string Name = qualifiedName(*Class.Descriptor);
  NodeId Exact = Out.G.add(NodeKind::Fact, Name + " is allocated");
  NodeId Inspected = Types.inspected(Class);
  Out.Allocated[&Class] = Exact;
  Instances[&Class] = Out.G.add(NodeKind::Table, "instances of " + Name);
  UnknownSubclass[&Class] =
      Out.G.add(NodeKind::Fact, Name + " or a subclass is allocated");
  Out.G.addUse(Exact, instances(Class));
  // An object carries its class wherever it goes.
  Out.G.addUse(Exact, Inspected);

  // C and C++ allocate their own, with no mention of Swift's metadata.
  if (!Class.IsUnique)
    Out.G.addCondition(Exact, {Out.NodeOf.at(Class.Descriptor)});
  if (!Class.hasOnlyKnownAncestors()) {
    Out.G.addCondition(Exact, {Inspected});
    return;
  }
  std::optional<uint64_t> Size;
  if (Class.HasFixedLayout && Class.Metadata)
    Size = readInteger(Class.Metadata + T.bytes(layout::metadata::InstanceSize),
                       4);
  for (NodeId Site :
       {UnknownSubclass.at(&Class), unknownOfSize(Size.value_or(0))})
    Out.G.addCondition(Exact, {Site, Inspected});
}

NodeId Allocation::unknownOfSize(uint64_t Size) {
  auto [Entry, IsNew] = UnknownOfSize.try_emplace(Size);
  if (IsNew)
    Entry->second =
        Out.G.add(NodeKind::Fact, "an unknown class of at most " + Twine(Size) +
                                      " bytes is allocated");
  return Entry->second;
}

void Allocation::addSite(CallBase &Call, const Flow *Values) {
  NodeId User = Out.NodeOf.at(Call.getFunction());
  Shapes Classes =
      Values ? Values->of(Call.getArgOperand(0)) : Shapes::anything();
  for (const Shape &S : Classes.members())
    if (S.Is == Shape::Metadata && S.Type->IsClass)
      Out.G.addUse(User, S.IsExact ? Out.Allocated.at(S.Type)
                                   : UnknownSubclass.at(S.Type));
  if (!Classes.isAnything())
    return;
  auto *Size = dyn_cast<ConstantInt>(Call.getArgOperand(1));
  Out.G.addUse(User, Size ? unknownOfSize(Size->getZExtValue()) : Unknown);
}
