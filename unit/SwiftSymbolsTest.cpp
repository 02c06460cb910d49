#include "abi/swift/Callbacks.h"
#include "abi/swift/Runtime.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto::swift;

TEST(SwiftSymbols, ARuntimeSymbolThatIsNotListedMayDoAnything) {
  for (StringRef Name : {"swift_retain", "swift_task_switch", "swiftly"})
    EXPECT_FALSE(hasHiddenEffects(Name)) << Name.str();
  for (StringRef Name : {"swift_notYetInvented", "_swift_setClassMetadata",
                         "_ZN5swift20initializeConformanceEv"})
    EXPECT_TRUE(mayDo(Trait::LoadsCode, Name) &&
                mayDo(Trait::WalksSections, Name))
        << Name.str();
}

TEST(SwiftSymbols, EachHasItsEffectsAndNoOthers) {
  using enum Trait;
  struct Row {
    StringRef Symbol;
    CallsBack Runs;
    std::vector<Trait> Effects;
  };
  const Row Rows[] = {
      {"swift_retain", CallsBack::None, {}},
      {"swift_release", CallsBack::Deinits, {}},
      {"swift_getGenericMetadata", CallsBack::None, {}},
      {"swift_getTypeByMangledNameInContext", CallsBack::None, {FindsTypes}},
      {"swift_getTypeByMangledNameInContext2", CallsBack::None, {}},
      {"swift_getKeyPath", CallsBack::Any, {ReadsFields, ChecksAccesses}},
      {"_swift_retain", CallsBack::Any, {InstallsHook}},
      {"swift_enumerateAllMetadataSections",
       CallsBack::Any,
       {FindsTypes, WalksSections}},
      {"dlsym", CallsBack::Any, {FindsTypes, FindsSymbols}},
      {"dlopen", CallsBack::Any, {FindsTypes, FindsSymbols, LoadsCode}},
      {"$ss6MirrorV10reflectingAByp_tcfC", CallsBack::Any, {Mirrors}},
      {"$ss6MirrorVMa", CallsBack::None, {}},
      {"$sSa15reserveCapacityyySiF", CallsBack::Deinits, {}},
      {"$sSh15reserveCapacityyySiF", CallsBack::Any, {}}};
  for (const auto &[Symbol, Runs, Effects] : Rows) {
    EXPECT_EQ(callbacksOf(Symbol), Runs) << Symbol.str();
    for (Trait Effect :
         {FindsTypes, FindsSymbols, LoadsCode, WalksSections, AllocatesBuffers,
          Mirrors, ReadsFields, AsksForHashable, AsksAsFoundation,
          ChecksAccesses, InstallsHook})
      EXPECT_EQ(mayDo(Effect, Symbol), is_contained(Effects, Effect))
          << Symbol.str() << ", trait " << int{to_underlying(Effect)};
  }
}

TEST(SwiftSymbols, OnlyHelpersThatReturnTheValueOpenABuffer) {
  auto Opens = [](StringRef Verb) {
    return hasTrait(Trait::OpensBuffer,
                    ("__swift_" + Verb + "_boxed_opaque_existential_1").str());
  };
  EXPECT_TRUE(Opens("allocate") && Opens("project") &&
              Opens("mutable_project"));
  EXPECT_FALSE(Opens("deallocate") || Opens("destroy"));
}
