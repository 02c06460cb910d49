#include "abi/swift/Closures.h"
#include "abi/swift/Program.h"
#include "abi/swift/Symbols.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static Value *storedAfter(StoreInst &Store) {
  // The two halves are emitted together.
  for (Instruction &Next :
       make_range(std::next(Store.getIterator()), Store.getParent()->end())) {
    auto *Other = dyn_cast<StoreInst>(&Next);
    if (Other &&
        Other->getPointerOperand()->getPointerOffsetFrom(
            Store.getPointerOperand(), Store.getDataLayout()) == WordSize)
      return Other->getValueOperand();
    if (Other || isa<CallBase>(Next))
      break;
  }
  return nullptr;
}

Value *swift::contextPairedWith(Use &Function) {
  User *By = Function.getUser();
  if (auto *Store = dyn_cast<StoreInst>(By))
    return Function == Store->getValueOperand() ? storedAfter(*Store) : nullptr;
  // A returned closure is a constant pair with the context put in later.
  if (auto *Insert = dyn_cast<InsertValueInst>(By)) {
    auto *Pair = dyn_cast<ConstantStruct>(Function);
    bool IsPair = Pair && Pair->getNumOperands() == 2 &&
                  isa<llvm::Function>(Pair->getOperand(0)) &&
                  Insert->getIndices().front() == 1;
    return IsPair ? Insert->getInsertedValueOperand() : nullptr;
  }
  auto *Call = dyn_cast<CallBase>(By);
  unsigned Next = Function.getOperandNo() + 1;
  if (!Call || Next >= Call->arg_size() || !isa<llvm::Function>(Function))
    return nullptr;
  // A merged function takes the constants that told its originals apart as
  // further arguments, and those need not be pairs.
  Value *Context = Call->getArgOperand(Next);
  return isa<Instruction>(Context) ? Context : nullptr;
}

static bool isStackContext(AllocaInst &Slot) {
  // It has room for an object's header, which nothing uses.
  constexpr int64_t HeaderSize = 16;
  bool IsPaired = false;
  for (Use &Operand : Slot.uses()) {
    User *By = Operand.getUser();
    if (isa<LifetimeIntrinsic>(By) ||
        (isa<GetElementPtrInst>(By) &&
         By->getPointerOffsetFrom(&Slot, Slot.getDataLayout()) >= HeaderSize))
      continue;
    unsigned Index = Operand.getOperandNo();
    if (!isa<CallBase>(By) || Index == 0 ||
        !isa<Function>(By->getOperand(Index - 1)) ||
        !cast<Function>(By->getOperand(Index - 1))
             ->getAttributes()
             .hasAttrSomewhere(Attribute::SwiftSelf))
      return false;
    IsPaired = true;
  }
  return IsPaired;
}

bool swift::isImmutableContext(Value &V) {
  if (auto *Slot = dyn_cast<AllocaInst>(&V))
    return isStackContext(*Slot);
  auto *Call = dyn_cast<CallBase>(&V);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->getName() != "swift_allocObject" || Call->arg_empty())
    return false;
  Address Metadata =
      resolveAddress(Call->getArgOperand(0), Call->getDataLayout());
  if (!Metadata || !isContextMetadata(*Metadata.Base))
    return false;
  // The descriptor counts captures, sources of metadata, and generic bindings.
  // A box has one capture and no more.
  constexpr int64_t DescriptorField = 16;
  Address Descriptor = readPointer(Metadata + DescriptorField);
  return readInteger(Descriptor, 4) > 1U || readInteger(Descriptor + 8, 4) > 0U;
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
  return Reads && Writes;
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
  if (is_contained({"swift_retain", "swift_retain_n", "swift_release",
                    "swift_release_n", "swift_beginAccess"},
                   Name) ||
      Name.starts_with("llvm.lifetime.") ||
      Name.starts_with("__swift_destroy_boxed_opaque_existential") ||
      IsOutlined({"WOh", "WOH"}))
    return MemoryEffect::None;
  if (Name.starts_with("__swift_") &&
      Name.contains("_boxed_opaque_existential") &&
      (Name.contains("project") || Name.contains("_allocate")))
    return MemoryEffect::OpensBuffer;
  bool Copies = isPlainMove(F) || IsOutlined({"WOb", "WOB", "WOc", "WOC", "WOd",
                                              "WOD", "WOf", "WOF"});
  return Copies && hasShapeOfCopy(F) ? MemoryEffect::Copies
                                     : MemoryEffect::Unknown;
}
