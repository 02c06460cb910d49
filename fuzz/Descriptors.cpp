// The input is a list of edits to the sample's constants. Each changes a number
// or redirects a pointer. Then all that the descriptors declare is read.

#include "abi/swift/Fields.h"
#include "fuzz/Fuzz.h"
#include "fuzz/Sample.h"
#include "llvm/IR/Constants.h"
#include <fuzzer/FuzzedDataProvider.h>

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static Constant *replacementFor(Constant *Old, Address Field, Sample &S,
                                FuzzedDataProvider &Edits) {
  enum Edit : uint8_t { Flip, Small, Any, Point, PointInside, NumEdits };
  auto Kind = static_cast<Edit>(Edits.ConsumeIntegral<uint8_t>() % NumEdits);
  auto Value = Edits.ConsumeIntegral<uint32_t>();
  Type *Ty = Old->getType();
  if (Kind >= Point) {
    Address Target{S.Constants[(Value >> 8) % S.Constants.size()],
                   Kind == PointInside ? static_cast<int8_t>(Value) : 0};
    if (Ty->isIntegerTy(32))
      return S.relative(Field, Target);
    return Ty->isPointerTy() ? S.absolute(Target) : nullptr;
  }
  if (auto *Text = dyn_cast<ConstantDataArray>(Old); Text && Text->isString()) {
    std::string Bytes = Text->getAsString().str();
    Bytes[(Value >> 8) % Bytes.size()] = static_cast<char>(Value);
    return ConstantDataArray::getString(S.Context, Bytes, /*AddNull=*/false);
  }
  auto *Number = dyn_cast<ConstantInt>(Old);
  if (!Number)
    return nullptr;
  APInt Bits = Number->getValue();
  if (Kind == Flip)
    Bits.flipBit(Value % Bits.getBitWidth());
  else
    Bits = APInt(Kind == Small ? 8 : 32, Value, /*isSigned=*/false,
                 /*implicitTrunc=*/true)
               .sextOrTrunc(Bits.getBitWidth());
  return ConstantInt::get(Ty, Bits);
}

static void edit(GlobalVariable &G, Sample &S, FuzzedDataProvider &Edits) {
  SmallVector<std::pair<int64_t, Constant *>> Fields;
  forEachField(G, [&](int64_t Offset, Constant *Field) {
    // An empty field would share its offset with the next.
    if (!Field->getType()->isEmptyTy())
      Fields.emplace_back(Offset, Field);
  });
  if (Fields.empty())
    return;
  auto [Offset, Old] = Fields[Edits.ConsumeIntegral<uint8_t>() % Fields.size()];
  retargetFields(G, {{Offset, replacementFor(Old, {&G, Offset}, S, Edits)}});
}

static void askAboutTable(const WitnessTable &Table, TypeModel &Model,
                          ValueLayouts &Layouts) {
  for (int64_t Slot : seq<int64_t>(-2, 8)) {
    readRuntimeData(Known::of(&Table), Slot * Model.target().WordSize,
                    Model.target().WordSize, Model, Layouts);
    askAbout(Model.associatedType(Table, Slot), Model, Layouts);
  }
}

static void readAll(Sample &S) {
  Program P(*S.M);
  FieldLayouts Fields(P);
  TypeModel Model(S.Data, P, /*IsClosedWorld=*/true);
  ValueLayouts Layouts(Model);
  const ConcreteType *Leaf =
      instantiate({S.M->getNamedValue(LeafDescriptor)}, nullptr, Model);
  for (const Nominal &Each : P.nominals()) {
    qualifiedName(*Each.Descriptor);
    Each.hasOnlyKnownAncestors();
    for (int64_t Offset : {0, 16, 24, 32})
      Fields.contentAt(Each, Offset);
    Model.typeAt(Each.Metadata);
    askAbout(instantiate({Each.Descriptor}, Leaf, Model), Model, Layouts);
  }
  for (const Conformance &Each : P.conformances()) {
    Model.tableAt({Each.Table});
    if (const WitnessTable *Table =
            Model.conformance(instantiate({Each.Type}, Leaf, Model),
                              Model.declarations().protocol({Each.Proto})))
      askAboutTable(*Table, Model, Layouts);
  }
}

void xlto::fuzz(StringRef Input) {
  Sample &S = Sample::get();
  FuzzedDataProvider Edits(Input.bytes_begin(), Input.size());
  SmallVector<std::pair<GlobalVariable *, Constant *>> Undo;
  while (Edits.remaining_bytes()) {
    GlobalVariable *G =
        S.Constants[Edits.ConsumeIntegral<uint16_t>() % S.Constants.size()];
    Undo.emplace_back(G, G->getInitializer());
    edit(*G, S, Edits);
  }
  readAll(S);
  for (auto [G, Initializer] : reverse(Undo))
    G->setInitializer(Initializer);
}
