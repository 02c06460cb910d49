#include "report/Names.h"
#include "abi/swift/Symbols.h"
#include "report/Scope.h"
#include "support/System.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

namespace {

/// A C++ name can repeat its own pieces, and so double with each few letters.
class BoundedOutput : public itanium_demangle::OutputBuffer {
public:
  ~BoundedOutput() override { std::free(getBuffer()); }

  void printLeft(const itanium_demangle::Node &N) override {
    ++Steps;
    if (!isFull())
      OutputBuffer::printLeft(N);
  }
  void printRight(const itanium_demangle::Node &N) override {
    ++Steps;
    if (!isFull())
      OutputBuffer::printRight(N);
  }
  bool isFull() const {
    return std::max(Steps, getCurrentPosition()) > MaxReadableLength;
  }

private:
  size_t Steps = 0;
};

} // namespace

/// A name that is past the limits stays as it is.
static std::string demangleWithinLimits(StringRef Name) {
  std::string Mangled = Name.str();
  if (Name.size() > MaxMangledLength)
    return Mangled;
  if (!Name.starts_with("_") || !Name.ltrim('_').starts_with("Z"))
    return demangle(Name);
  ItaniumPartialDemangler Parser;
  if (Parser.partialDemangle(Mangled.c_str()))
    return Mangled;
  BoundedOutput Out;
  const char *Readable = Parser.finishDemangle(&Out);
  return Out.isFull() ? Mangled : Readable;
}

/// LLVM reads these as C++, which leaves the hash and Rust's own escapes.
static std::string demangleLegacyRust(StringRef Name) {
  static constexpr std::pair<StringLiteral, StringLiteral> Escapes[] = {
      {"$LT$", "<"}, {"$GT$", ">"}, {"$LP$", "("}, {"$RP$", ")"}, {"$RF$", "&"},
      {"$BP$", "*"}, {"$SP$", "@"}, {"$C$", ","},  {"..", "::"}};
  std::string Path = demangleWithinLimits(Name);
  std::string Out;
  StringRef Rest = StringRef(Path).rsplit("::h").first;
  while (!Rest.empty()) {
    // A component cannot start with an escape, so it got an underscore.
    if (Rest.starts_with("_$") && (Out.empty() || Out.back() == ':'))
      Rest = Rest.drop_front();
    const auto *Escape = find_if(Escapes, [&](const auto &Each) {
      return Rest.consume_front(Each.first);
    });
    if (Escape != std::end(Escapes)) {
      Out += Escape->second;
      continue;
    }
    UTF32 Code = 0;
    std::string Character;
    if (StringRef Number = Rest;
        Number.consume_front("$u") && !Number.consumeInteger(16, Code) &&
        Number.consume_front("$") &&
        convertUTF32ToUTF8String(ArrayRef(Code), Character)) {
      Out += Character;
      Rest = Number;
      continue;
    }
    Out += Rest.front();
    Rest = Rest.drop_front();
  }
  return Out;
}

void ReadableNames::useToolchainOf(StringRef SwiftCorePath) {
  SmallString<128> Bin(sys::path::parent_path(SwiftCorePath));
  sys::path::append(Bin, "../../../bin");
  ToolchainBin = Bin.str();
}

void ReadableNames::add(ArrayRef<StringRef> Names) {
  std::vector<StringRef> Swift;
  for (StringRef Name : Names) {
    if (Readable.contains(Name))
      continue;
    Readable[Name] = isLegacyRust(Name) ? demangleLegacyRust(Name)
                                        : demangleWithinLimits(Name);
    if (swift::isMangled(Name) && !Name.contains('\n'))
      Swift.push_back(Name);
  }
  for (auto [Name, Line] : zip(Swift, demangleSwift(Swift, {"--compact"})))
    Readable[Name] = Line;
}

std::vector<std::string>
ReadableNames::demangleSwift(ArrayRef<StringRef> Names,
                             ArrayRef<StringRef> Options) const {
  if (Names.empty())
    return {};
  std::string Beside = ToolchainBin + "/swift-demangle";
  std::optional<std::string> Output = expectedToOptional(
      outputOf(sys::fs::can_execute(Beside) ? Beside : "swift-demangle",
               Options, join(Names, "\n") + "\n"));
  std::vector<std::string> Lines;
  if (Output)
    for (StringRef Line : split(*Output, '\n'))
      Lines.emplace_back(Line);
  return Lines;
}

std::vector<std::string>
ReadableNames::simplify(ArrayRef<StringRef> SwiftNames) const {
  return demangleSwift(SwiftNames, {"--compact", "--simplified"});
}

StringRef ReadableNames::of(StringRef Name) const {
  auto Known = Readable.find(Name);
  return Known == Readable.end() ? Name : StringRef(Known->second);
}

Expected<NamePattern> NamePattern::create(StringRef Text) {
  NamePattern Pattern;
  Pattern.Text = std::make_shared<std::string>(Text);
  if (Error Failure = GlobPattern::create(*Pattern.Text).moveInto(Pattern.Glob))
    return createStringError("'" + Text + "': " + toString(std::move(Failure)));
  return Pattern;
}

bool NamePattern::matches(StringRef Name, StringRef Readable) const {
  auto Matches = [&](StringRef Form) {
    return Form == *Text || Glob.match(Form);
  };
  StringRef Head = Readable.take_front(Readable.find_first_of("(<"));
  return Matches(Name) || Matches(Readable) ||
         Matches(Head.split(" :").first) ||
         (Readable.contains("std::") && Matches(withoutDefaults(Readable))) ||
         (Head != Readable && Matches(plainName(Readable))) ||
         (isLegacyRust(Name) && Matches(demangleWithinLimits(Name)));
}

std::string xlto::printable(StringRef Text) {
  std::string Out;
  for (char C : Text) {
    if (C == '\n')
      Out += "\\n";
    else if (isASCII(C) && !isPrint(C))
      Out += "\\x" + utohexstr(C, /*LowerCase=*/true, /*Width=*/2);
    else
      Out += C;
  }
  return json::isUTF8(Out) ? Out : json::fixUTF8(Out);
}
