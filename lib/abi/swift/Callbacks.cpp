#include "abi/swift/Callbacks.h"
#include "abi/swift/Layout.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static bool startsWithAny(StringRef Symbol, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes,
                [&](StringRef Prefix) { return Symbol.starts_with(Prefix); });
}

StringRef swift::releaseFor(StringRef Retain) {
  return StringSwitch<StringRef>(Retain)
      .Case("swift_retain", "swift_release")
      .Case("swift_bridgeObjectRetain", "swift_bridgeObjectRelease")
      .Case("swift_errorRetain", "swift_errorRelease")
      .Default("");
}

bool swift::leavesCountsAlone(StringRef Symbol) {
  return !releaseFor(Symbol).empty() ||
         is_contained<StringRef>({BeginAccess, EndAccess, "swift_retain_n",
                                  "swift_bridgeObjectRetain_n", "memcmp",
                                  "bcmp", "strlen"},
                                 Symbol);
}

static bool makesMetadata(StringRef Symbol) {
  if (isMangled(Symbol))
    return Symbol.ends_with("Ma");
  return (Symbol.contains("Metadata") &&
          startsWithAny(Symbol, {"swift_get", "swift_init", "swift_allocate",
                                 "swift_check", "swift_update"})) ||
         startsWithAny(Symbol, {"swift_getAssociated", "swift_getWitnessTable",
                                "swift_getTupleTypeLayout",
                                "swift_getTypeByMangledNameInContext"});
}

bool swift::endsProgram(StringRef Symbol) {
  return startsWithAny(Symbol,
                       {"$ss17_assertionFailure", "$ss18_fatalErrorMessage",
                        "$ss53KEY_TYPE_OF_DICTIONARY_VIOLATES",
                        "$ss50ELEMENT_TYPE_OF_SET_VIOLATES"});
}

/// These move elements about, and know nothing of them but their layout.
static bool managesStorage(StringRef Symbol) {
  if (Symbol.consume_front("$ss18_DictionaryStorageC") ||
      Symbol.consume_front("$ss11_SetStorageC"))
    return startsWithAny(Symbol, {"4copy", "6resize", "8allocate"});
  return (Symbol.consume_front("$sSa") ||
          Symbol.consume_front("$ss15ContiguousArrayV") ||
          Symbol.consume_front("$ss22_ContiguousArrayBufferV")) &&
         startsWithAny(Symbol,
                       {"034_makeUniqueAndReserveCapacityIfNot",
                        "12_endMutation", "15reserveCapacity", "16_createNew",
                        "20_consumeAndCreateNew", "21_makeMutableAndUnique",
                        "22_allocateUninitialized",
                        "28_allocateBufferUninitialized",
                        "36_reserveCapacityAssumingUniqueBuffer",
                        "37_appendElementAssumeUniqueAndCapacity"});
}

CallsBack swift::callbacksOf(StringRef Symbol) {
  if (leavesCountsAlone(Symbol) || makesMetadata(Symbol) ||
      endsProgram(Symbol) || allocatesObject(Symbol) ||
      is_contained<StringRef>({"malloc", "free", "malloc_usable_size"},
                              Symbol) ||
      startsWithAny(Symbol,
                    {"swift_slowAlloc", "swift_slowDealloc", "swift_allocBox",
                     "swift_projectBox", "swift_allocError",
                     "swift_deallocObject", "swift_deallocClassInstance",
                     "swift_setDeallocating", "swift_getObjectType",
                     "swift_weak", "swift_unowned",
                     "swift_isUniquelyReferenced", "swift_dynamicCastClass",
                     "$ss6HasherV8_combine", "$ss6HasherV9_finalize",
                     "$ss6HasherV5_seed", "$ss6HasherV5_hash"}))
    return CallsBack::None;
  // A string may be the last owner of any object that holds its bytes.
  if (usesOnlyLayout(Symbol) || managesStorage(Symbol) ||
      startsWithAny(Symbol, {"swift_release", "swift_bridgeObjectRelease",
                             "swift_errorRelease", "swift_makeBoxUnique",
                             "swift_willThrow", "$ss11_StringGutsV4grow",
                             "$sSS6appendyySSF", "$sSS6appendyySJF",
                             "$ss27_stringCompareWithSmolCheck",
                             "$sSS4hash4intoys6HasherVz_tF"}))
    return CallsBack::Deinits;
  return CallsBack::Any;
}

bool swift::installsHook(StringRef Symbol) {
  return startsWithAny(Symbol, {"_swift_willThrow", "_swift_setWillThrow",
                                "_swift_retain", "_swift_release",
                                "_swift_allocObject"});
}

bool swift::loadsValueWitnesses(const Value *V) {
  const auto *Load = dyn_cast<LoadInst>(V);
  if (!Load)
    return false;
  APInt Offset(64, 0);
  Load->getPointerOperand()->stripAndAccumulateConstantOffsets(
      Load->getDataLayout(), Offset, /*AllowNonInbounds=*/true);
  return Offset.getSExtValue() == layout::metadata::ValueWitnesses;
}

bool swift::callsValueWitness(const CallBase &Call) {
  // A conditional conformance has a table of methods in the same place.
  if (Call.getAttributes().hasAttrSomewhere(Attribute::SwiftSelf))
    return false;
  const auto *Witness = dyn_cast<LoadInst>(Call.getCalledOperand());
  return Witness && Witness->hasMetadata(LLVMContext::MD_invariant_load) &&
         loadsValueWitnesses(
             Witness->getPointerOperand()->stripInBoundsConstantOffsets());
}
