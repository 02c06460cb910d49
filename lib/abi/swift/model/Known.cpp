#include "abi/swift/model/Known.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;
using namespace xlto::swift::layout;

/// The element that starts `Offset` bytes into an array.
template <typename Range>
static auto elementAt(const Range &Elements, int64_t Offset, int64_t Stride) {
  bool Fits = Offset >= 0 && Offset % Stride == 0 &&
              Offset / Stride < static_cast<int64_t>(Elements.size());
  return Fits ? &Elements[Offset / Stride] : nullptr;
}

static Known readValueWitnesses(const ConcreteType *Type, const ValueLayout *L,
                                int64_t Offset, uint64_t Bytes) {
  if (!L || Offset < 0)
    return {};
  if (Bytes == 4 && Offset == witnesses::FlagsOffset)
    return Known::number(L->Flags);
  if (Bytes == 4 && Offset == witnesses::ExtraInhabitantsOffset)
    return Known::number(L->ExtraInhabitants);
  if (Bytes != WordSize || Offset % WordSize ||
      Offset == witnesses::FlagsOffset)
    return {};
  if (Offset == witnesses::SizeOffset)
    return Known::number(L->Size);
  if (Offset == witnesses::StrideOffset)
    return Known::number(L->stride());
  return {.Is = Known::ValueWitness,
          .Type = Type,
          .Value = static_cast<uint64_t>(Offset / WordSize)};
}

static Known readArgument(const ConcreteType &Type, int64_t Offset) {
  if (!Type.Decl->ArgumentsOffset)
    return {};
  Offset -= *Type.Decl->ArgumentsOffset;
  if (const auto *Argument = elementAt(Type.Arguments, Offset, WordSize))
    return Known::of(*Argument);
  const auto *Table = elementAt(
      Type.Tables, Offset - WordSize * Type.Decl->NumParameters, WordSize);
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

static Known readClass(const ConcreteType &Class, int64_t Offset,
                       uint64_t Bytes, TypeModel &Model,
                       ValueLayouts &Layouts) {
  const ValueLayout *Own = Layouts.ofInstance(Class);
  if (Own && Offset == metadata::InstanceSize && Bytes == 4)
    return Known::number(Own->Size);
  if (Own && Offset == metadata::InstanceAlignmentMask && Bytes == 2)
    return Known::number(Own->alignment() - 1);
  if (Bytes != WordSize)
    return {};

  // A class's metadata starts with the members of its ancestors.
  for (const ConcreteType *Each = &Class; Each;
       Each = Model.superclassOf(*Each)) {
    if (Known Argument = readArgument(*Each, Offset))
      return Argument;
    if (const ValueLayout *L = Layouts.ofInstance(*Each))
      if (const auto *Field = elementAt(
              L->Parts, Offset - Each->Decl->FieldOffsetsOffset, WordSize))
        return Field->Layout->Size ? Known::number(Field->Offset) : Known{};
  }
  return readMethod(Model.program().nominal(Class.Decl->Descriptor.Base),
                    Offset);
}

static Known readMetadata(const ConcreteType &Type, int64_t Offset,
                          uint64_t Bytes, TypeModel &Model,
                          ValueLayouts &Layouts) {
  if (Offset == metadata::ValueWitnesses && Bytes == WordSize)
    return Known::of(&Type, Known::ValueWitnesses);
  if (Type.isClass())
    return readClass(Type, Offset, Bytes, Model, Layouts);
  if (Type.Decl && Bytes == WordSize)
    return readArgument(Type, Offset);
  if (Type.Is == ConcreteType::Tuple && Bytes == WordSize)
    if (const auto *Element =
            elementAt(Type.Arguments, Offset - metadata::TupleElements,
                      metadata::TupleElementSize))
      return Known::of(*Element);

  const ValueLayout *L = Bytes == 4 ? Layouts.of(&Type) : nullptr;
  if (!L || L->Is != ValueLayout::Aggregate)
    return {};
  const ValueLayout::Part *Field =
      Type.Decl ? elementAt(L->Parts, Offset - Type.Decl->FieldOffsetsOffset, 4)
                : elementAt(L->Parts,
                            Offset - metadata::TupleElements -
                                metadata::TupleElementOffset,
                            metadata::TupleElementSize);
  // The compiler gives an empty field of a fixed layout any offset it likes.
  return Field && (Field->Layout->Size || !L->IsFixed)
             ? Known::number(Field->Offset)
             : Known{};
}

static Known readTable(const WitnessTable &Table, int64_t Offset,
                       TypeModel &Model) {
  if (Offset % WordSize)
    return {};
  int64_t Slot = Offset / WordSize;
  if (Slot < 0)
    return Known::of(Model.condition(Table, -1 - Slot));
  if (GlobalValue *Witness = Model.witness(Table, Slot))
    return Known::global({Witness});
  return Known::of(Model.inherited(Table, Slot));
}

Known swift::readRuntimeData(const Known &Base, int64_t Offset, uint64_t Bytes,
                             TypeModel &Model, ValueLayouts &Layouts) {
  switch (Base.Is) {
  case Known::Metadata:
    return readMetadata(*Base.Type, Offset, Bytes, Model, Layouts);
  case Known::ValueWitnesses:
    return readValueWitnesses(Base.Type, Layouts.of(Base.Type), Offset, Bytes);
  case Known::Table:
    return Bytes == WordSize ? readTable(*Base.Witnesses, Offset, Model)
                             : Known{};
  case Known::Object:
    return Offset == 0 && Bytes == WordSize ? Known::of(Base.Type) : Known{};
  default:
    return {};
  }
}
