#include "abi/swift/model/Reader.h"
#include "abi/swift/Symbols.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

Reader::Reader(Module &M, StandardLibrary &Library)
    : M(M), Library(Library),
      ImageStart(std::make_unique<GlobalVariable>(
          Type::getInt8Ty(M.getContext()), /*isConstant=*/true,
          GlobalValue::ExternalLinkage)) {}

Address Reader::symbol(const Twine &Name) const {
  const CoreImage *Image = Library.image();
  std::optional<uint64_t> At =
      Image ? Image->exported(Name.str()) : std::nullopt;
  return At ? Address{ImageStart.get(), static_cast<int64_t>(*At)} : Address{};
}

Address Reader::define(Address At) const {
  if (!isa_and_present<GlobalVariable>(At.Base) || isInImage(At) ||
      !At.Base->isDeclaration() || !isMangled(At.Base->getName()))
    return At;
  Address Exported = symbol(At.Base->getName());
  if (!Exported)
    return At;
  if (!hasSuffix(*At.Base, "Mc") && !hasSuffix(*At.Base, "WP"))
    return Exported + At.Offset;
  // The image has these too, but no names for their witnesses.
  Module *Bodies = Library.bodies();
  GlobalValue *Table = definedVariable(
      Bodies ? Bodies->getNamedValue(At.Base->getName()) : nullptr);
  return Table ? Address{Table, At.Offset} : At;
}

StringRef Reader::nameOf(Address Descriptor) const {
  if (isInImage(Descriptor))
    return Library.image()->descriptorName(Descriptor.Offset);
  return Descriptor.start() ? Descriptor.Base->getName() : "";
}

bool Reader::hasRoom(Address First, uint64_t Count, uint64_t Stride) const {
  uint64_t Room = 0;
  if (isInImage(First)) {
    Room = Library.image()->bytesAt(First.Offset).size();
  } else if (GlobalVariable *G = definedVariable(First.Base)) {
    uint64_t Size = G->getDataLayout().getTypeAllocSize(G->getValueType());
    Room = Size - std::min<uint64_t>(First.Offset, Size);
  }
  return Count <= Room / Stride;
}

std::optional<uint64_t> Reader::integer(Address At, unsigned Bytes) const {
  if (!isInImage(At))
    return readInteger(At, Bytes);
  StringRef Data = Library.image()->bytesAt(At.Offset);
  if (Data.size() < Bytes)
    return std::nullopt;
  uint64_t Number = 0;
  for (uint8_t Byte : reverse(Data.take_front(Bytes)))
    Number = Number << 8 | Byte;
  return Number;
}

std::optional<StringRef> Reader::string(Address At) const {
  if (!isInImage(At))
    return readString(At);
  return Library.image()->bytesAt(At.Offset).split('\0').first;
}

Address Reader::pointer(Address At) const {
  if (!isInImage(At))
    return define(readPointer(At));
  std::optional<uint64_t> Target = Library.image()->pointerAt(At.Offset);
  return Target ? Address{At.Base, static_cast<int64_t>(*Target)} : Address{};
}

Address Reader::relative(Address At) const {
  if (!isInImage(At))
    return define(readRelativePointer(At));
  auto Distance = static_cast<int32_t>(integer(At, 4).value_or(0));
  return Distance ? At + Distance : Address{};
}

Address Reader::indirectable(Address At) const {
  Address Target = relative(At);
  return Target.Offset & 1 ? pointer(Target + -1) : Target;
}
