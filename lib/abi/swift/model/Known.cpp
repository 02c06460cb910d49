#include "abi/swift/model/Known.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;
using namespace xlto::swift::layout;

static Known readValueWitnesses(const ConcreteType *Type, const ValueLayout *L,
                                int64_t Offset, int64_t Bytes,
                                const Target &T) {
  if (!L || Offset < 0)
    return {};
  if (Bytes == 4 && Offset == T.bytes(witnesses::FlagsOffset))
    return Known::number(L->Flags);
  if (Bytes == 4 && Offset == T.bytes(witnesses::ExtraInhabitantsOffset))
    return Known::number(L->ExtraInhabitants);
  if (Bytes != T.WordSize || Offset % T.WordSize ||
      Offset == T.bytes(witnesses::FlagsOffset))
    return {};
  if (Offset == T.bytes(witnesses::SizeOffset))
    return Known::number(L->Size);
  if (Offset == T.bytes(witnesses::StrideOffset))
    return Known::number(L->stride());
  return {.Is = Known::ValueWitness,
          .Type = Type,
          .Value = static_cast<uint64_t>(Offset / T.WordSize)};
}

static Known readArgument(const ConcreteType &Type, int64_t Offset,
                          const Target &T) {
  if (!Type.Decl->ArgumentsOffset)
    return {};
  Offset -= *Type.Decl->ArgumentsOffset;
  if (const auto *Argument = elementAt(Type.Arguments, Offset, T.WordSize))
    return Known::of(*Argument);
  const auto *Table = elementAt(
      Type.Tables, Offset - T.WordSize * Type.Decl->NumParameters, T.WordSize);
  return Table ? Known::of(*Table) : Known{};
}

static Known readMethod(const Nominal *Class, int64_t Offset) {
  const Method *Found = Class && Class->hasOnlyKnownAncestors()
                            ? Class->methodAt(Offset)
                            : nullptr;
  if (Found && Found->HasAllSlots)
    for (; Class; Class = Class->Superclass)
      for (const MethodSlot &Slot : Found->Slots)
        if (Slot.Class == Class)
          return Known::global({Slot.Target});
  return {};
}

static Known readClass(const ConcreteType &Class, int64_t Offset, int64_t Bytes,
                       TypeModel &Model, ValueLayouts &Layouts) {
  const Target &T = Model.target();
  const ValueLayout *Own = Layouts.ofInstance(Class);
  if (Own && Offset == T.bytes(metadata::InstanceSize) && Bytes == 4)
    return Known::number(Own->Size);
  if (Own && Offset == T.bytes(metadata::InstanceAlignmentMask) && Bytes == 2)
    return Known::number(Own->alignment() - 1);
  if (Bytes != T.WordSize)
    return {};

  // A class's metadata starts with the members of its ancestors.
  for (const ConcreteType *Each = &Class; Each;
       Each = Model.superclassOf(*Each)) {
    if (Known Argument = readArgument(*Each, Offset, T))
      return Argument;
    if (const ValueLayout *L = Layouts.ofInstance(*Each))
      if (const auto *Field = elementAt(
              L->Members, Offset - Each->Decl->FieldOffsetsOffset, T.WordSize))
        return Field->Layout->Size ? Known::number(Field->Offset) : Known{};
  }
  return readMethod(Model.program().nominal(Class.Decl->Descriptor.Base),
                    Offset);
}

static Known readMetadata(const ConcreteType &Type, int64_t Offset,
                          int64_t Bytes, TypeModel &Model,
                          ValueLayouts &Layouts) {
  const Target &T = Model.target();
  if (Offset == T.bytes(metadata::ValueWitnesses) && Bytes == T.WordSize)
    return Known::of(&Type, Known::ValueWitnesses);
  if (Type.isClass())
    return readClass(Type, Offset, Bytes, Model, Layouts);
  if (Type.Decl && Bytes == T.WordSize)
    if (Known Argument = readArgument(Type, Offset, T))
      return Argument;
  if (Type.Is == ConcreteType::Tuple && Bytes == T.WordSize)
    if (const auto *Element =
            elementAt(Type.Arguments, Offset - T.bytes(metadata::TupleElements),
                      T.bytes(metadata::TupleElementSize)))
      return Known::of(*Element);

  const ValueLayout *L = Bytes == 4 ? Layouts.of(&Type) : nullptr;
  if (!L || L->Is != ValueLayout::Aggregate)
    return {};
  const ValueLayout::Member *Field =
      Type.Decl
          ? elementAt(L->Members, Offset - Type.Decl->FieldOffsetsOffset, 4)
          : elementAt(L->Members,
                      Offset - T.bytes(metadata::TupleElements) - T.WordSize,
                      T.bytes(metadata::TupleElementSize));
  // The compiler gives an empty field of a fixed layout any offset it likes.
  return Field && (Field->Layout->Size || !L->IsFixed)
             ? Known::number(Field->Offset)
             : Known{};
}

static Known readTable(const WitnessTable &Table, int64_t Offset,
                       TypeModel &Model) {
  const Target &T = Model.target();
  if (Offset % T.WordSize)
    return {};
  int64_t Slot = Offset / T.WordSize;
  if (Slot < 0)
    return Known::of(Model.condition(Table, -1 - Slot));
  if (GlobalValue *Witness = Model.witness(Table, Slot))
    return Known::global({Witness});
  return Known::of(Model.inherited(Table, Slot));
}

Known swift::readRuntimeData(const Known &Base, int64_t Offset, int64_t Bytes,
                             TypeModel &Model, ValueLayouts &Layouts) {
  const Target &T = Model.target();
  switch (Base.Is) {
  case Known::Metadata:
    return readMetadata(*Base.Type, Offset, Bytes, Model, Layouts);
  case Known::ValueWitnesses:
    return readValueWitnesses(Base.Type, Layouts.of(Base.Type), Offset, Bytes,
                              T);
  case Known::Table:
    return Bytes == T.WordSize ? readTable(*Base.Witnesses, Offset, Model)
                               : Known{};
  case Known::Object:
    return Offset == 0 && Bytes == T.WordSize ? Known::of(Base.Type) : Known{};
  default:
    return {};
  }
}
