#include "flow/swift/Origins.h"
#include "abi/swift/Symbols.h"
#include "image/References.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static Shapes foreign() { return Shape{.Is = Shape::Foreign}; }

static Shapes tableOf(const GlobalValue *Proto) {
  if (!Proto)
    return Shapes::anything();
  return Shape{.Is = Shape::WitnessTable, .Proto = Proto};
}

static Shapes ofType(Shape::Kind Is, const Nominal *Type, bool IsExact) {
  if (!Type)
    return Shapes::anything();
  return Shape{.Is = Is, .IsExact = IsExact, .Type = Type};
}

static Shapes arrayOf(Shape::Kind Is, FieldContent Element, const Target &T) {
  if (!Element.Class && !Element.TableOf)
    return Shapes::anything();
  return Shape{.Is = Is,
               .Type = Element.Class,
               .Proto = Element.TableOf ? Element.TableOf->Descriptor : nullptr,
               .Stride = Element.TableOf ? Element.TableOf->ExistentialSize
                                         : T.WordSize};
}

static Shapes instancesOf(const Shapes &Metadata, bool OrSubclass) {
  return Metadata.map([&](Shape S) {
    if (S.Offset || (S.Is != Shape::Metadata && S.Is != Shape::ArrayType))
      return Shapes::anything();
    S.Is = S.Is == Shape::Metadata ? Shape::Instance : Shape::Array;
    S.IsExact &= !OrSubclass;
    return Shapes(S);
  });
}

Shapes Origins::ofName(GlobalValue &Cache) const {
  std::optional<MangledName> Name = nameStoodForBy(Cache);
  GlobalValue *Descriptor = Name ? Name->nominal() : nullptr;
  if (!Descriptor || !Descriptor->isDeclaration())
    return ofType(Shape::Name, P.nominal(Descriptor), /*IsExact=*/true);
  Shapes Storage = Shapes::anything();
  if (Name->isArrayStorage())
    Storage = arrayOf(Shape::ArrayType, Fields.contentOf(Name->onlyArgument()),
                      P.target());
  return Storage.isAnything() ? foreign() : Storage;
}

Shapes Origins::ofGlobal(Address At) {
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

  GlobalValue &G = *At.Base;
  if (G.getName() == symbol::EmptyArray)
    return Shape{.Is = Shape::Array, .Offset = At.Offset};
  if (G.isDeclaration() ? hasSuffix(G, suffix::Metadata) : isContextMetadata(G))
    return foreign();
  if (!hasSuffix(G, suffix::NameCache))
    return Shapes::anything();
  auto [Entry, IsNew] = Names.try_emplace(&G);
  if (IsNew)
    Entry->second = ofName(G);
  return Entry->second;
}

static Shapes loadElement(const Shape &Array, const Target &T) {
  if (Array.Offset < T.bytes(layout::FirstArrayElement))
    return Shapes::anything();
  if (!Array.Stride)
    return {};
  // An element is a reference, or an existential that ends with its table.
  if (Array.Offset !=
      T.bytes(layout::FirstArrayElement) + Array.Stride - T.WordSize)
    return Shapes::anything();
  return Array.Proto ? tableOf(Array.Proto)
                     : ofType(Shape::Instance, Array.Type, /*IsExact=*/false);
}

Shapes Origins::loadedFrom(const Shape &Pointer) {
  switch (Pointer.Is) {
  case Shape::Instance: {
    if (Pointer.Offset == 0)
      return ofType(Shape::Metadata, Pointer.Type, Pointer.IsExact);
    FieldContent Content = Fields.contentAt(*Pointer.Type, Pointer.Offset);
    if (Content.IsArray)
      return arrayOf(Shape::Array, Content, P.target());
    if (Content.TableOf)
      return tableOf(Content.TableOf->Descriptor);
    return ofType(Shape::Instance, Content.Class, /*IsExact=*/false);
  }
  case Shape::Array:
    return loadElement(Pointer, P.target());
  case Shape::Metadata:
    for (const Nominal *Type = Pointer.Type; Type; Type = Type->Superclass)
      if (GlobalValue *Proto = Type->RequirementTables.lookup(Pointer.Offset))
        return tableOf(Proto);
    return Shapes::anything();
  case Shape::WitnessTable: {
    const Protocol *Proto = P.protocol(Pointer.Proto);
    const auto *R = Proto ? Proto->requirementAt(Pointer.Offset) : nullptr;
    return tableOf(R && R->IsInherited ? R->Conformance : nullptr);
  }
  case Shape::Number:
    return {};
  default:
    return Shapes::anything();
  }
}

Shapes Origins::ofParameter(const Method &M, const MethodSlot &Slot,
                            const Argument &Parameter) const {
  if (M.Class && Parameter.hasSwiftSelfAttr())
    return ofType(M.IsInstance ? Shape::Instance : Shape::Metadata, Slot.Class,
                  /*IsExact=*/false);
  if (M.Class)
    return Shapes::anything();

  size_t FromEnd = Slot.Body->arg_size() - Parameter.getArgNo();
  const Nominal *Self =
      Slot.Conformer ? P.nominal(Slot.Conformer->Type) : nullptr;
  if (FromEnd == 1)
    return tableOf(M.Proto->Descriptor);
  if (FromEnd == 2)
    return ofType(Shape::Metadata, Self, /*IsExact=*/false);
  // An instance may be passed by address; a type never is.
  if (Parameter.hasSwiftSelfAttr() && !M.IsInstance)
    return ofType(Shape::Metadata, Self, /*IsExact=*/false);
  return Shapes::anything();
}

std::optional<Shapes> Origins::ofGetter(const Function &Getter) const {
  MDNode *OfType = Getter.getMetadata(TypeGetterMark);
  MDNode *Mark = OfType ? OfType : Getter.getMetadata(TableGetterMark);
  if (!Mark)
    return std::nullopt;
  if (!Mark->getNumOperands())
    return OfType ? foreign() : Shapes::anything();
  auto *Subject =
      mdconst::dyn_extract_or_null<GlobalValue>(Mark->getOperand(0));
  return OfType ? ofType(Shape::Metadata, P.nominal(Subject), /*IsExact=*/true)
                : tableOf(Subject);
}

std::optional<Shapes> Origins::ofCall(CallBase &Call,
                                      function_ref<Shapes(unsigned)> Passed) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || Call.getType()->isVoidTy())
    return std::nullopt;
  if (const Nominal *Type = P.nominal(Callee))
    return ofType(Shape::Metadata, Type, /*IsExact=*/true);
  if (Callee->isDeclaration() && hasSuffix(*Callee, suffix::Accessor))
    return foreign();
  if (Callee->hasMetadata())
    if (std::optional<Shapes> Made = ofGetter(*Callee))
      return Made;
  if (hasSuffix(*Callee, suffix::TableAccessor))
    return tableOf(protocolOfAccessor(*Callee));

  StringRef Name = Callee->getName();
  auto Is = [&](StringRef Wanted, unsigned NumArguments) {
    return Name == Wanted && Call.arg_size() == NumArguments;
  };
  auto PassedAddress = [&](unsigned Index) {
    return resolveAddress(Call.getArgOperand(Index), Call.getDataLayout());
  };
  if (Is(symbol::Retain, 1) || Is(symbol::RetainMany, 2))
    return Passed(0);
  if (hasTrait(Trait::AllocatesObject, Name) && Call.arg_size() >= 2)
    return instancesOf(Passed(0), /*OrSubclass=*/false);
  if (Is(symbol::CastClass, 2) || Is(symbol::ForceCastClass, 5))
    return instancesOf(Passed(1), /*OrSubclass=*/true);
  if (Is(symbol::CheckMetadataState, 2))
    return Passed(1);
  if (Is(symbol::GetWitnessTable, 3))
    if (const Conformance *Known = P.conformance(PassedAddress(0).start()))
      return tableOf(Known->Proto);
  if (hasTrait(Trait::FindsConformance, Name) && Call.arg_size() == 2)
    return tableOf(PassedAddress(1).start());
  if (Is(symbol::GetAssociatedConformance, 5))
    if (const Protocol *Proto = P.protocol(PassedAddress(4).Base))
      if (const auto *R =
              Proto->requirementDescribedAt(PassedAddress(4).Offset))
        return tableOf(R->Conformance);
  if (hasTrait(Trait::InstantiatesName, Name) && Call.arg_size() == 1)
    return Passed(0).map([](Shape S) -> Shapes {
      if (S.Is == Shape::Foreign || S.Is == Shape::ArrayType)
        return S;
      return ofType(Shape::Metadata, S.Is == Shape::Name ? S.Type : nullptr,
                    /*IsExact=*/true);
    });
  return std::nullopt;
}

/// A lazy accessor caches the table of the conformance that it passes to the
/// runtime, directly or through a body that several accessors share.
const GlobalValue *Origins::protocolOfAccessor(Function &Accessor) const {
  SmallPtrSet<const GlobalValue *, 2> Descriptors;
  auto Note = [&](Use &, Address At) {
    if (hasSuffix(*At.Base, suffix::ConformanceDescriptor))
      Descriptors.insert(At.Base);
  };
  forEachAddress(Accessor, [&](Use &Operand, Address At) {
    Note(Operand, At);
    if (auto *Shared = dyn_cast<Function>(At.Base);
        Shared && hasSuffix(*Shared, suffix::Merged))
      forEachAddress(*Shared, Note);
  });
  const Conformance *Known =
      Descriptors.size() == 1 ? P.conformance(*Descriptors.begin()) : nullptr;
  return Known ? Known->Proto : nullptr;
}
