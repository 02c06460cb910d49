#include "abi/swift/MangledName.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DataLayout.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

std::optional<MangledName> MangledName::read(Address At) {
  constexpr uint64_t Direct = 1;
  constexpr uint64_t Indirect = 2;
  MangledName Name;
  for (;; At = At + 1) {
    std::optional<uint64_t> Byte = readInteger(At, 1);
    if (!Byte)
      return std::nullopt;
    if (*Byte == 0)
      return Name;
    if (isPrint(static_cast<char>(*Byte))) {
      Name.Text += static_cast<char>(*Byte);
      continue;
    }
    Address Target = readRelativePointer(At + 1);
    if (*Byte == Indirect)
      Target = readPointer(Target);
    else if (*Byte != Direct)
      return std::nullopt;
    if (!Target.start())
      return std::nullopt;
    Name.Text += Reference;
    Name.Descriptors.push_back(Target.Base);
    At = At + 4;
  }
}

GlobalValue *MangledName::nominal() const {
  StringRef Rest = Text;
  if (!Rest.consume_front(StringRef(&Reference, 1)))
    return nullptr;
  // The mangling is postfix, so a final G binds arguments to the first type.
  bool Whole = Rest.empty() || (Rest.starts_with("y") && Rest.ends_with("G"));
  return Whole ? Descriptors.front() : nullptr;
}

bool MangledName::spellsDeclarationOf(StringRef Module) const {
  std::string Spelled = utostr(Module.size()) + Module.str();
  // A tuple label can look like a module, but no identifier follows it.
  for (size_t At = Text.find(Spelled); At != std::string::npos;
       At = Text.find(Spelled, At + 1))
    if (isDigit(Text[At + Spelled.size()]))
      return true;
  return false;
}

Address swift::readIndirectable(Address At) {
  Address Target = readRelativePointer(At);
  return Target.Offset & 1 ? readPointer(Target + -1) : Target;
}
