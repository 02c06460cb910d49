#include "report/Scope.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto;

bool xlto::isLegacyRust(StringRef Mangled) {
  constexpr size_t HashDigits = 16;
  if (!Mangled.starts_with("_ZN"))
    return false;
  size_t At = Mangled.rfind("17h");
  StringRef Rest = At == StringRef::npos ? "" : Mangled.drop_front(At + 3);
  return Rest.substr(HashDigits).starts_with("E") &&
         all_of(Rest.take_front(HashDigits), isHexDigit);
}

/// Drops all that stands in brackets, but for the names that Swift and Rust put
/// there: `(Private in _FILEHASH)` and `<Type as Trait>`.
static std::string withoutBrackets(StringRef Text) {
  std::string Out;
  unsigned Depth = 0;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    if (!Depth && !isAlnum(C) && Text.take_front(At).ends_with("operator")) {
      StringRef Rest = Text.drop_front(At);
      StringRef Operator = Rest.starts_with("()")
                               ? Rest.take_front(2)
                               : Rest.take_front(Rest.find_first_of("( "));
      Out += Operator;
      At += Operator.size();
      if (At == Text.size())
        break;
      C = Text[At];
    }
    if (C == '<' || C == '(') {
      StringRef Rest = Text.drop_front(At + 1);
      StringRef Word = Rest.take_front(Rest.find_first_of(" <>()"));
      if (!Depth &&
          (C == '<' ? At == 0 : Rest.substr(Word.size()).starts_with(" in _")))
        Out += Word;
      ++Depth;
    } else if (Depth && (C == ')' || (C == '>' && Text[At - 1] != '-'))) {
      --Depth;
    } else if (!Depth) {
      Out += C;
    }
  }
  return Out;
}

std::string xlto::plainName(StringRef Readable) {
  std::string Text = withoutBrackets(Readable);
  StringRef Name = StringRef(Text).split(" ->").first.split(" :").first.trim();
  for (StringRef Qualifier : {" throws", " async", " const"})
    Name.consume_back(Qualifier);
  return Name.ltrim(':').str();
}

/// The length of the template's name and arguments with which `Text` starts.
static size_t lengthOfTemplate(StringRef Text) {
  unsigned Depth = 0;
  for (auto [At, C] : enumerate(Text))
    if (C == '<')
      ++Depth;
    else if (C == '>' && !--Depth)
      return At + 1;
  return Text.size();
}

std::string xlto::withoutDefaults(StringRef Readable) {
  static constexpr StringLiteral Defaults[] = {
      "allocator<", "char_traits<", "default_delete<",
      "less<",      "hash<",        "equal_to<"};
  static constexpr std::pair<StringLiteral, StringLiteral> Spellings[] = {
      {"[abi:cxx11]", ""},
      {"std::__cxx11::", "std::"},
      {"std::__1::", "std::"},
      {"std::__2::", "std::"}};
  std::string Text = Readable.str();
  if (!Readable.contains("std::") && !Readable.contains("[abi:"))
    return Text;
  for (auto [Long, Short] : Spellings)
    Text = join(split(Text, Long), Short);

  std::string Out;
  for (StringRef Rest = Text; !Rest.empty();) {
    // As an argument of a function, such a type is no default.
    if (StringRef Next = Rest;
        Next.consume_front(", std::") && any_of(Defaults, [&](StringRef Name) {
          return Next.starts_with(Name);
        })) {
      Next = Next.drop_front(lengthOfTemplate(Next));
      if (Next.starts_with(">") || Next.starts_with(", std::allocator<") ||
          Next.starts_with(", std::equal_to<")) {
        Rest = Next;
        continue;
      }
    }
    Out += Rest.front();
    Rest = Rest.drop_front();
    if (StringRef Name = Out; Name.consume_back("<char>")) {
      auto [Before, Class] = Name.rsplit("std::basic_");
      if (!Class.empty() &&
          all_of(Class, [](char C) { return isLower(C) || C == '_'; }))
        Out = (Before + "std::" + Class).str();
    }
  }
  return Out;
}

static bool isInWord(char C) { return isAlnum(C) || C == '_' || !isASCII(C); }

std::string xlto::withModule(StringRef Simplified, StringRef Readable,
                             StringRef Module) {
  if (Module.empty() || is_contained({"Swift", "__C"}, Module))
    return Simplified.str();
  std::string Prefix = (Module + ".").str();
  for (size_t At = Simplified.find_if(isInWord); At < Simplified.size();) {
    StringRef Word = Simplified.substr(At).take_while(isInWord);
    // Words such as "for" and "closure" stand before the subject.
    if (!Simplified.take_front(At).ends_with(".") &&
        (Readable.contains(Prefix + Word.str()) ||
         Readable.contains(Prefix + "(" + Word.str())))
      return (Simplified.take_front(At) + Prefix + Simplified.substr(At)).str();
    At = Simplified.find_if(isInWord, At + Word.size());
  }
  return Simplified.str();
}

/// The leading components that are written as types are.
static std::string typePath(ArrayRef<StringRef> Path, StringRef Separator) {
  return join(Path.take_while([](StringRef Word) {
    Word = Word.ltrim('_');
    return !Word.empty() && (isUpper(Word.front()) || !isASCII(Word.front()));
  }),
              Separator);
}

static Scope swiftScope(StringRef Mangled, StringRef Readable) {
  std::string Text = withoutBrackets(Readable);
  StringRef Subject = Text;
  if (Subject.contains(" in conformance "))
    Subject = Subject.split(" in conformance ").second;
  // A closure belongs to the function that it stands in.
  else if (StringRef Outer = Subject.rsplit(" in ").second; Outer.contains('.'))
    Subject = Outer;

  for (StringRef Word : split(Subject, ' ')) {
    if (!Word.contains('.') || Word.starts_with("\""))
      continue;
    // An array or a dictionary is the standard library's.
    if (Word.starts_with("[") || Word.ends_with("]"))
      return {"Swift", ""};
    bool IsExtension = Word.consume_front(":");
    SmallVector<StringRef> Path(split(Word, '.'));
    StringRef Module =
        IsExtension ? Readable.split("(extension in ").second.split(')').first
                    : Path.front();
    // `A.Element` and `Any.Type` name no module.
    if (!all_of(Module, isInWord) ||
        ((Module == "Any" || Module.rtrim("0123456789").size() == 1) &&
         !Mangled.contains(utostr(Module.size()) + Module.str())))
      continue;
    return {Module.str(), typePath(ArrayRef(Path).drop_front(), ".")};
  }
  return {};
}

static Scope rustScope(StringRef Readable, unsigned Casts = 0) {
  std::string Text = withoutBrackets(Readable);
  SmallVector<StringRef> Path(split(StringRef(Text).ltrim("&*[("), "::"));
  // A trait's method for a parameter or a primitive type is the trait's.
  constexpr unsigned MaxCasts = 16;
  if (Readable.starts_with("<") && Path.size() < 3 &&
      Readable.contains(" as ") && Casts < MaxCasts)
    return rustScope(("<" + Readable.split(" as ").second).str(), Casts + 1);
  while (Path.size() > 2 && Path.back().starts_with("{"))
    Path.pop_back();
  erase_if(Path, std::mem_fn(&StringRef::empty));
  if (Path.size() < 2)
    return {};
  return {Path.front().str(),
          join(ArrayRef(Path).drop_front().drop_back(), "::")};
}

static Scope cxxScope(StringRef Mangled, StringRef Readable) {
  std::string Text = plainName(Readable);
  StringRef Name = StringRef(Text).split("::operator").first;
  bool IsOperator = Name.size() != Text.size();
  Name = Name.substr(Name.rfind(' ') + 1).ltrim(':');
  // Virtual tables and type information are named for the class itself.
  bool IsOfClass = Mangled.starts_with("_ZT") && Mangled.size() > 3 &&
                   StringRef("VISTC").contains(Mangled[3]);
  if (IsOperator || IsOfClass)
    return {"", Name.str()};
  return {"", Name.contains("::") ? Name.rsplit("::").first.str() : ""};
}

Scope xlto::scopeOf(StringRef Mangled, StringRef Readable) {
  if (Mangled == Readable)
    return {};
  if (swift::isMangled(Mangled))
    return swiftScope(Mangled, Readable);
  if (Mangled.starts_with("_R") || isLegacyRust(Mangled))
    return rustScope(Readable);
  return Mangled.starts_with("_Z") ? cxxScope(Mangled, Readable) : Scope{};
}

std::string xlto::moduleOfFile(StringRef Name) {
  // Rust's files are named for their crate.
  if (Name.ends_with(".rcgu.o") ||
      (Name.ends_with(".rlib") && Name.consume_front("lib")))
    return Name.take_front(Name.find_first_of("-.")).str();
  // Clang's temporary objects end in six random digits.
  constexpr size_t RandomDigits = 6;
  auto [Stem, Digits] = Name.rsplit('-');
  if (Digits.consume_back(".o") && Digits.size() == RandomDigits &&
      all_of(Digits, isHexDigit))
    return (Stem + ".o").str();
  return Name.str();
}
