// Mocks and hooks lean on the ABI, and each way of doing so shows:
//
//   mprotect(Page, Size, PROT_WRITE)    a function or a vtable may be patched
//   (*(void ***)O)[2] = Hook            so it is, where no page is protected
//   mmap(0, Size, PROT_EXEC, ...)       new code may call any slot
//   asm("call *8(%rax)")                so may this
//   Old = *(void **)O; New[1] = Old[0];
//   *(void **)O = New;                  a method may now be in any slot
//
// A finding only ever keeps more. Reads of single slots are in FrontEnd.cpp.

#include "abi/Libc.h"
#include "abi/itanium/Vtables.h"
#include "abi/swift/Convention.h"
#include "flow/pointers/Operations.h"
#include "lift/Evidence.h"
#include "lift/tables/Sites.h"
#include "target/Target.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::tables;

/// Whether it has a call, or a jump through a register or memory.
static bool mayCall(const InlineAsm &Asm) {
  static const Regex Transfer(
      "(^|[^[:alnum:]_])((callq?|blr|br|jalr|jr)[[:space:]]|"
      "jmpq?[[:space:]]*([*[]|qword|r[0-9a-ds]))",
      Regex::IgnoreCase);
  return Transfer.match(Asm.getAsmString());
}

/// Unoptimized code passes each value through memory, which hides its shape.
static bool readsUnoptimized(const LoadInst &Load) {
  return Load.getFunction()->hasOptNone() &&
         flow::carriesPointers(*Load.getType(), Load.getDataLayout()) &&
         isa<LoadInst>(getUnderlyingObject(Load.getPointerOperand()));
}

/// Whether words of the table are copied, and it is neither written nor freed,
/// as a growing array would be.
static bool isOnlyCopiedFrom(LoadInst &Table) {
  bool IsCopied = false;
  SmallSetVector<Value *, 8> Pointers;
  Pointers.insert(&Table);
  for (size_t At = 0; At < Pointers.size(); ++At)
    for (Use &Operand : Pointers[At]->uses()) {
      User *By = Operand.getUser();
      auto *Load = dyn_cast<LoadInst>(By);
      auto *Call = dyn_cast<CallBase>(By);
      auto *Store = dyn_cast<StoreInst>(By);
      if (isa<GetElementPtrInst, PHINode, IntToPtrInst>(By))
        Pointers.insert(By);
      else if (Load)
        IsCopied |= mayLoadSlot(*Load) && mayBeLostAsFunction(*Load) &&
                    any_of(Load->users(), IsaPred<StoreInst>);
      else if (Call && Operand.getOperandNo() == 1 &&
               flow::effectOf(*Call) == flow::Effect::Copies)
        IsCopied = true;
      else if (!Store || Store->getPointerOperand() == Operand)
        return false;
    }
  return IsCopied;
}

/// Whether the first word of an object gives way to a copy of its table.
static bool replacesVtable(LoadInst &Table) {
  Value *Object = Table.getPointerOperand();
  if (isa<Constant, AllocaInst, GetElementPtrInst>(Object) ||
      !flow::carriesPointers(*Table.getType(), Table.getDataLayout()) ||
      !mayBeVtable(Table))
    return false;
  auto Replaces = [&](User *By) {
    auto *Store = dyn_cast<StoreInst>(By);
    if (!Store || Store->getPointerOperand() != Object)
      return false;
    // A list's next node, or a cursor, comes from the old one.
    const Value *New = getUnderlyingObject(Store->getValueOperand());
    if (const auto *Next = dyn_cast<LoadInst>(New))
      New = getUnderlyingObject(Next->getPointerOperand());
    const auto *Fixed = dyn_cast<GlobalVariable>(New);
    return New != &Table && !isa<ConstantData>(New) &&
           !(Fixed && Fixed->isConstant());
  };
  return isOnlyCopiedFrom(Table) && any_of(Object->users(), Replaces);
}

/// Whether a function's address is seen to get there, if through a few calls.
static bool isGivenFunction(const Value &Word, unsigned Depth = 3) {
  const Value *Source = &Word;
  if (const auto *Cast = dyn_cast<PtrToIntOperator>(Source))
    Source = Cast->getPointerOperand();
  if (isa<PHINode, SelectInst>(Source))
    return Depth &&
           any_of(cast<User>(Source)->operands(), [&](const Use &Each) {
             return isGivenFunction(*Each, Depth - 1);
           });
  const auto *Parameter = dyn_cast<Argument>(Source);
  if (!Parameter || !Depth)
    return isa<Function>(Source);
  return any_of(Parameter->getParent()->users(), [&](const User *By) {
    const auto *Call = dyn_cast<CallBase>(By);
    return Call && Call->getCalledFunction() == Parameter->getParent() &&
           isGivenFunction(*Call->getArgOperand(Parameter->getArgNo()),
                           Depth - 1);
  });
}

/// Whether a function may go into the table in an object's first word.
static bool patchesVtable(const StoreInst &Store) {
  const auto *Table =
      dyn_cast<LoadInst>(getUnderlyingObject(Store.getPointerOperand()));
  return Table && mayBeVtable(*Table) && isMadeByClang(*Store.getFunction()) &&
         (isGivenFunction(*Store.getValueOperand()) ||
          (isReadByCast(*Table) &&
           !isa<ConstantData>(Store.getValueOperand()) &&
           flow::carriesPointers(*Store.getValueOperand()->getType(),
                                 Store.getDataLayout()))) &&
         any_of(Store.getModule()->globals(), itanium::isNamedAsVtable);
}

void tables::noteHandiwork(Function &F, World &Outside) {
  auto MayCallAnything = [&](const Twine &Why) {
    note(Outside.ForeignCode, Why);
    note(Outside.UnknownSwiftCode, Why);
  };
  bool IsSwift = swift::isSwiftConvention(F.getCallingConv());
  bool IsProtected = Target::of(*F.getParent()).HasVirtualMemory;
  for (Instruction &I : instructions(F)) {
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && !IsProtected && patchesVtable(*Store))
      note(Outside.PatchedTables, F.getName() + " may write to a vtable");
    if (auto *Load = dyn_cast<LoadInst>(&I);
        Load && !IsSwift && replacesVtable(*Load))
      note(Outside.ForeignCode,
           F.getName() + " may replace an object's vtable");
    else if (Load && !IsSwift && readsUnoptimized(*Load))
      note(Outside.ForeignCode, F.getName() + " is not optimized");
    auto *Call = dyn_cast<CallBase>(&I);
    if (any_of(Call ? Call->args() : I.operands(),
               [](const Value *Operand) {
                 return isa<Function>(Operand) &&
                        changesProtection(Operand->getName());
               }) ||
        (Call && mayUnprotectProgram(*Call)))
      Outside.notePatching(F.getName() + " may make constants writable");
    if (!Call)
      continue;
    if (mayMapCode(*Call))
      MayCallAnything(F.getName() + " may make machine code");
    if (const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand());
        Asm && mayCall(*Asm))
      MayCallAnything(F.getName() + " makes a call in assembly");
  }
}
