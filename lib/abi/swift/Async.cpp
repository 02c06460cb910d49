#include "abi/swift/Async.h"
#include "abi/Libc.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "image/References.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;
using namespace xlto::swift;

std::optional<AsyncRecord> swift::readAsyncRecord(const Value *Pointer) {
  auto *G =
      const_cast<GlobalVariable *>(dyn_cast_or_null<GlobalVariable>(Pointer));
  // Not every name is mangled: the top level of a program is `async_Main`.
  if (!G || !isFinal(*G) || roomAt({G}) != 2 * task::SizeField ||
      !G->getName().contains(suffix::AsyncPointer) ||
      Target::of(*G->getParent()).HasFunctionTable)
    return std::nullopt;
  auto *Entry = dyn_cast_or_null<Function>(readRelativePointer({G}).start());
  std::optional<uint64_t> Size = readInteger({G, task::SizeField}, 4);
  if (!Entry || !Size || !isFinal(*Entry) ||
      Entry->getCallingConv() != CallingConv::SwiftTail)
    return std::nullopt;
  return AsyncRecord{Entry, *Size};
}

bool swift::isFunctionOf(Value *Pointer, Value *Callee) {
  auto *F = dyn_cast<Function>(Callee);
  if (!F)
    return asyncPointerOf(Callee) == Pointer;
  auto *G = dyn_cast<GlobalVariable>(Pointer);
  if (G && G->isDeclaration())
    return G->getName() == (F->getName() + suffix::AsyncPointer).str();
  return G && readRelativePointer({G}).start() == F;
}

Value *swift::emitFunctionOf(Value *Pointer, IRBuilderBase &B) {
  Type *Word = B.getIntPtrTy(B.GetInsertBlock()->getDataLayout());
  Value *Distance = B.CreateSExt(B.CreateLoad(B.getInt32Ty(), Pointer), Word);
  return B.CreateIntToPtr(
      B.CreateAdd(Distance, B.CreatePtrToInt(Pointer, Word)), B.getPtrTy());
}

Value *swift::emitContextSizeOf(Value *Pointer, IRBuilderBase &B) {
  return B.CreateLoad(
      B.getInt32Ty(),
      B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Pointer, task::SizeField));
}

std::string swift::continuationSuffix(bool FollowsHop, unsigned Index) {
  return ((FollowsHop ? "TY" : "TQ") + Twine(Index) + "_").str();
}

Value *swift::contextAllocatedBy(const CallInst &Allocation) {
  Value *Field = nullptr;
  if (!callsRuntime(&Allocation, symbol::TaskAllocate) ||
      !match(Allocation.getArgOperand(0), m_ZExt(m_Load(m_Value(Field)))))
    return nullptr;
  auto [Pointer, Offset] = splitOffset(Field, Allocation.getDataLayout());
  return Offset == task::SizeField ? Pointer : nullptr;
}

void swift::forEachUseOfRecord(const GlobalValue &Pointer,
                               function_ref<void(const User &, bool)> Visit) {
  for (SmallVector<const Constant *> Pending{&Pointer}; !Pending.empty();) {
    const Constant *Operand = Pending.pop_back_val();
    for (const User *By : Operand->users())
      if (!isa<Instruction, GlobalValue>(By))
        Pending.push_back(cast<Constant>(By));
      else if (By != &Pointer)
        Visit(*By, isa<LoadInst>(By) && Operand != &Pointer);
  }
}

bool swift::isOnlyPassedOn(CallInst &Allocation) {
  Value *Pointer = contextAllocatedBy(Allocation);
  if (!Pointer)
    return false;
  const DataLayout &DL = Allocation.getDataLayout();
  int64_t Header = Target::of(*Allocation.getModule()).bytes(task::Header);
  bool IsPassed = false;
  SmallVector<Value *> Addresses{&Allocation};
  while (!Addresses.empty()) {
    Value *Address = Addresses.pop_back_val();
    auto [Base, Offset] = splitOffset(Address, DL);
    if (Base != &Allocation || Offset >= Header)
      return false;
    for (User *By : Address->users()) {
      CallInst *Call = asAsyncCall(By);
      auto *Store = dyn_cast<StoreInst>(By);
      if (isa<GetElementPtrInst>(By))
        Addresses.push_back(By);
      else if (Call && contextPassedBy(*Call) == &Allocation &&
               isFunctionOf(Pointer, Call->getCalledOperand()))
        IsPassed = true;
      // An inlined callee that awaits makes this the parent of a context.
      else if (!Store ||
               (Store->getValueOperand() == Address &&
                callsRuntime(Store->getPointerOperand(), symbol::TaskAllocate)))
        return false;
    }
  }
  return IsPassed;
}

std::optional<unsigned> swift::contextIndexIn(AttributeList Attributes) {
  unsigned Index = 0;
  if (!Attributes.hasAttrSomewhere(Attribute::SwiftAsync, &Index))
    return std::nullopt;
  return Index - AttributeList::FirstArgIndex;
}

CallInst *swift::asAsyncCall(Value *V) {
  auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->getCallingConv() == CallingConv::SwiftTail ? Call
                                                                  : nullptr;
}

Value *swift::contextPassedBy(const CallInst &Call) {
  std::optional<unsigned> Index = contextIndexIn(Call.getAttributes());
  return Index ? Call.getArgOperand(*Index) : nullptr;
}

bool swift::callsRuntime(const Value *V, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && libraryCalleeOf(*Call) == Name;
}
