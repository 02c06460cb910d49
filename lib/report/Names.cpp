#include "report/Names.h"
#include "abi/swift/Symbols.h"
#include "support/Subprocess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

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
    Readable[Name] = demangle(Name);
    if (swift::isMangled(Name) && !Name.contains('\n'))
      Swift.push_back(Name);
  }
  if (Swift.empty())
    return;
  std::string Beside = ToolchainBin + "/swift-demangle";
  std::optional<std::string> Output = expectedToOptional(
      outputOf(sys::fs::can_execute(Beside) ? Beside : "swift-demangle",
               {"--compact"}, join(Swift, "\n") + "\n"));
  if (!Output)
    return;
  SmallVector<StringRef> Lines;
  StringRef(*Output).split(Lines, '\n');
  for (auto [Name, Line] : zip(Swift, Lines))
    Readable[Name] = Line;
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

bool NamePattern::matches(StringRef Name, const ReadableNames &Names) const {
  StringRef Full = Names.of(Name);
  StringRef Short = Full.take_front(Full.find_first_of("(<")).split(" :").first;
  return any_of(ArrayRef{Name, Full, Short}, [&](StringRef Form) {
    return Form == *Text || Glob.match(Form);
  });
}
