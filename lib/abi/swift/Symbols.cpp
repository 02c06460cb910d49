#include "abi/swift/Symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/GlobalObject.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

bool swift::hasSuffix(const GlobalValue &G, StringRef Suffix) {
  StringRef Name = G.getName();
  if (!isMangled(Name))
    return false;
  // Merging modules numbers the private symbols that clash.
  auto [Stem, Number] = Name.rsplit('.');
  return (all_of(Number, isDigit) ? Stem : Name).ends_with(Suffix);
}

Section swift::classifySection(StringRef Name) {
  return StringSwitch<Section>(Name)
      .Cases({"", ".rodata", ".data.rel.ro"}, Section::Ordinary)
      .Cases({"swift5_type_metadata", "swift5_type_metadata_2"},
             Section::TypeRecords)
      .Case("swift5_protocols", Section::ProtocolRecords)
      .Case("swift5_protocol_conformances", Section::ConformanceRecords)
      .Cases({"swift5_typeref", "swift5_reflstr", "swift5_fieldmd",
              "swift5_assocty", "swift5_capture", "swift5_builtin",
              "swift5_mpenum"},
             Section::Reflection)
      .Default(Section::Other);
}

Section swift::sectionOf(const GlobalValue &G) {
  const GlobalObject *Object = G.getAliaseeObject();
  return Object ? classifySection(Object->getSection()) : Section::Other;
}

bool swift::isPinnedByCompiler(const GlobalValue &G) {
  Section Where = sectionOf(G);
  if (Where != Section::Ordinary)
    return Where != Section::Other;
  return isMangled(G.getName()) && !G.hasLocalLinkage() &&
         !G.hasHiddenVisibility();
}

bool swift::isPlaceholder(const GlobalValue &G) {
  StringRef Name = G.getName();
  return Name.starts_with(TrapName) || Name.starts_with("swift_deleted") ||
         Name.starts_with("_swift_dead_");
}

static bool isToolchainModule(StringRef Module) {
  // XCTest and Testing are left out on purpose: they search the program for
  // types and call into them, so they count as its own code.
  static constexpr StringLiteral Modules[] = {"_Builtin_float",
                                              "_Concurrency",
                                              "_Differentiation",
                                              "_FoundationCollections",
                                              "_RegexParser",
                                              "_StringProcessing",
                                              "_Volatile",
                                              "Cxx",
                                              "CxxStdlib",
                                              "Dispatch",
                                              "Distributed",
                                              "Foundation",
                                              "FoundationEssentials",
                                              "FoundationInternationalization",
                                              "FoundationNetworking",
                                              "FoundationXML",
                                              "Glibc",
                                              "Observation",
                                              "RegexBuilder",
                                              "Runtime",
                                              "SwiftOnoneSupport",
                                              "Synchronization"};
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

bool swift::isRuntimeFile(StringRef FileName) {
  if (FileName == "swiftrt.o")
    return true;
  StringRef Stem = FileName.split('.').first;
  if (!Stem.consume_front("lib"))
    return false;
  static constexpr StringLiteral Support[] = {
      "swiftCore",         "dispatch",
      "BlocksRuntime",     "CoreFoundation",
      "_FoundationICU",    "_CFXMLInterface",
      "_FoundationCShims", "_CFURLSessionInterface"};
  if (is_contained(Support, Stem))
    return true;
  return (Stem.consume_front("swift") || Stem.contains("Foundation")) &&
         isToolchainModule(Stem);
}

Powers swift::powersOf(StringRef Symbol) {
  if (Symbol == "dlopen" || Symbol == "dlmopen")
    return {.FindsTypes = true, .FindsSymbols = true, .LoadsCode = true};
  if (Symbol == "dlsym" || Symbol == "dlvsym")
    return {.FindsTypes = true, .FindsSymbols = true};
  // Foundation's classes are called through their vtables, so any mention of
  // such a class has to count.
  if (Symbol.starts_with("$s10Foundation6BundleC"))
    return {.FindsTypes = true, .FindsSymbols = true, .LoadsCode = true};
  // The compiler passes its own names to the variants that end in 2.
  if (Symbol.starts_with("swift_getTypeByMangledName"))
    return {.FindsTypes = !Symbol.ends_with("2")};

  static constexpr StringLiteral Lookups[] = {
      "$ss11_typeByName",
      "$s10Foundation17NSClassFromString",
      "$s10Foundation17NSKeyedUnarchiverC",
      "$s11Distributed",
      "swift_stdlib_getTypeByMangledNameUntrusted",
      "swift_enumerateAllMetadataSections",
      "swift_findAccessibleFunction",
      "__start_swift5_"};
  return {.FindsTypes = any_of(Lookups, [&](StringRef Prefix) {
            return Symbol.starts_with(Prefix);
          })};
}
