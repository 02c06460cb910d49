// The input is a byte that picks a generic context, and then a mangled type
// name. In place of a reference's distance it has one byte, which picks a
// descriptor of the sample.

#include "abi/swift/MangledName.h"
#include "abi/swift/Symbols.h"
#include "fuzz/Fuzz.h"
#include "fuzz/Sample.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Constants.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static void askAboutName(const MangledName &Name, const Program &P) {
  Name.isArrayStorage();
  Name.isGenericParameter();
  Name.onlyArgument().nominal();
  Name.requirements(P);
  Name.standardProtocols();
  Name.spellsDeclarationOf("Lib");
}

void xlto::fuzz(StringRef Input) {
  if (Input.empty())
    return;
  // In a native object, any bytes can be taken for a name.
  abbreviationsIn(Input);
  spelledDeclarations(Input);

  Sample &S = Sample::get();
  auto Descriptors = filter_to_vector(S.Constants, [](GlobalVariable *G) {
    return hasSuffix(*G, "Mn") || hasSuffix(*G, "Mp") ||
           G->getName().starts_with("got.");
  });
  auto Pick = [&](uint8_t Byte) {
    return Address{Descriptors[Byte % Descriptors.size()]};
  };
  Type *Byte = Type::getInt8Ty(S.Context);
  auto *Name = new GlobalVariable(*S.M, Byte, /*isConstant=*/true,
                                  GlobalValue::PrivateLinkage, nullptr);
  SmallVector<Constant *> Fields;
  int64_t Size = 0;
  bool IsDistance = false;
  for (uint8_t Each : Input.drop_front()) {
    Fields.push_back(IsDistance ? S.relative({Name, Size}, Pick(Each))
                                : ConstantInt::get(Byte, Each));
    Size += IsDistance ? 4 : 1;
    IsDistance = !IsDistance && Each && Each < ' ';
  }
  Name->replaceInitializer(
      ConstantStruct::getAnon(S.Context, Fields, /*Packed=*/true));

  if (std::optional<MangledName> Read = MangledName::read({Name}))
    askAboutName(*Read, S.Unchanged);
  TypeModel Model(S.Data, S.Unchanged, /*IsClosedWorld=*/true);
  ValueLayouts Layouts(Model);
  const ConcreteType *Leaf =
      instantiate({S.M->getNamedValue(LeafDescriptor)}, nullptr, Model);
  require(Leaf, "the model knows the sample");
  askAbout(Model.named({Name}, instantiate(Pick(Input[0]), Leaf, Model)), Model,
           Layouts);

  Name->setInitializer(nullptr);
  Name->eraseFromParent();
}
