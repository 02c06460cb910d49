// Where the compiler fixed a type's layout, its value witness table has the
// numbers, and the compiler may have used tricks such as spare bits. The fields
// of such a type are trusted only if they give the same numbers, and never for
// an enum. All other layouts are computed as the runtime computes them, in
// Swift's stdlib/public/runtime/Metadata.cpp and Enum.cpp.

#include "abi/swift/model/ValueLayout.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;
using namespace xlto::swift::layout::witnesses;

/// No object or function lies in the first page.
static constexpr uint32_t NumInvalidPointers = 4096;
static constexpr uint32_t MaxExtraInhabitants = 0x7FFFFFFF;

/// A whole has these if any member has.
static constexpr uint32_t InheritedFlags =
    AlignmentMask | IsNontrivial | IsNotBitwiseTakable |
    IsNotBitwiseBorrowable | IsAddressable;

static unsigned countTags(uint64_t PayloadSize, unsigned NumEmptyCases,
                          unsigned NumPayloadCases) {
  if (!NumEmptyCases)
    return NumPayloadCases;
  // Empty cases share a tag, and are numbered in the payload.
  return NumPayloadCases +
         (PayloadSize >= 4
              ? 1
              : divideCeil(NumEmptyCases, 1U << (PayloadSize * CHAR_BIT)));
}

unsigned swift::countTagBytes(uint64_t PayloadSize, unsigned NumEmptyCases,
                              unsigned NumPayloadCases) {
  unsigned Tags = countTags(PayloadSize, NumEmptyCases, NumPayloadCases);
  if (Tags <= 1)
    return 0;
  return Tags < 1U << 8 ? 1 : (Tags < 1U << 16 ? 2 : 4);
}

const ValueLayout::Member &ValueLayout::inhabitedMember() const {
  return *find_if(Members, [&](const Member &P) {
    return P.Layout->ExtraInhabitants == ExtraInhabitants;
  });
}

/// Completes a layout whose members are placed, unless it is past the limits.
ValueLayouts::Result ValueLayouts::finish(ValueLayout L) const {
  for (const ValueLayout::Member &P : L.Members) {
    L.Depth = std::max(L.Depth, P.Layout->Depth + 1);
    L.NumNodes += P.Layout->NumNodes;
  }
  if (L.Depth > ValueLayouts::MaxDepth || L.NumNodes > ValueLayouts::MaxNodes ||
      L.Size >= MaxObjectSize)
    return std::nullopt;
  if (L.Size > layout::ValueBuffer.Words * Word || L.alignment() > Word ||
      !L.isBitwiseTakable())
    L.Flags |= IsOutOfLine;
  return L;
}

static ValueLayout bits(uint32_t Bytes, uint32_t ExtraInhabitants = 0,
                        uint64_t FirstExtraInhabitant = 0) {
  return {.Is = ValueLayout::Scalar,
          .Size = Bytes,
          .Flags = Bytes - 1,
          .ExtraInhabitants = ExtraInhabitants,
          .FirstExtraInhabitant = FirstExtraInhabitant};
}

ValueLayout ValueLayouts::reference(StringRef Retain, uint64_t Words,
                                    uint64_t CountedWord) const {
  return {.Is = ValueLayout::Scalar,
          .Size = Words * Word,
          .Flags = (Word - 1) | IsNontrivial,
          .ExtraInhabitants = NumInvalidPointers,
          .Retain = Retain,
          .ReferenceOffset = CountedWord * Word};
}

ValueLayouts::Result ValueLayouts::builtinLayout(StringRef Name) const {
  return StringSwitch<std::optional<ValueLayout>>(Name)
      .Case("Bi1_", bits(1, 254, 2))
      .Case("Bi8_", bits(1))
      .Cases({"Bi16_", "Bf16_"}, bits(2))
      .Cases({"Bi32_", "Bf32_"}, bits(4))
      .Cases({"Bi64_", "Bf64_"}, finish(bits(sizeof(uint64_t))))
      .Case("Bw", bits(Word))
      .Case("yt", ValueLayout{.Is = ValueLayout::Aggregate})
      .Case("Bp", bits(Word, 1))
      .Case("Bo", reference(symbol::Retain))
      .Case("Bb", reference(symbol::BridgeObjectRetain))
      .Case("yyc", reference(symbol::Retain, 2, 1))
      .Default(std::nullopt);
}

ValueLayout ValueLayouts::existentialLayout(const ConcreteType &Type) const {
  uint64_t NumTables = Type.Proto ? 1 : 0;
  if (Type.Proto && Type.Proto->IsError)
    return reference(symbol::ErrorRetain);
  if (Type.IsAnyObject || (Type.Proto && Type.Proto->IsClassBound))
    return reference(symbol::Retain, 1 + NumTables);
  return {.Size = static_cast<uint64_t>(
              (layout::ValueBuffer.Words + 1 + NumTables) * Word),
          .Flags = (Word - 1) | IsNontrivial | IsOutOfLine,
          .ExtraInhabitants = NumInvalidPointers};
}

const ValueLayout *ValueLayouts::of(const ConcreteType *Type) {
  if (!Type || Nesting.isExhausted())
    return nullptr;
  auto [Entry, IsNew] = Values.try_emplace(Type);
  if (IsNew) {
    auto Level = Nesting.step();
    Entry->second = compute(*Type);
  }
  return Entry->second ? &*Entry->second : nullptr;
}

ValueLayouts::Result ValueLayouts::compute(const ConcreteType &Type) {
  switch (Type.Is) {
  case ConcreteType::Builtin:
    return builtinLayout(Type.Text);
  case ConcreteType::Function:
    return builtinLayout("yyc");
  case ConcreteType::Existential:
    return existentialLayout(Type);
  case ConcreteType::Tuple:
    return aggregate(Type.Arguments);
  case ConcreteType::Nominal:
    break;
  }
  if (Type.isClass())
    return reference(symbol::Retain);

  const Reader &Data = Model.data();
  const TypeDecl &Decl = *Type.Decl;
  Address Table = Decl.NumParameters
                      ? Data.indirectable(Decl.PatternWitnessesField)
                      : Data.pointer(Model.metadataOf(Type) +
                                     Model.target().bytes(
                                         layout::metadata::ValueWitnesses));
  if (Decl.NeedsInitialization ||
      readInteger(Table + Model.target().bytes(FlagsOffset), 4).value_or(0) &
          IsIncomplete) {
    // The library's types are copyable whenever their arguments are.
    if (Decl.MayBeNoncopyable && Data.isInProgram(Decl.Descriptor))
      return std::nullopt;
    return fromFields(Type);
  }

  Result Fixed = fromWitnesses(Table);
  Result Fields =
      Fixed && Decl.Is == TypeDecl::Struct ? fromFields(Type) : std::nullopt;
  if (!Fields || Fields->Size != Fixed->Size ||
      Fields->ExtraInhabitants != Fixed->ExtraInhabitants ||
      Fields->isTrivial() != Fixed->isTrivial())
    return Fixed;
  Fields->IsFixed = true;
  Fields->Flags = Fixed->Flags;
  Fields->Witnesses = Fixed->Witnesses;
  return Fields;
}

const ConcreteType *ValueLayouts::builtinWithWitnesses(Address Table) {
  StringRef Name = Model.data().nameOf(Table);
  if (!Name.consume_front("$s") || !Name.consume_back("WV") ||
      !builtinLayout(Name))
    return nullptr;
  return Model.builtin(Name);
}

ValueLayouts::Result ValueLayouts::fromWitnesses(Address Table) {
  if (const ConcreteType *Builtin = builtinWithWitnesses(Table))
    return builtinLayout(Builtin->Text);
  const Reader &Data = Model.data();
  std::optional<uint64_t> Size =
      readInteger(Table + Model.target().bytes(SizeOffset), Word);
  std::optional<uint64_t> Flags =
      readInteger(Table + Model.target().bytes(FlagsOffset), 4);
  std::optional<uint64_t> Count =
      readInteger(Table + Model.target().bytes(ExtraInhabitantsOffset), 4);
  if (!Size || !Flags || !Count || *Size >= MaxObjectSize ||
      !isPowerOf2_64((*Flags & AlignmentMask) + 1) ||
      *Flags & ~(InheritedFlags | IsOutOfLine | HasEnumWitnesses))
    return std::nullopt;
  return ValueLayout{.Size = *Size,
                     .Flags = static_cast<uint32_t>(*Flags),
                     .ExtraInhabitants = static_cast<uint32_t>(*Count),
                     .Witnesses = Data.isInProgram(Table) ? Table : Address{}};
}

/// Has a null in it unless all are known.
std::vector<const ConcreteType *>
ValueLayouts::fieldTypes(const ConcreteType &Type) {
  const TypeDecl &Decl = *Type.Decl;
  if (!Decl.Fields)
    return {nullptr};
  ArrayRef<TypeDecl::Field> Fields = *Decl.Fields;
  if (Decl.Is == TypeDecl::Enum)
    Fields = Fields.take_front(Decl.NumPayloadCases);
  std::vector<const ConcreteType *> Types;
  for (const TypeDecl::Field &Field : Fields)
    Types.push_back(Field.IsIndirect ? Model.builtin("Bo")
                                     : Model.named(Field.TypeName, &Type));
  return Types;
}

ValueLayouts::Result ValueLayouts::fromFields(const ConcreteType &Type) {
  return Type.Decl->Is == TypeDecl::Enum
             ? enumeration(fieldTypes(Type), Type.Decl->NumEmptyCases)
             : aggregate(fieldTypes(Type));
}

ValueLayouts::Result
ValueLayouts::aggregate(ArrayRef<const ConcreteType *> Types, ValueLayout L) {
  bool HasHeader = L.Size;
  L.Is = ValueLayout::Aggregate;
  for (const ConcreteType *Type : Types) {
    const ValueLayout *Member = of(Type);
    if (!Member)
      return std::nullopt;
    // Unlike a struct, a class gives an empty field no place.
    if (HasHeader && !Member->Size) {
      L.Members.push_back({Type, Member});
      continue;
    }
    L.Members.push_back({Type, Member, alignTo(L.Size, Member->alignment())});
    L.Size = L.Members.back().Offset + Member->Size;
    L.Flags |= Member->Flags & InheritedFlags;
    L.ExtraInhabitants = std::max(L.ExtraInhabitants, Member->ExtraInhabitants);
  }
  return finish(std::move(L));
}

ValueLayouts::Result
ValueLayouts::enumeration(ArrayRef<const ConcreteType *> Payloads,
                          unsigned NumEmptyCases) {
  ValueLayout L{.Flags = HasEnumWitnesses, .NumEmptyCases = NumEmptyCases};
  for (const ConcreteType *Type : Payloads) {
    const ValueLayout *Member = of(Type);
    if (!Member)
      return std::nullopt;
    L.Members.push_back({Type, Member});
    L.PayloadSize = std::max(L.PayloadSize, Member->Size);
    L.Flags |= Member->Flags & InheritedFlags;
  }
  if (Payloads.empty())
    return std::nullopt;

  unsigned TagBytes = 0;
  if (Payloads.size() == 1) {
    L.Is = ValueLayout::SinglePayload;
    uint32_t Spare = L.Members.front().Layout->ExtraInhabitants;
    if (Spare >= NumEmptyCases)
      L.ExtraInhabitants = Spare - NumEmptyCases;
    else
      TagBytes = countTagBytes(L.PayloadSize, NumEmptyCases - Spare, 1);
  } else {
    L.Is = ValueLayout::MultiPayload;
    TagBytes = countTagBytes(L.PayloadSize, NumEmptyCases, Payloads.size());
    L.ExtraInhabitants =
        TagBytes == 4
            ? MaxExtraInhabitants
            : (1U << (TagBytes * CHAR_BIT)) -
                  countTags(L.PayloadSize, NumEmptyCases, Payloads.size());
  }
  L.Size = L.PayloadSize + TagBytes;
  return finish(std::move(L));
}

const ValueLayout *ValueLayouts::ofInstance(const ConcreteType &Class) {
  auto [Entry, IsNew] = Instances.try_emplace(&Class);
  const TypeDecl &Decl = *Class.Decl;
  // Only a generic root class is modelled. An actor has hidden storage.
  if (IsNew && Decl.NumParameters && Decl.ArgumentsOffset &&
      !Decl.SuperclassName && !Decl.IsActor)
    Entry->second = aggregate(
        fieldTypes(Class),
        {.Size = static_cast<uint64_t>(layout::ObjectHeader.Words * Word),
         .Flags = Word - 1});
  return Entry->second ? &*Entry->second : nullptr;
}
