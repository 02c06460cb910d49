// A type's field descriptor names the types of all its fields, and so keeps
// them alive, with their conformances. It has three kinds of reader:
//
//  - `print` and string interpolation, which the libraries may apply to any
//    type that they get. They list the fields of a struct or an enum that has
//    no description of its own. Of a class they print only the name.
//  - `Mirror` and `dump`, which list the fields of any value.
//  - Whatever needs no value: `_forEachField`, the description of a key path,
//    and code that follows the ABI's relative pointers by hand (ByHand.cpp).
//
// The runtime takes a null pointer for a type built without reflection. Capture
// descriptors are read only from outside the process, by debuggers.

#include "lift/swift/Reflection.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "llvm/IR/Constants.h"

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
