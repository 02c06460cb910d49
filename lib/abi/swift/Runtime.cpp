#include "abi/swift/Runtime.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

bool swift::isToolchainModule(StringRef Module) {
  // XCTest and Testing are left out on purpose: they search the program for
  // types and call into them, so they count as its own code.
  // clang-format off
  static constexpr StringLiteral Modules[] = {
      "_Backtracing", "_Builtin_float", "_Concurrency", "_Differentiation",
      "_FoundationCollections", "_RegexParser", "_StringProcessing",
      "_Volatile", "Cxx", "CxxStdlib", "Dispatch", "Distributed", "Foundation",
      "FoundationEssentials", "FoundationInternationalization",
      "FoundationNetworking", "FoundationXML", "Glibc", "Musl", "Observation",
      "RegexBuilder", "Runtime", "SwiftOnoneSupport", "Synchronization", "WASILibc"};
  // clang-format on
  return is_contained(Modules, Module);
}

bool swift::isInToolchainModule(StringRef Name) {
  Name.consume_front("$s");
  unsigned Length = 0;
  // The standard library and C are spelled with letters, not with a length. An
  // associated type's descriptor starts with its own name, not with a module.
  if (Name.ends_with("Tl") || Name.consumeInteger(10, Length))
    return true;
  return isToolchainModule(Name.take_front(Length));
}

bool swift::isOnlyInFoundation(StringRef Name) {
  if (Name.consume_back(".a"))
    Name.consume_front("lib");
  return is_contained({"Foundation", "FoundationInternationalization",
                       "FoundationNetworking", "FoundationXML",
                       "CoreFoundation", "_FoundationICU"},
                      Name);
}

bool swift::isNamedLikeRuntime(StringRef Symbol) {
  return Symbol.ltrim('_').starts_with("swift_") ||
         Symbol.starts_with("_ZN5swift") || Symbol.starts_with("_ZNK5swift");
}

bool swift::isListedInRuntime(StringRef Symbol) {
  return isNamedLikeRuntime(Symbol) && hasTrait(Trait::IsListed, Symbol);
}

bool swift::mayDo(Trait Effect, StringRef Symbol) {
  if (hasTrait(Effect, Symbol))
    return true;
  if (Effect == Trait::LoadsCode || Effect == Trait::WalksSections)
    return isNamedLikeRuntime(Symbol) && !isListedInRuntime(Symbol);
  if (Effect == Trait::FindsTypes)
    return mayDo(Trait::FindsSymbols, Symbol) ||
           mayDo(Trait::WalksSections, Symbol);
  return Effect == Trait::FindsSymbols && mayDo(Trait::LoadsCode, Symbol);
}

bool swift::hasHiddenEffects(StringRef Symbol) {
  using enum Trait;
  return any_of(std::array{FindsTypes, AllocatesBuffers, Mirrors, ReadsFields,
                           AsksForHashable, AsksAsFoundation},
                [&](Trait Effect) { return mayDo(Effect, Symbol); });
}

SmallVector<StringRef, 0> swift::protocolsAskedBy(StringRef Symbol) {
  SmallVector<StringRef, 0> Protocols;
  if (hasTrait(Trait::AsksForHashable, Symbol))
    Protocols.push_back(symbol::Hashable);
  if (hasTrait(Trait::AsksAsFoundation, Symbol)) {
#define FOUNDATION(Protocol) Protocols.push_back(Protocol);
#include "abi/swift/RuntimeLookups.def"
  }
  return Protocols;
}

bool swift::isNeverAskedByRuntime(StringRef Protocol) {
  static constexpr StringLiteral Quiet[] = {
#define QUIET(Protocol) Protocol,
#include "abi/swift/RuntimeLookups.def"
  };
  return is_contained(Quiet, Protocol);
}

SmallVector<StringRef, 1> swift::askedAlongWith(StringRef Protocol) {
  static constexpr std::pair<StringLiteral, StringLiteral> Implications[] = {
#define IMPLIES(Protocol, Other) {Protocol, Other},
#include "abi/swift/RuntimeLookups.def"
  };
  SmallVector<StringRef, 1> Others;
  for (auto [Each, Other] : Implications)
    if (Each == Protocol)
      Others.push_back(Other);
  return Others;
}

bool swift::replacesPrinting(StringRef Protocol) {
  return is_contained({"$ss23CustomStringConvertibleMp",
                       "$ss28CustomDebugStringConvertibleMp",
                       "$ss20TextOutputStreamableMp"},
                      Protocol);
}
