#include "abi/swift/MangledName.h"
#include "abi/swift/Program.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

std::optional<MangledName> MangledName::read(Address At) {
  constexpr uint64_t Indirect = 2;
  constexpr uint64_t Padding = 0xFF;
  MangledName Name;
  for (;; At = At + 1) {
    std::optional<uint64_t> Byte = readInteger(At, 1);
    if (!Byte)
      return std::nullopt;
    if (*Byte == 0)
      return Name;
    if (*Byte == Padding)
      continue;
    if (isPrint(static_cast<char>(*Byte))) {
      Name.Text += static_cast<char>(*Byte);
      continue;
    }
    Address Target = readRelativePointer(At + 1);
    if (*Byte == Indirect)
      Target = readPointer(Target);
    if (!Target)
      return std::nullopt;
    if (*Byte > Indirect) {
      Name.Text += OtherReference;
    } else if (Target.start()) {
      Name.Text += Reference;
      Name.Descriptors.push_back(Target.Base);
    } else {
      return std::nullopt;
    }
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

static constexpr StringLiteral ArrayStorage = "$ss23_ContiguousArrayStorageCMn";

bool MangledName::isArrayStorage() const {
  return nominal() && nominal()->getName() == ArrayStorage;
}

MangledName MangledName::onlyArgument() const {
  size_t Start = Text.find('y');
  if (Start == std::string::npos || Text.back() != 'G')
    return {};
  size_t InType = StringRef(Text).take_front(Start).count(Reference);
  return {Text.substr(Start + 1, Text.size() - Start - 2),
          {Descriptors.begin() + InType, Descriptors.end()}};
}

bool MangledName::isGenericParameter() const {
  return Text == "x" ||
         (StringRef(Text).starts_with("q") &&
          Text.find_first_not_of("qd_0123456789") == std::string::npos);
}

/// `Type` is an abbreviation or the symbol of a descriptor.
static void addLibraryRequirements(StringRef Type, Requirements &To) {
  if (is_contained<StringRef>({"Sa", "Sq", "SP", "Sp", "SR", "Sr", ArrayStorage,
                               "$ss15ContiguousArrayVMn", "$ss10ArraySliceVMn",
                               "$ss13ManagedBufferCMn"},
                              Type))
    return;
  To.Any = true;
  if (is_contained(
          {"SD", "Sh", "$ss11_SetStorageCMn", "$ss18_DictionaryStorageCMn"},
          Type))
    To.Protocols.push_back(symbol::Hashable);
  else if (Type == "$ss6ResultOMn")
    To.Protocols.push_back("$ss5ErrorMp");
  else
    To.Unknown = true;
}

// Generic arguments start with a `y` right after their type, so it is enough to
// know what precedes each `y` that something later can close. One with another
// meaning follows no known generic type, and counts as unknown.
Requirements MangledName::requirements(const Program &P) const {
  Requirements Found;
  StringRef Previous;
  const Nominal *PreviousOwn = nullptr;
  GlobalValue *const *NextDescriptor = Descriptors.begin();
  // The text after the last letter that could close a list of arguments.
  size_t TailSize = Text.size() - (Text.find_last_of("GQ") + 1);
  for (StringRef Rest = Text; !Rest.empty();) {
    bool IsAbbreviation = Rest.size() > 1 && Rest[0] == 'S' && isAlpha(Rest[1]);
    StringRef Token =
        Rest.take_front(IsAbbreviation ? 2 + (Rest[1] == 'c') : 1);
    Rest = Rest.drop_front(Token.size());
    // An associated or opaque type is found through a conformance.
    Found.Any |= Token == "Q";
    if (Token[0] == OtherReference)
      Found.Any = Found.Unknown = true;
    // `Any`, `()` and `AnyObject` start with an empty list.
    if (Token == "y" && Rest.size() > TailSize &&
        !StringRef("ptX").contains(Rest[0])) {
      if (!PreviousOwn) {
        addLibraryRequirements(Previous, Found);
      } else {
        Found.Any |= PreviousOwn->HasRequirements;
        for (const GlobalValue *Proto : PreviousOwn->ParameterProtocols)
          Found.Protocols.push_back(Proto->getName());
      }
    }
    const GlobalValue *Descriptor =
        Token[0] == Reference ? *NextDescriptor++ : nullptr;
    Previous = Descriptor ? Descriptor->getName() : Token;
    PreviousOwn = P.nominal(Descriptor);
  }
  return Found;
}

/// Blanks each identifier, up to the first number that may be something else: a
/// count of repeats, an index, or the start of words that are substituted.
static std::string withoutIdentifiers(StringRef Name) {
  std::string Text = Name.str();
  for (size_t At = 0; At < Text.size(); ++At) {
    if (!isDigit(Text[At]))
      continue;
    StringRef Before = StringRef(Text).take_front(At),
              Rest = Name.drop_front(At);
    size_t Length = 0;
    if (Text[At] == '0' || Before.ends_with("S") ||
        Before.rtrim("abcdefghijklmnopqrstuvwxyz").ends_with("A") ||
        Rest.consumeInteger(10, Length) || Length > Rest.size() ||
        !isAlpha(Rest.front()))
      break;
    size_t End = Name.size() - Rest.size() + Length;
    std::fill(&Text[At], &Text[End], ' ');
    At = End - 1;
  }
  return Text;
}

SmallVector<std::string> swift::abbreviationsIn(StringRef Name) {
  std::string Operators = withoutIdentifiers(Name);
  StringRef Text = Operators;
  SmallVector<std::string> Stems;
  for (size_t At = Text.find('S'); At != StringRef::npos;
       At = Text.find('S', At + 1)) {
    // A number repeats the abbreviation, and `c` starts one of concurrency's.
    StringRef Rest = Text.drop_front(At + 1).drop_while(isDigit);
    StringRef Letters = Rest.take_front(Rest.starts_with("c") ? 2 : 1);
    Stems.push_back(("$sS" + (Letters == "g" ? "q" : Letters)).str());
  }
  return Stems;
}

SmallVector<StringRef> swift::spelledDeclarations(StringRef Text) {
  SmallVector<StringRef> Names;
  while (!(Text = Text.drop_until(isDigit)).empty()) {
    size_t Length = 0;
    if (Text.consumeInteger(10, Length)) {
      Text = Text.drop_while(isDigit);
      continue;
    }
    StringRef After = Text.substr(Length);
    if (Length && !After.empty() &&
        (StringRef("VOCP").contains(After[0]) || After.starts_with("_p")))
      Names.push_back(Text.take_front(Length));
  }
  return Names;
}

SmallVector<std::string> MangledName::standardProtocols() const {
  SmallVector<std::string> Symbols = abbreviationsIn(Text);
  for (std::string &Stem : Symbols)
    Stem += "Mp";
  return Symbols;
}

std::optional<MangledName> swift::nameStoodForBy(GlobalValue &G) {
  if (hasSuffix(G, "MD"))
    return MangledName::read(readRelativePointer({&G}));
  if (G.getSection() == "swift5_typeref")
    return MangledName::read({&G});
  return std::nullopt;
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
