// The runtime searches the conformance records with a type's metadata and a
// protocol's descriptor in hand. Both must come from somewhere, so a record is
// needed only if its type is "inspected" and its protocol is "asked for".
//
// Every reference to a type inspects it, and every reference to a protocol asks
// for it, except
//  - the links between descriptors that only describe structure, such as a
//    conformance's own type and protocol, and
//  - code that needs only a layout (TypeUses.cpp).
// Mangled names, their caches and GOT cells stand for what they mention, so it
// is their users that count.
//
//   protocol P {}
//   struct A: P {}; struct B: P {}   A's record needs "A may be inspected"
//   let any: Any = A()               main inspects A,
//   print(any is P)                  and asks for P, so A's record lives
//   print(MemoryLayout<B>.size)      nothing inspects B, so B's is dead
//
// The runtime also searches when it builds a type from a name, to satisfy the
// generic requirements of `Set<Key>` or `Slice<Base>`. There are three sources
// of such requirements:
//  - The program's own generic types. Their descriptors refer to the protocol,
//    which asks for it. But a library protocol that is required of a parameter
//    is asked only of the types in the names that bind the parameter.
//  - Library types in the program's names. Their requirements are out of sight,
//    so each type in such a name, with its associated types, may be asked for
//    anything. Those of arrays, sets and dictionaries are known.
//  - Library types in the libraries' names, and generic parameters in any name.
//    Those stand for arguments that came with a witness table. So a conformance
//    that is in use always keeps its record.
//
// The type checker also knows conformances that come with no table and that the
// name does not show: those of a superclass, and of the type in a same-type
// requirement. So a class keeps its conformances to library protocols, and
// every type that a descriptor names, unless as a field or a witness, may be
// asked for anything.
//
// What the libraries cast to of their own accord is in RuntimeLookups.def.

#include "lift/swift/Exposure.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

Exposure::Exposure(Module &M, const Program &P, Lifted &Out, NodeId Everything)
    : P(P), Out(Out), Everything(Everything) {
  for (const Nominal &Type : P.nominals()) {
    std::string Name = qualifiedName(*Type.Descriptor);
    NodeId Fact = Out.G.add(NodeKind::Fact, Name + " may be inspected");
    Inspected[&Type] = Fact;
    AskedAnything[&Type] =
        Out.G.add(NodeKind::Fact, Name + " may be asked for any conformance");
    Condition When{node(Type.Descriptor)};
    if (Type.IsUnique)
      When.push_back(Everything);
    Out.G.addCondition(Fact, When);
  }
  // A search goes on to the superclass.
  for (const Nominal &Type : P.nominals())
    if (Type.Superclass)
      for (auto *Facts : {&Inspected, &AskedAnything})
        Out.G.addUse(Facts->at(&Type), Facts->at(Type.Superclass));

  for (const Conformance &C : P.conformances())
    if (const Nominal *Type = P.nominal(C.Type)) {
      passOnToAssociatedTypes(C);
      ConformanceOf[{Type, C.Proto->getName()}] = &C;
    }
  for (Function &F : M)
    if (Out.reads(F))
      scanCode(F);
  for (GlobalVariable &G : M.globals())
    if (Out.reads(G))
      scanData(G);
}

NodeId Exposure::asked(StringRef Protocol) {
  if (auto Known = Asked.find(Protocol); Known != Asked.end())
    return Known->second;
  NodeId Fact = Out.G.add(NodeKind::Fact, Protocol + " may be asked for");
  Asked[Protocol] = Fact;
  for (StringRef Other : askedAlongWith(Protocol))
    Out.G.addUse(Fact, asked(Other));
  return Fact;
}

void Exposure::addConformanceRecord(const Conformance &C, NodeId Record) {
  const Nominal *Type = P.nominal(C.Type);
  // Another binary has, or may have, the metadata of any other type.
  Condition OfType;
  if (Type && Type->IsUnique)
    OfType.push_back(inspected(*Type));
  auto AddWhen = [&](ArrayRef<NodeId> Others) {
    Condition All = OfType;
    append_range(All, Others);
    if (All.empty())
      Out.G.addRoot(Record, "the Swift runtime can find it");
    else
      Out.G.addCondition(Record, std::move(All));
  };

  StringRef Proto = C.Proto->getName();
  if (P.protocol(C.Proto)) {
    AddWhen({asked(Proto)});
    AddWhen({node(C.Proto), Everything});
  } else if (OfType.empty() || Type->IsClass || !isNeverAskedByRuntime(Proto)) {
    AddWhen({});
  } else {
    for (NodeId Fact : {asked(Proto), Everything, AskedAnything.at(Type)})
      AddWhen({Fact});
  }
  Out.G.addCondition(Record, {node(C.Descriptor)});
}

void Exposure::addDescriptor(GlobalValue &Descriptor, Subjects &To) {
  if (const Nominal *Type = P.nominal(&Descriptor))
    To.Types.push_back(Type);
  else if (hasSuffix(Descriptor, suffix::ProtocolDescriptor) ||
           P.protocol(&Descriptor))
    To.Protocols.push_back(asked(Descriptor.getName()));
}

std::optional<Exposure::Subjects> Exposure::findSubjects(GlobalValue &G) {
  Subjects Found;
  addDescriptor(G, Found);
  if (!Found.Types.empty() || !Found.Protocols.empty()) {
    // Its arguments are not in sight here, but its `deinit` may use them.
    Found.Needs.Any =
        !Found.Types.empty() && Found.Types.front()->HasRequirements;
    return Found;
  }

  std::optional<MangledName> Name = nameStoodForBy(G);
  if (!Name) {
    if (!isCell(G.getName()))
      return std::nullopt;
    Address Pointee = readPointer({&G});
    if (!Pointee)
      return std::nullopt;
    if (Pointee.start() || !P.protocol(Pointee.Base))
      addDescriptor(*Pointee.Base, Found);
    return Found;
  }
  for (GlobalValue *Descriptor : Name->Descriptors)
    addDescriptor(*Descriptor, Found);
  for (const std::string &Protocol : Name->standardProtocols())
    if (isNeverAskedByRuntime(Protocol))
      Found.Protocols.push_back(asked(Protocol));
  Found.Needs = Name->requirements(P);
  Found.IsArrayStorage = Name->isArrayStorage();
  return Found;
}

const Exposure::Subjects *Exposure::subjectsOf(Address Target) {
  // The inside of a protocol descriptor names a requirement.
  if (Target.Offset && P.protocol(Target.Base))
    return nullptr;
  auto [Entry, IsNew] = SubjectsOf.try_emplace(Target.Base);
  if (IsNew)
    if (std::optional<Subjects> Found = findSubjects(*Target.Base))
      Entry->second = &Storage.emplace_back(std::move(*Found));
  return Entry->second;
}

void Exposure::expose(NodeId User, const Subjects &Named) {
  auto Add = [&](NodeId Used) {
    if (Added.insert({User, Used}).second)
      Out.G.addUse(User, Used);
  };
  for_each(Named.Protocols, Add);
  for (const Nominal *Type : Named.Types) {
    Add(inspected(*Type));
    if (Named.Needs.Unknown)
      Add(AskedAnything.at(Type));
    for (StringRef Proto : Named.Needs.Protocols) {
      // A library's conditional conformance may lead on to another protocol.
      if (!askedAlongWith(Proto).empty())
        Add(AskedAnything.at(Type));
      if (const Conformance *C = ConformanceOf.lookup({Type, Proto});
          C && !P.protocol(C->Proto))
        Add(node(C->Descriptor));
    }
  }
}

void Exposure::scanCode(Function &F) {
  const Nominal *Own = P.nominal(&F);
  forEachAddress(F, [&](Use &Operand, Address Target) {
    const Subjects *Named = subjectsOf(Target);
    // An accessor stands for its type.
    if (!Named || (Own && P.nominal(Target.Base) == Own))
      return;
    if (Named->Needs.Any ||
        !Uses.needsOnlyLayout(Operand, Named->IsArrayStorage))
      expose(node(&F), *Named);
  });
}

/// Whether the runtime follows this link only to identify what it points to.
bool Exposure::isStructural(Address Field, const Subjects &Named) const {
  const Conformance *C = P.conformance(Field.Base);
  // The name that supplies the arguments asks for these conformances.
  if (const GlobalValue *Required = P.parameterRequirementIn(Field))
    return !P.protocol(Required) && (!C || C->Proto == Required);
  if (C)
    return C->Descriptor == Field.Base && Field.Offset < C->SubjectEnd;
  if (const Protocol *Proto = P.protocol(Field.Base))
    return Field.Offset < Proto->FirstRequirementDescriptor;
  const Nominal *Holder = P.nominal(Field.Base);
  if (!Holder)
    return false;
  if (Field == Holder->ParentField)
    return true;
  // The type itself, or an ancestor with no generic arguments to build.
  return Named.Types.size() == 1 && Named.Protocols.empty() &&
         !Named.Needs.Any && Holder->isSubclassOf(*Named.Types.front());
}

bool Exposure::isFieldOrWitness(Address Field) const {
  const Conformance *C = P.conformance(Field.Base);
  if (!C)
    return Field.Base->getSection() == section::Fields;
  return Field.Base == C->Table || Field.Offset >= C->ConditionsEnd;
}

void Exposure::scanData(GlobalVariable &G) {
  bool StandsForOthers =
      !P.nominal(&G) && !P.protocol(&G) && subjectsOf({&G}) != nullptr;
  if (!G.hasInitializer() || !Out.NodeOf.contains(&G) || StandsForOthers ||
      (holdsRecords(sectionOf(G)) && subjectOfRecord(G)))
    return;
  // A name that cannot be read may require anything of any type.
  if (G.getSection() == section::TypeNames)
    Out.G.addUse(node(&G), Everything);
  forEachField(G, [&](int64_t Offset, Constant *Field) {
    forEachAddress(Field, G.getDataLayout(), [&](Address Target) {
      const Subjects *Named = Target.Base == &G ? nullptr : subjectsOf(Target);
      if (!Named)
        return;
      bool IsStructural = isStructural({&G, Offset}, *Named);
      if (!IsStructural)
        expose(node(&G), *Named);
      // A protocol's signature is not read, but the type checker did read it.
      if (sectionOf(*Target.Base) == Section::Reflection &&
          (!IsStructural || P.protocol(&G)) && !isFieldOrWitness({&G, Offset}))
        for (const Nominal *Type : Named->Types) {
          Out.G.addUse(node(&G), inspected(*Type));
          Out.G.addUse(node(&G), AskedAnything.at(Type));
        }
    });
  });
}

/// `FlattenSequence<Base>` also has requirements on `Base.Element`.
void Exposure::passOnToAssociatedTypes(const Conformance &C) {
  NodeId Fact = AskedAnything.at(P.nominal(C.Type));
  for (GlobalVariable *Holder : {C.Descriptor, C.Table})
    if (Holder)
      forEachAddress(Holder->getInitializer(), Holder->getDataLayout(),
                     [&](Address Target) {
                       if (sectionOf(*Target.Base) != Section::Reflection)
                         return;
                       if (const Subjects *Named = subjectsOf(Target))
                         for (const Nominal *Type : Named->Types)
                           Out.G.addUse(Fact, AskedAnything.at(Type));
                     });
}
