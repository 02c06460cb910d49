// A call into libswiftCore goes through the PLT, sets up a frame, and may
// clobber nine registers. An exclusivity check also asks the loader for a
// thread's variable, and takes some 65 instructions to look at an empty list.
// These functions do the usual case in about ten, and pass any other on.
//
//   counter.value += 1     swift_beginAccess(&value, buffer, modify, null)
//                          becomes xlto.check(&value, modify)
//
// Soundness: a fast path reads and writes the runtime's own data, as the
// runtime would. So native code sees no difference, and each failure is still
// the runtime's to report. The layouts are those of RefCount.h and
// ExclusivityPrivate.h, for 64 bits, and the casts those of DynamicCast.cpp.
//
// No symbol names the head of a thread's list of accesses. At start-up the
// program begins an access, and looks for the thread-local word that points to
// it until it ends. The variables of a library that starts with the program
// lie at one distance from the pointer of every thread. Until that is known,
// and if it never is, the runtime does all the work.

#include "abi/swift/FastPaths.h"
#include "abi/Libc.h"
#include "abi/swift/Layout.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr StringLiteral Source =
#include "abi/swift/FastPaths.inc"
    ;

bool swift::mayRepeatQuery(const CallInst &Call) {
  const Function &Caller = *Call.getFunction();
  return !Caller.hasMetadata(TypeGetterMark) &&
         !Caller.hasMetadata(TableGetterMark) && !Caller.hasOptNone() &&
         !hasSuffix(Caller, suffix::Completion) &&
         !hasSuffix(Caller, suffix::Accessor) &&
         !hasSuffix(Caller, suffix::TableAccessor) &&
         !hasSuffix(Caller, suffix::MergedTableAccessor);
}

bool swift::testsStringEquality(const CallInst &Call) {
  return libraryCalleeOf(Call) == symbol::CompareStrings &&
         Call.arg_size() == 5 &&
         PatternMatch::match(Call.getArgOperand(4), PatternMatch::m_ZeroInt());
}

FastPaths::FastPaths(Module &M, bool Tracks, bool Counts)
    : M(M), Tracks(Tracks), Counts(Counts) {
  assert(Target::of(M).wordBits() == 64 && "the patterns are for 64 bits");
  LLVMContext &Context = M.getContext();
  bool DiscardsNames = Context.shouldDiscardValueNames();
  Context.setDiscardValueNames(false);
  SMDiagnostic Problem;
  Patterns = parseAssemblyString(Source, Problem, Context);
  Context.setDiscardValueNames(DiscardsNames);
  if (!Patterns)
    reportFatalInternalError(Problem.getMessage());
}

StringRef FastPaths::pathFor(const CallInst &Call) const {
  StringRef Name = libraryCalleeOf(Call);
  const Function *Usual = Patterns->getFunction(Name);
  if (!Usual || Call.isMustTailCall() || Call.hasOperandBundles() ||
      Call.getCallingConv() != Usual->getCallingConv() ||
      Usual->getFunctionType() != Call.getFunctionType())
    return "";
  if (Name == symbol::EndAccess)
    return Tracks ? "xlto.end" : "";
  if (Name == symbol::BeginAccess) {
    auto *Flags = dyn_cast<ConstantInt>(Call.getArgOperand(2));
    if (!Tracks || !Flags || !isa<ConstantPointerNull>(Call.getArgOperand(3)) ||
        Flags->getZExtValue() &
            ~(layout::access::Modifies | layout::access::IsTracked))
      return "";
    return Flags->getZExtValue() & layout::access::IsTracked ? "xlto.begin"
                                                             : "xlto.check";
  }
  if (Name == symbol::GetWitnessTable)
    return mayRepeatQuery(Call) ? "xlto.getTable" : "";
  if (Name == symbol::CompareStrings)
    return testsStringEquality(Call) ? "xlto.equalStrings" : "";
  if (Name == symbol::Cast)
    return "xlto.cast";
  if (!Counts)
    return "";
  return StringSwitch<StringRef>(Name)
      .Case(symbol::Retain, "xlto.retain")
      .Case(symbol::Release, "xlto.release")
      .Case(symbol::BridgeObjectRetain, "xlto.retainBridged")
      .Case("swift_bridgeObjectRelease", "xlto.releaseBridged")
      .Default("");
}

bool FastPaths::covers(const CallInst &Call) const {
  return !pathFor(Call).empty();
}

/// Copies a function or a variable into the program, with all that it uses.
GlobalValue &FastPaths::define(GlobalValue &Pattern) {
  if (GlobalValue *Done = Defined.lookup(&Pattern))
    return *Done;
  if (auto *Variable = dyn_cast<GlobalVariable>(&Pattern)) {
    if (Variable->isDeclaration())
      return *M.getOrInsertGlobal(Pattern.getName(), Variable->getValueType());
    GlobalValue *Copy = Defined[&Pattern] =
        new GlobalVariable(M, Variable->getValueType(), /*isConstant=*/false,
                           GlobalValue::InternalLinkage,
                           Variable->getInitializer(), Pattern.getName());
    // Those of the program's own start at 101.
    constexpr int Priority = 100;
    if (Pattern.getName() == "xlto.accesses")
      appendToGlobalCtors(
          M,
          &cast<Function>(define(*Patterns->getFunction("xlto.findAccesses"))),
          Priority);
    return *Copy;
  }
  auto &F = cast<Function>(Pattern);
  if (F.isDeclaration())
    return *cast<GlobalValue>(
        M.getOrInsertFunction(F.getName(), F.getFunctionType()).getCallee());

  Function *Copy = Function::Create(
      F.getFunctionType(), GlobalValue::InternalLinkage, F.getName(), M);
  Defined[&F] = Copy;
  ValueToValueMapTy Map;
  for (auto [From, To] : zip(F.args(), Copy->args()))
    Map[&From] = &To;
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operand_values())
      if (auto *Used = dyn_cast<GlobalValue>(Operand))
        Map[Used] = &define(*Used);
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(Copy, &F, Map, CloneFunctionChangeType::ClonedModule,
                    Returns);
  Copy->setDSOLocal(true);
  return *Copy;
}

void FastPaths::redirect(CallInst &Call) {
  auto &Path = cast<Function>(define(*Patterns->getFunction(pathFor(Call))));
  if (Path.getFunctionType() == Call.getFunctionType()) {
    if (testsStringEquality(Call))
      Call.setArgOperand(4, PoisonValue::get(Call.getArgOperand(4)->getType()));
    else
      Call.setMemoryEffects(MemoryEffects::unknown());
    return Call.setCalledFunction(&Path);
  }
  IRBuilder<> B(&Call);
  SmallVector<Value *> Arguments{Call.getArgOperand(0)};
  if (Call.arg_size() > 1) {
    Value *Buffer = Call.getArgOperand(1);
    uint64_t Flags = cast<ConstantInt>(Call.getArgOperand(2))->getZExtValue();
    Arguments.push_back(B.getInt32(Flags & layout::access::Modifies));
    if (Flags & layout::access::IsTracked)
      Arguments.push_back(Buffer);
    else
      B.CreateStore(ConstantPointerNull::get(B.getPtrTy()), Buffer);
  }
  CallInst *Fast = B.CreateCall(&Path, Arguments);
  Fast->setCallingConv(Path.getCallingConv());
  Fast->setMemoryEffects(Call.getMemoryEffects());

  // A retain returns its argument.
  if (!Call.use_empty())
    Call.replaceAllUsesWith(Arguments[0]);
  Call.eraseFromParent();
}

Value *FastPaths::isPlainlyUnique(Value *Object, IRBuilderBase &B) {
  // LLVM is told that counts are the runtime's own memory. A volatile load
  // keeps its place among the calls that change that.
  LoadInst *Upper = B.CreateLoad(
      B.getInt32Ty(),
      B.CreateConstGEP1_64(B.getInt8Ty(), Object,
                           Target::of(*B.GetInsertBlock()->getModule())
                               .bytes(layout::StrongCount)),
      /*isVolatile=*/true);
  return B.CreateIsNull(Upper);
}
