#include "abi/swift/Callbacks.h"
#include "abi/swift/Layout.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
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
         is_contained<StringRef>(
             {BeginAccess, EndAccess, "swift_retain_n",
              "swift_bridgeObjectRetain_n", "memcmp", "bcmp", "strlen"},
             Symbol);
}

static bool makesMetadata(StringRef Symbol) {
  return (isMangled(Symbol) && Symbol.ends_with("Ma")) ||
         startsWithAny(Symbol, {"swift_getAssociated", "swift_getWitnessTable",
                                "swift_getGenericMetadata",
                                "swift_getSingletonMetadata",
                                "swift_getTupleTypeMetadata",
                                "swift_getTypeByMangledNameInContext",
                                "swift_checkMetadataState"});
}

CallsBack swift::callbacksOf(StringRef Symbol) {
  if (leavesCountsAlone(Symbol) || makesMetadata(Symbol) ||
      allocatesObject(Symbol) ||
      is_contained<StringRef>({"malloc", "free", "malloc_usable_size",
                               "swift_slowAlloc", "swift_slowDealloc",
                               "swift_allocBox", "swift_projectBox",
                               "swift_allocError", "swift_deallocObject",
                               "swift_deallocClassInstance",
                               "swift_setDeallocating", "swift_getObjectType",
                               "swift_weakLoadStrong", "swift_weakAssign",
                               "swift_weakInit", "swift_weakDestroy"},
                              Symbol) ||
      startsWithAny(Symbol,
                    {"swift_isUniquelyReferenced", "swift_dynamicCastClass",
                     "swift_unowned", "$ss17_assertionFailure",
                     "$ss18_fatalErrorMessage", "$ss6HasherV8_combine",
                     "$ss6HasherV9_finalize", "$ss6HasherV5_seed",
                     "$ss10_HashTableV"}))
    return CallsBack::None;
  // A string may be the last owner of any object that holds its bytes.
  if (usesOnlyLayout(Symbol) ||
      startsWithAny(Symbol,
                    {"swift_release", "swift_bridgeObjectRelease",
                     "swift_errorRelease", "swift_makeBoxUnique",
                     "$ss11_StringGutsV4grow", "$sSS6appendyySSF",
                     "$ss27_stringCompareWithSmolCheck",
                     "$sSS4hash4intoys6HasherVz_tF"}))
    return CallsBack::Deinits;
  return CallsBack::Any;
}

bool swift::loadsValueWitnesses(const Value *V) {
  const auto *Load = dyn_cast<LoadInst>(V);
  if (!Load)
    return false;
  APInt Offset(64, 0);
  const Value *Base =
      Load->getPointerOperand()->stripAndAccumulateConstantOffsets(
          Load->getDataLayout(), Offset, /*AllowNonInbounds=*/true);
  return !isa<Constant>(Base) &&
         Offset.getSExtValue() == layout::metadata::ValueWitnesses;
}

bool swift::callsValueWitness(const CallBase &Call) {
  const auto *Witness = dyn_cast<LoadInst>(Call.getCalledOperand());
  return Witness && Witness->hasMetadata(LLVMContext::MD_invariant_load) &&
         loadsValueWitnesses(
             Witness->getPointerOperand()->stripInBoundsConstantOffsets());
}
