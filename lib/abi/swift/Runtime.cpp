#include "abi/swift/Runtime.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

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

bool swift::isNamedLikeRuntime(StringRef Symbol) {
  return Symbol.ltrim('_').starts_with("swift_") ||
         Symbol.starts_with("_ZN5swift") || Symbol.starts_with("_ZNK5swift");
}

bool swift::isListedInRuntime(StringRef Symbol) {
  static const StringSet<> Listed{
#include "abi/swift/RuntimeSymbols.def"
  };
  return Listed.contains(Symbol);
}

static bool startsWithAny(StringRef Symbol, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes,
                [&](StringRef Prefix) { return Symbol.starts_with(Prefix); });
}

static bool findsTypes(StringRef Symbol) {
  return startsWithAny(
             Symbol, {"$ss11_typeByName", "$s10Foundation17NSClassFromString",
                      "$s10Foundation17NSKeyedUnarchiverC", "$s11Distributed",
                      "swift_stdlib_getTypeByMangledNameUntrusted",
                      "swift_distributed_", "swift_findAccessibleFunction"}) ||
         // The compiler passes its own names to the variants that end in 2.
         (Symbol.starts_with("swift_getTypeByMangledName") &&
          !Symbol.ends_with("2"));
}

static bool mirrors(StringRef Symbol) {
  // A `customMirror` builds a Mirror from children that it lists itself.
  if (Symbol.starts_with("$ss6MirrorV"))
    return !startsWithAny(
        Symbol.drop_front(strlen("$ss6MirrorV")),
        {"_", "M", "N", "12DisplayStyleO", "22AncestorRepresentationO"});
  return startsWithAny(Symbol, {"$ss4dump", "$ss16_DebuggerSupport",
                                "$ss21_stringForPrintObject"}) ||
         Symbol.contains("_Differentiation");
}

Powers swift::powersOf(StringRef Symbol) {
  Powers Can;
  bool IsUnlisted = isNamedLikeRuntime(Symbol) && !isListedInRuntime(Symbol);
  Can.WalksSections = IsUnlisted ||
                      Symbol == "swift_enumerateAllMetadataSections" ||
                      Symbol.starts_with("__start_swift5_") ||
                      Symbol.starts_with("__stop_swift5_");
  // Foundation's classes are called through their vtables, so any mention of
  // such a class has to count.
  Can.LoadsCode = IsUnlisted || Symbol == "dlopen" || Symbol == "dlmopen" ||
                  Symbol.starts_with("$s10Foundation6BundleC");
  Can.FindsSymbols = Can.LoadsCode || Symbol == "dlsym" || Symbol == "dlvsym";
  Can.FindsTypes = Can.FindsSymbols || Can.WalksSections || findsTypes(Symbol);
  Can.AllocatesBuffers = Symbol.contains("ManagedBufferPointer");
  Can.ReadsFields = startsWithAny(
      Symbol, {"swift_reflectionMirror_", "swift_EnumCaseName",
               "swift_getKeyPath", "swift_getTypeContextDescriptor",
               "$ss13_forEachField", "$ss24_forEachFieldWithKeyPath"});
  if (Symbol.contains("AnyHashable"))
    Can.AsksFor.push_back(Hashable);
  if (Symbol.contains("Foundation")) {
#define FOUNDATION(Protocol) Can.AsksFor.push_back(Protocol);
#include "abi/swift/RuntimeLookups.def"
  }
  // Foundation mirrors the values that it boxes as objects.
  Can.Mirrors = mirrors(Symbol) || Symbol.contains("10Foundation");
  return Can;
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

bool swift::allocatesObject(StringRef Function) {
  return is_contained({"swift_allocObject", "swift_initStackObject",
                       "swift_initStaticObject", "swift_bufferAllocate"},
                      Function);
}

bool swift::instantiatesName(StringRef Function) {
  return Function == "__swift_instantiateConcreteTypeFromMangledName" ||
         Function == "__swift_instantiateConcreteTypeFromMangledNameAbstract";
}

bool swift::returnsItsType(StringRef Function) {
  return instantiatesName(Function) || Function == "swift_checkMetadataState" ||
         Function == "swift_getSingletonMetadata";
}

bool swift::usesOnlyLayout(StringRef Function) {
  return startsWithAny(
      Function,
      {"swift_arrayDestroy", "swift_arrayInitWith", "swift_arrayAssignWith",
       "swift_getEnumCaseMultiPayload", "swift_storeEnumTagMultiPayload",
       "swift_getEnumTagSinglePayloadGeneric",
       "swift_storeEnumTagSinglePayloadGeneric", "swift_dynamicCastClass",
       "swift_deallocPartialClassInstance"});
}
