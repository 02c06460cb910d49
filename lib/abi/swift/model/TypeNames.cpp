// A mangled name is a program for a stack machine, described in Swift's
// docs/ABI/Mangling.rst. This one knows the operators of nominal types, tuples,
// simple existentials, generic parameters and their associated types. Any other
// operator fails the whole name, so nothing is ever misread.

#include "abi/swift/model/Types.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

namespace {

struct Node {
  enum Kind : uint8_t { Type, Descriptor, Identifier, EmptyList, FirstMarker };

  Kind Is;
  const ConcreteType *Value = nullptr;
  Address Declaration;
  std::string Text;
};

class NameReader {
public:
  NameReader(TypeModel &Model, Address Name, const ConcreteType *Context)
      : Model(Model), Data(Model.data()), Decls(Model.declarations()),
        Next(Name), Context(Context) {}

  const ConcreteType *run() {
    while (peek())
      if (!readOperator() || IsTooLarge || Stack.size() > MaxNodes)
        return nullptr;
    const ConcreteType *Whole = popType();
    return Stack.empty() ? Whole : nullptr;
  }

private:
  /// Also bounds each number, and so the length of an identifier.
  static constexpr unsigned MaxNodes = 1024;
  static constexpr char Unreadable = '\x7f';

  char peek() const {
    return static_cast<char>(readInteger(Next, 1).value_or(Unreadable));
  }

  char take() {
    char Byte = peek();
    Next = Next + 1;
    return Byte;
  }

  bool takeIf(char Byte) { return peek() == Byte && take(); }

  std::optional<unsigned> takeNumber() {
    std::optional<unsigned> Number;
    while (isDigit(peek()) && !IsTooLarge) {
      Number = Number.value_or(0) * 10 + (take() - '0');
      IsTooLarge = Number > MaxNodes;
    }
    return Number;
  }

  /// `_` is zero, and `0_` is one.
  unsigned takeIndex() {
    std::optional<unsigned> Number = takeNumber();
    return takeIf('_') ? (Number ? *Number + 1 : 0) : MaxNodes;
  }

  bool isOnTop(Node::Kind Is) const {
    return !Stack.empty() && Stack.back().Is == Is;
  }

  bool popIf(Node::Kind Is) {
    if (!isOnTop(Is))
      return false;
    Stack.pop_back();
    return true;
  }

  Address popDescriptor() {
    return isOnTop(Node::Descriptor) ? Stack.pop_back_val().Declaration
                                     : Address{};
  }

  const ConcreteType *popType() {
    if (isOnTop(Node::Type))
      return Stack.pop_back_val().Value;
    return Model.nominal(Decls.type(popDescriptor()), {});
  }

  bool push(const ConcreteType *Type) {
    Stack.push_back({Node::Type, Type});
    return Type;
  }

  /// Lets a later `A` repeat what is on top of the stack.
  bool remember() {
    Substitutions.push_back(Stack.back());
    return true;
  }

  bool readOperator() {
    if (isDigit(peek()))
      return readIdentifier() && remember();
    switch (char Operator = take()) {
    case '\1':
    case '\2': {
      Address Target = Data.relative(Next);
      Next = Next + 4;
      Stack.push_back({Node::Descriptor, nullptr,
                       Operator == '\1' ? Target : Data.pointer(Target)});
      return remember();
    }
    case 'y':
    case '_':
      Stack.push_back({Operator == 'y' ? Node::EmptyList : Node::FirstMarker});
      return true;
    case 'A':
      return readSubstitutions();
    case 'S':
      return readStandardType();
    case 'B':
      return push(readBuiltin()) && !peek();
    case 'G':
      return push(popBoundGeneric()) && remember();
    case 'Q':
      return push(readAssociatedType()) && remember();
    case 't':
      return push(popTuple());
    case 'p':
      return push(popExistential());
    case 'X':
      return takeIf('l') && popIf(Node::EmptyList) &&
             push(Model.existential(nullptr, /*IsAnyObject=*/true));
    case 'x':
      return push(parameter(0, 0));
    case 'q':
      return push(readParameter());
    case 'Y':
      // A function is `async`, and then `@Sendable`, before it `throws`.
      if (!(takeIf('a') ? !takeIf('Y') || takeIf('b') : takeIf('b')))
        return false;
      takeIf('K');
      [[fallthrough]];
    case 'K':
      return takeIf('c') && push(popFunction());
    case 'c':
      return push(popFunction());
    default:
      return false;
    }
  }

  bool readIdentifier() {
    // A leading zero borrows words from earlier identifiers.
    if (peek() == '0')
      return false;
    Node Name{Node::Identifier};
    for (unsigned Left = *takeNumber(); Left; --Left)
      Name.Text += take();
    Stack.push_back(Name);
    return all_of(Name.Text, isPrint);
  }

  bool readSubstitutions() {
    while (Stack.size() <= MaxNodes) {
      std::optional<unsigned> Number = takeNumber();
      char Letter = take();
      // After the alphabet comes `_`, and then `0_`.
      size_t Index =
          Letter == '_' ? (Number ? *Number + 27 : 26) : toLower(Letter) - 'a';
      if (!(isAlpha(Letter) || Letter == '_') || Index >= Substitutions.size())
        return false;
      Stack.append(Letter == '_' ? 1 : Number.value_or(1),
                   Substitutions[Index]);
      if (!isLower(Letter))
        return true;
    }
    return false;
  }

  bool readStandardType() {
    if (takeIf('g'))
      return push(Model.nominal(Decls.type(Data.symbol("$sSqMn")),
                                {popType()})) &&
             remember();
    unsigned Count = takeNumber().value_or(1);
    // A second letter names something of the concurrency library.
    std::string Stem = takeIf('c') ? "$sSc" : "$sS";
    Stem += take();
    Address Descriptor = Data.symbol(Stem + "Mn");
    if (!Descriptor)
      Descriptor = Data.symbol(Stem + "Mp");
    Stack.append(Count, {Node::Descriptor, nullptr, Descriptor});
    return static_cast<bool>(Descriptor);
  }

  const ConcreteType *readBuiltin() {
    char Letter = take();
    std::string Name = std::string("B") + Letter;
    if (Letter == 'i' || Letter == 'f') {
      Name += utostr(takeNumber().value_or(0));
      Name += take();
    } else if (!StringRef("bopw").contains(Letter)) {
      return nullptr;
    }
    return Model.builtin(Name);
  }

  /// A nested type lists the arguments of each level, outermost first.
  const ConcreteType *popBoundGeneric() {
    SmallVector<const ConcreteType *> Arguments;
    while (!popIf(Node::EmptyList))
      if (!popIf(Node::FirstMarker)) {
        Arguments.insert(Arguments.begin(), popType());
        if (!Arguments.front())
          return nullptr;
      }
    return Model.nominal(Decls.type(popDescriptor()), Arguments);
  }

  const ConcreteType *popTuple() {
    SmallVector<const ConcreteType *> Elements;
    std::string Labels;
    for (bool IsFirst = popIf(Node::EmptyList); !IsFirst;) {
      IsFirst = popIf(Node::FirstMarker);
      Labels.insert(
          0, isOnTop(Node::Identifier) ? Stack.pop_back_val().Text + " " : " ");
      Elements.insert(Elements.begin(), popType());
      if (!Elements.front())
        return nullptr;
    }
    return Model.tuple(Elements, Labels);
  }

  const ConcreteType *popExistential() {
    if (popIf(Node::EmptyList))
      return Model.existential(nullptr, /*IsAnyObject=*/false);
    const ProtocolDecl *Proto =
        popIf(Node::FirstMarker) ? Decls.protocol(popDescriptor()) : nullptr;
    return Proto ? Model.existential(Proto, /*IsAnyObject=*/false) : nullptr;
  }

  const ConcreteType *popFunction() {
    auto PopSide = [&] { return popIf(Node::EmptyList) || popType(); };
    bool HasParameters = PopSide();
    return HasParameters && PopSide() ? Model.function() : nullptr;
  }

  const ConcreteType *parameter(unsigned Depth, unsigned Index) const {
    if (!Context || !Context->Decl ||
        Depth >= Context->Decl->FirstAtDepth.size())
      return nullptr;
    Index += Context->Decl->FirstAtDepth[Depth];
    return Index < Context->Arguments.size() ? Context->Arguments[Index]
                                             : nullptr;
  }

  const ConcreteType *readParameter() {
    if (takeIf('z'))
      return parameter(0, 0);
    if (!takeIf('d'))
      return parameter(0, takeIndex() + 1);
    unsigned Depth = takeIndex() + 1;
    return parameter(Depth, takeIndex());
  }

  /// A capital letter takes a path of names, and a small one a single name.
  const ConcreteType *readAssociatedType() {
    char Form = take();
    if (!StringRef("yYzZ").contains(Form))
      return nullptr;
    const ConcreteType *Type =
        toLower(Form) == 'z' ? parameter(0, 0) : readParameter();
    SmallVector<std::pair<const ProtocolDecl *, std::string>, 2> Path;
    for (bool IsFirst = false; !IsFirst;) {
      IsFirst = isLower(Form) || popIf(Node::FirstMarker);
      const ProtocolDecl *Proto = Decls.protocol(popDescriptor());
      if (!Proto || !isOnTop(Node::Identifier))
        return nullptr;
      Path.emplace_back(Proto, Stack.pop_back_val().Text);
    }
    for (const auto &[Proto, Name] : reverse(Path)) {
      const WitnessTable *Table = Model.conformance(Type, Proto);
      auto Member = find_if(Proto->Requirements,
                            [&](const auto &R) { return R.Name == Name; });
      if (!Table)
        return nullptr;
      Type = Model.associatedType(*Table,
                                  Member - Proto->Requirements.begin() + 1);
    }
    return Type;
  }

  TypeModel &Model;
  const Reader &Data;
  Declarations &Decls;
  Address Next;
  const ConcreteType *Context;
  bool IsTooLarge = false;
  SmallVector<Node> Stack;
  SmallVector<Node> Substitutions;
};

} // namespace

const ConcreteType *swift::readTypeName(TypeModel &Model, Address Name,
                                        const ConcreteType *Context) {
  return NameReader(Model, Name, Context).run();
}
