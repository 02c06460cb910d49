#include "abi/swift/Fields.h"
#include "abi/swift/Descriptors.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

/// An optional of a reference or an existential has the same layout, and an
/// optional struct starts with the struct.
static void stripOptional(MangledName &Type) {
  if (StringRef(Type.Text).ends_with("Sg"))
    Type.Text.resize(Type.Text.size() - 2);
}

FieldContent FieldLayouts::contentOf(MangledName Type) const {
  stripOptional(Type);
  if (const Nominal *Class = P.nominal(Type.nominal()); Class && Class->IsClass)
    return {.Class = Class};
  if (Type.Text == std::string{MangledName::Reference, '_', 'p'})
    return {.TableOf = P.protocol(Type.Descriptors.front())};
  return {};
}

FieldLayouts::Field FieldLayouts::describe(int64_t Offset,
                                           Address TypeName) const {
  std::optional<MangledName> Type = MangledName::read(TypeName);
  if (!Type)
    return {Offset, {}, nullptr};
  FieldContent Content = contentOf(*Type);
  if (Content.TableOf)
    Offset += Content.TableOf->ExistentialSize - P.target().WordSize;

  stripOptional(*Type);
  if (StringRef(Type->Text).starts_with("Say")) {
    Content = contentOf(Type->onlyArgument());
    Content.IsArray = true;
  }
  const Nominal *Own = P.nominal(Type->nominal());
  return {Offset, Content, Own && !Own->IsClass ? Own : nullptr};
}

/// Sorted by offset, or empty if the runtime lays the type out.
ArrayRef<FieldLayouts::Field> FieldLayouts::fieldsOf(const Nominal &Type) {
  auto [Entry, IsNew] = Known.try_emplace(&Type);
  std::vector<Field> &Fields = Entry->second;
  if (!IsNew || !Type.HasFixedLayout || !Type.Metadata || !Type.Fields ||
      Type.IsEnum)
    return Fields;

  std::optional<TypeDescriptor> D = decodeType({Type.Descriptor});
  auto Entries = D ? decodeFields({Type.Fields}, D->NumFields) : std::nullopt;
  if (!Entries)
    return Fields;
  int64_t Width = Type.IsClass ? P.target().WordSize : 4;
  Address Next = Type.Metadata + P.target().bytes({D->FieldOffsetsWord});
  for (const FieldEntry &Each : *Entries) {
    std::optional<uint64_t> Offset =
        readInteger(std::exchange(Next, Next + Width), Width);
    if (!Offset || *Offset >= MaxObjectSize) {
      Fields.clear();
      break;
    }
    // An empty field has offset zero, wherever it is declared.
    if (!Fields.empty() && static_cast<int64_t>(*Offset) < Fields.back().Offset)
      continue;
    Fields.push_back(describe(*Offset, readRelativePointer(Each.TypeField)));
  }
  return Fields;
}

FieldContent FieldLayouts::contentAt(const Nominal &Type, int64_t Offset) {
  // Bounds the walk through descriptors that claim to contain themselves.
  constexpr unsigned MaxSteps = 256;
  const Nominal *Within = &Type;
  for (unsigned Step = 0; Within && Step < MaxSteps; ++Step) {
    ArrayRef<Field> Fields = fieldsOf(*Within);
    const Field *After = partition_point(
        Fields, [&](const Field &F) { return F.Offset <= Offset; });
    if (After == Fields.begin()) {
      Within = Within->Superclass;
      continue;
    }
    const Field &Last = *std::prev(After);
    if (!Last.Struct)
      return Last.Offset == Offset ? Last.Content : FieldContent{};
    Within = Last.Struct;
    Offset -= Last.Offset;
  }
  return {};
}
