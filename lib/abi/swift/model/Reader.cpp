#include "abi/swift/model/Reader.h"
#include "abi/swift/Symbols.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

Address Reader::symbol(const Twine &Name) const {
  std::string Text = Name.str();
  if (!Library.image())
    return {};
  if (Address Found = Library.image()->exported(Text))
    return Found;
  bool IsOfProtocol = any_of(
      ArrayRef<StringRef>{"Mp", "TL", "Tl", "Tn", "Tb", "Tq"},
      [&](StringRef Suffix) { return StringRef(Text).ends_with(Suffix); });
  return IsOfProtocol && Library.concurrencyImage()
             ? Library.concurrencyImage()->exported(Text)
             : Address{};
}

Address Reader::define(Address At) const {
  if (!isa_and_present<GlobalVariable>(At.Base) || !At.Base->isDeclaration() ||
      !isMangled(At.Base->getName()))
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
  if (Descriptor.In)
    return (Descriptor.In == Library.image() ? Library.image()
                                             : Library.concurrencyImage())
        ->nameAt(Descriptor.Offset);
  return Descriptor.start() ? Descriptor.Base->getName() : "";
}
