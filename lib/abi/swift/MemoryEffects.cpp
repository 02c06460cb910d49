#include "abi/swift/MemoryEffects.h"
#include "abi/swift/Descriptors.h"
#include "abi/swift/Layout.h"
#include "abi/swift/Symbols.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

bool swift::isImmutableContext(Value &V) {
  auto *Call = dyn_cast<CallBase>(&V);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->getName() != "swift_allocObject" || Call->arg_empty())
    return false;
  Address Metadata =
      resolveAddress(Call->getArgOperand(0), Call->getDataLayout());
  if (!Metadata || !isContextMetadata(*Metadata.Base))
    return false;
  return describesClosure(
      readPointer(Metadata + Target::of(*Call->getModule())
                                 .bytes(layout::metadata::CaptureDescriptor)));
}

static bool returnsOnly(const Function &F, unsigned Parameter) {
  return all_of(F, [&](const BasicBlock &Block) {
    const auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
    const Value *Result = Return ? Return->getReturnValue() : nullptr;
    return !Result || Result == F.getArg(Parameter);
  });
}

/// Whether the body writes only through its second parameter, and reads its
/// first. The optimizer may have removed or replaced some of the parameters
/// that the function's name implies.
static bool hasShapeOfCopy(const Function &F) {
  if (F.isDeclaration() || F.isInterposable() || F.arg_size() < 2)
    return false;
  bool Reads = false;
  bool Writes = false;
  for (const Instruction &I : instructions(F)) {
    const auto *Copy = dyn_cast<MemCpyInst>(&I);
    const Value *Address = getLoadStorePointerOperand(&I);
    if (const Value *From = Copy               ? Copy->getRawSource()
                            : isa<LoadInst>(I) ? Address
                                               : nullptr)
      Reads |= getUnderlyingObject(From) == F.getArg(0);
    if (const Value *To = Copy                ? Copy->getRawDest()
                          : isa<StoreInst>(I) ? Address
                                              : nullptr) {
      if (getUnderlyingObject(To) != F.getArg(1))
        return false;
      Writes = true;
    }
  }
  return Reads && Writes && returnsOnly(F, 1);
}

/// Outlined moves of the same size are merged into one function with no name.
static bool isPlainMove(const Function &F) {
  const auto *Copy =
      F.isDeclaration() ? nullptr : dyn_cast<MemCpyInst>(&F.front().front());
  return Copy && isa<ReturnInst>(Copy->getNextNode());
}

MemoryEffect swift::memoryEffectOf(const Function &F) {
  if (F.arg_empty())
    return MemoryEffect::Unknown;
  StringRef Name = F.getName();
  auto IsOutlined = [&](ArrayRef<StringRef> Operations) {
    return any_of(Operations, [&](StringRef Suffix) {
      return hasSuffix(F, Suffix) || hasSuffix(F, (Suffix + "Tm").str());
    });
  };
  if (hasTrait(Trait::KeepsNoPointer, Name) || IsOutlined({"WOh", "WOH"}))
    return returnsOnly(F, 0) ? MemoryEffect::None : MemoryEffect::Unknown;
  if (hasTrait(Trait::OpensBuffer, Name))
    return MemoryEffect::OpensBuffer;
  bool Copies = isPlainMove(F) || IsOutlined({"WOb", "WOB", "WOc", "WOC", "WOd",
                                              "WOD", "WOf", "WOF"});
  return Copies && hasShapeOfCopy(F) ? MemoryEffect::Copies
                                     : MemoryEffect::Unknown;
}
