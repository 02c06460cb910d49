#include "abi/swift/Callbacks.h"
#include "abi/swift/Layout.h"
#include "image/Image.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

StringRef swift::releaseFor(StringRef Retain) {
  return StringSwitch<StringRef>(Retain)
      .Case("swift_retain", "swift_release")
      .Case("swift_bridgeObjectRetain", "swift_bridgeObjectRelease")
      .Case("swift_errorRetain", "swift_errorRelease")
      .Default("");
}

CallsBack swift::callbacksOf(StringRef Symbol) {
  for (Trait Quiet : {Trait::LeavesCountsAlone, Trait::EndsProgram,
                      Trait::AllocatesObject, Trait::RunsNoCode})
    if (hasTrait(Quiet, Symbol))
      return CallsBack::None;
  if (hasTrait(Trait::UsesOnlyLayout, Symbol) ||
      hasTrait(Trait::RunsOnlyDeinits, Symbol))
    return CallsBack::Deinits;
  bool IsOfArray = Symbol.consume_front("$sSa") ||
                   Symbol.consume_front("$ss15ContiguousArrayV") ||
                   Symbol.consume_front("$ss22_ContiguousArrayBufferV");
  return IsOfArray && hasTrait(Trait::ManagesArrayStorage, Symbol)
             ? CallsBack::Deinits
             : CallsBack::Any;
}

bool swift::loadsValueWitnesses(const Value *V) {
  const auto *Load = dyn_cast<LoadInst>(V);
  return Load &&
         splitOffset(Load->getOperand(0), Load->getDataLayout()).second ==
             Target::of(*Load->getModule())
                 .bytes(layout::metadata::ValueWitnesses);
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
