// Swift functions that differ only in the globals that they name share one
// body, which takes those as arguments. Each keeps its address, and only jumps
// there.
//
//   A.hash() { combine(A.metadata) }     A.hash() { merged(A.metadata) }
//   B.hash() { combine(B.metadata) }     B.hash() { merged(B.metadata) }
//                                        merged(type) { combine(type) }
//
// A hash that leaves those operands out finds the groups. A function with a
// loop stays as it is, since that may need the registers.
//
// Soundness: each member's own body is made to take the arguments, and must
// then compare equal to the shared one. An operand that has to be a constant is
// never among them.

#include "passes/common/Copyable.h"
#include "passes/remove/Passes.h"
#include "query/Heat.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace xlto;

/// All arguments must be in registers for the call to be a jump.
static constexpr unsigned MaxArguments = 6;
/// Each try leaves those that are not like the first of a group.
static constexpr unsigned MaxTries = 4;
/// Estimates, in bytes of code and of unwind tables.
static constexpr size_t InstructionSize = 4, FrameSize = 45, AddressSize = 7,
                        JumpSize = 5;

/// A direct call may leave that to the attributes of its callee.
static bool saysHowItPasses(const CallInst &Call) {
  using enum Attribute::AttrKind;
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return false;
  for (unsigned Index : Callee->getAttributes().indexes())
    for (Attribute::AttrKind Kind : {ZExt, SExt, InReg, ByVal, StructRet, Nest,
                                     SwiftSelf, SwiftError, SwiftAsync})
      if (Callee->getAttributes().hasAttributeAtIndex(Index, Kind) &&
          !Call.getAttributes().hasAttributeAtIndex(Index, Kind))
        return false;
  return true;
}

static bool mayDiffer(const Instruction *I, unsigned Number) {
  auto *Operand = dyn_cast<Constant>(I->getOperand(Number));
  if (!Operand || !isa<LoadInst, StoreInst, CallInst>(I) ||
      !Operand->getType()->isPointerTy() || Operand->isThreadDependent() ||
      !isa<GlobalValue>(Operand->stripInBoundsConstantOffsets()) ||
      !canReplaceOperandWithVariable(I, Number))
    return false;
  const auto *Call = dyn_cast<CallInst>(I);
  return !Call || !Call->isCallee(&Call->getOperandUse(Number)) ||
         (!Call->getIntrinsicID() && !Call->canReturnTwice() &&
          saysHowItPasses(*Call));
}

static unsigned usedRegisters(const Function &F) {
  return count_if(F.args(), [](const Argument &Each) {
    return !Each.hasSwiftSelfAttr() && !Each.hasSwiftErrorAttr() &&
           !Each.getType()->isFloatingPointTy() &&
           !(Each.hasStructRetAttr() &&
             Each.getParent()->getCallingConv() == CallingConv::Swift);
  });
}

static bool isCandidate(Function &F) {
  return canCopy(F) && isSwiftCode(F) && !F.isVarArg() &&
         F.getCallingConv() != CallingConv::SwiftTail && !F.getEntryCount() &&
         usedRegisters(F) < MaxArguments && !hasLoop(F) &&
         none_of(F.args(),
                 std::mem_fn(&Argument::hasPassPointeeByValueCopyAttr)) &&
         none_of(
             instructions(F),
             [](Instruction &I) {
               auto *Call = dyn_cast<CallInst>(&I);
               return Call && (Call->isMustTailCall() ||
                               is_contained({Intrinsic::returnaddress,
                                             Intrinsic::frameaddress},
                                            Call->getIntrinsicID()));
             });
}

/// Those that may differ, in order.
static SmallVector<Use *> operandsOf(Function &F) {
  SmallVector<Use *> All;
  for (Instruction &I : instructions(F))
    for (Use &Operand : I.operands())
      if (mayDiffer(&I, Operand.getOperandNo()))
        All.push_back(&Operand);
  return All;
}

namespace {

class Group {
public:
  explicit Group(ArrayRef<Function *> Members) : Members(Members) {}

  /// Returns the members that may still have a body to share.
  SmallVector<Function *, 1> merge(Rewrites &Log) {
    if (!findArguments() || !pays(Members.size()))
      return {};
    Function *Shared = copyWithArguments(*Members.front());
    SmallVector<size_t> Equal{0};
    SmallVector<Function *, 1> Rest;
    for (size_t Number : drop_begin(seq(Members.size()))) {
      GlobalNumberState Numbers;
      Function *Own = copyWithArguments(*Members[Number]);
      if (FunctionComparator(Shared, Own, &Numbers).compare())
        Rest.push_back(Members[Number]);
      else
        Equal.push_back(Number);
      Own->eraseFromParent();
    }
    if (!pays(Equal.size()) ||
        !Log.allow("merge the functions like " + Members.front()->getName())) {
      Shared->eraseFromParent();
      return Rest;
    }
    for (size_t Number : Equal)
      forward(Number, *Shared);
    return Rest;
  }

private:
  /// Operands that differ in the same way share an argument.
  bool findArguments() {
    std::vector<SmallVector<Constant *>> Columns;
    for (Function *F : Members) {
      SmallVector<Use *> Operands = operandsOf(*F);
      if (F == Members.front())
        Columns.resize(Operands.size());
      if (Operands.size() != Columns.size())
        return false;
      for (auto [Column, Operand] : zip(Columns, Operands))
        Column.push_back(cast<Constant>(*Operand));
    }
    for (const auto &Column : Columns) {
      std::optional<size_t> &Own = ArgumentOf.emplace_back();
      if (all_equal(Column))
        continue;
      Own = find(Arguments, Column) - Arguments.begin();
      if (Own == Arguments.size())
        Arguments.push_back(Column);
      if (usedRegisters(*Members.front()) + Arguments.size() > MaxArguments)
        return false;
    }
    return !Arguments.empty();
  }

  bool pays(size_t Count) const {
    Function &F = *Members.front();
    // One that only passes its arguments on has no frame to save.
    if (F.size() == 1 && isa<CallInst>(F.front().front()) &&
        F.front().size() == 2)
      return false;
    size_t Own = F.getInstructionCount() * InstructionSize + FrameSize +
                 ArgumentOf.size() * (AddressSize - InstructionSize);
    // LLVM makes no jump of a call that may throw.
    size_t Stub =
        Arguments.size() * AddressSize + JumpSize +
        (any_of(F.args(), std::mem_fn(&Argument::hasSwiftErrorAttr)) ? FrameSize
                                                                     : 0);
    return (Count - 1) * Own > Count * Stub + FrameSize;
  }

  Function *copyWithArguments(Function &F) const {
    SmallVector<Type *> Types(F.getFunctionType()->params());
    for (const auto &Column : Arguments)
      Types.push_back(Column.front()->getType());
    Function *Copy = Function::Create(
        FunctionType::get(F.getReturnType(), Types, /*isVarArg=*/false),
        GlobalValue::ExternalLinkage, F.getName() + ".merged", F.getParent());
    ValueToValueMapTy Map;
    for (auto [Old, New] : zip(F.args(), Copy->args()))
      Map[&Old] = &New;
    SmallVector<ReturnInst *> Returns;
    CloneFunctionInto(Copy, &F, Map, CloneFunctionChangeType::GlobalChanges,
                      Returns);
    Copy->setVisibility(GlobalValue::DefaultVisibility);
    Copy->setLinkage(GlobalValue::InternalLinkage);
    Copy->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    for (auto [Operand, Number] : zip(operandsOf(F), ArgumentOf))
      if (Number)
        cast<User>(Map[Operand->getUser()])
            ->setOperand(Operand->getOperandNo(),
                         Copy->getArg(F.arg_size() + *Number));
    generalize(*Copy);
    return Copy;
  }

  /// What was known of one member may not hold for the others.
  static void generalize(Function &Shared) {
    Shared.setMemoryEffects(MemoryEffects::unknown());
    for (Attribute::AttrKind Kind :
         {Attribute::NoRecurse, Attribute::NoSync, Attribute::NoFree,
          Attribute::WillReturn, Attribute::MustProgress, Attribute::InlineHint,
          Attribute::AlwaysInline})
      Shared.removeFnAttr(Kind);
    Shared.addFnAttr(Attribute::NoInline);
    Shared.setAlignment(std::nullopt);
    for (Instruction &I : instructions(Shared))
      I.dropUnknownNonDebugMetadata({LLVMContext::MD_prof});
  }

  void forward(size_t Number, Function &Shared) const {
    Function &F = *Members[Number];
    for (BasicBlock &Block : F)
      Block.dropAllReferences();
    while (!F.empty())
      F.begin()->eraseFromParent();
    IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
    if (DISubprogram *Scope = F.getSubprogram())
      B.SetCurrentDebugLocation(
          DILocation::get(F.getContext(), Scope->getLine(), 0, Scope));
    SmallVector<Value *> Values(make_pointer_range(F.args()));
    for (const auto &Column : Arguments)
      Values.push_back(Column[Number]);
    CallInst *Call = B.CreateCall(&Shared, Values);
    Call->setCallingConv(Shared.getCallingConv());
    Call->setAttributes(
        Shared.getAttributes().removeFnAttributes(F.getContext()));
    Call->setTailCall();
    if (F.getReturnType()->isVoidTy())
      B.CreateRetVoid();
    else
      B.CreateRet(Call);
  }

  ArrayRef<Function *> Members;
  /// For each operand, its argument, unless all members agree on it.
  SmallVector<std::optional<size_t>> ArgumentOf;
  /// For each argument, what each member passes.
  SmallVector<SmallVector<Constant *>> Arguments;
};

} // namespace

void xlto::mergeSimilarFunctions(Module &M, Rewrites &Log) {
  MapVector<stable_hash, SmallVector<Function *, 1>> Groups;
  for (Function &F : M)
    if (isCandidate(F))
      Groups[StructuralHashWithDifferences(F, mayDiffer).FunctionHash]
          .push_back(&F);
  for (auto &Members : make_second_range(Groups))
    for (unsigned Tries = 0; Tries < MaxTries && Members.size() > 1; ++Tries)
      Members = Group(Members).merge(Log);
}
