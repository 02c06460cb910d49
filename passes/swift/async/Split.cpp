// The reverse of Join.cpp. Each suspension ends a block. Once Spills.cpp has
// put all that outlives one in the context, the function is copied for each,
// with its entry at the block that follows:
//
//   f:  r = await g()        f(ctx):   c = alloc(size of g); ctx.callee = c
//       return r + n                   c.parent = ctx; c.continuation = f1
//                                      tail g(c)
//                            f1(c, r): ctx = c.parent; free(ctx.callee)
//                                      tail ctx.continuation(ctx, r + ctx.n)
//
// Soundness: these are the calls that swiftc makes, in its order. Nothing but
// the context and the results passes from one piece to the next.

#include "passes/swift/async/Split.h"
#include "abi/swift/Symbols.h"
#include "passes/common/Copyable.h"
#include "passes/swift/async/Spills.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::async;
namespace symbol = swift::symbol;

Interface async::privateInterfaceOf(const Function &Direct) {
  LLVMContext &Context = Direct.getContext();
  Interface Result{
      Parameters::withContext(Context, Direct.getFunctionType()->params()),
      Parameters::withContext(Context, Direct.getReturnType()->subtypes())};
  for (const Argument &Each : Direct.args())
    if (Each.hasSwiftSelfAttr())
      Result.Arguments.Attributes =
          Result.Arguments.Attributes.addParamAttribute(
              Context, Each.getArgNo() + 1, Attribute::SwiftSelf);
  return Result;
}

static void emitTailCall(IRBuilderBase &B, const Parameters &Convention,
                         Value *Callee, ArrayRef<Value *> Arguments) {
  CallInst *Call = B.CreateCall(Convention.Type, Callee, Arguments);
  Call->setCallingConv(CallingConv::SwiftTail);
  Call->setAttributes(Convention.Attributes);
  Call->setTailCallKind(CallInst::TCK_MustTail);
  B.CreateRetVoid();
}

static SmallVector<Value *> withContext(const Parameters &Convention,
                                        Value *Context,
                                        SmallVector<Value *> Others) {
  Others.insert(Others.begin() + Convention.contextIndex(), Context);
  return Others;
}

static SmallVector<Value *> parametersBesideContext(Function &F) {
  SmallVector<Value *> Others;
  for (Argument &Each : F.args())
    if (!Each.hasAttribute(Attribute::SwiftAsync))
      Others.push_back(&Each);
  return Others;
}

/// A debugger may not be shown a value that has not been computed.
static void dropStaleVariables(Function &Piece) {
  if (!Piece.getSubprogram())
    return;
  DominatorTree Dominators(Piece);
  for (Instruction &I : instructions(Piece))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      if (any_of(Record.location_ops(), [&](Value *V) {
            return isa_and_present<Instruction>(V) && !isa<AllocaInst>(V) &&
                   !Dominators.dominates(V, &I);
          }))
        Record.setKillLocation();
}

namespace {

class Splitter {
public:
  Splitter(Function &Direct, const Interface &Convention, const Markers &Marks,
           function_ref<const SplitFunction &(Function &)> SplitOf)
      : Direct(Direct), Convention(Convention), Marks(Marks), SplitOf(SplitOf),
        Entry(declare(Convention.Arguments, "")),
        Layout(*Entry.getArg(Convention.Arguments.contextIndex())) {}

  SplitFunction run() {
    ValueToValueMapTy Map;
    for (auto [Old, New] : zip(Direct.args(), parametersBesideContext(Entry)))
      Map[&Old] = New;
    copyBody(Entry, Direct, Convention.Arguments, Map);
    removeUnreachableBlocks(Entry);
    for (Instruction &I : instructions(Entry))
      if (isSuspension(I))
        Points.push_back({cast<CallInst>(&I)});
    SmallVector<BasicBlock *> Resumptions;
    for (Point &Each : Points)
      Resumptions.push_back(cutAfter(Each));
    lowerReturns();
    spillToContext(Entry, Layout, Resumptions);

    SplitFunction Result{{}, Convention, {&Entry}};
    for (Point &Each : Points)
      lower(Each);
    for (Point &Each : Points) {
      fillContinuation(Each);
      Result.Pieces.push_back(Each.Continuation);
    }
    for (Function *Piece : Result.Pieces) {
      removeUnreachableBlocks(*Piece);
      dropStaleVariables(*Piece);
    }
    Result.Whole = {&Entry, Layout.size()};
    return Result;
  }

private:
  struct Point {
    CallInst *Call;
    bool IsHop = false;
    Interface Callee;
    Function *Continuation = nullptr;
    BasicBlock *Resumption = nullptr;
    /// Stand for the continuation's parameters.
    SmallVector<Instruction *> Results;
  };

  /// Swift's tools know the pieces of an async function by their names.
  Function &declare(const Parameters &Takes, const Twine &Suffix) const {
    StringRef Stem = Direct.getName().split('.').first;
    Function *F = Function::Create(Takes.Type, GlobalValue::InternalLinkage,
                                   freeCopyName(M, (Stem + Suffix).str()), M);
    F->setCallingConv(CallingConv::SwiftTail);
    F->setAttributes(Takes.Attributes);
    return *F;
  }

  static void copyBody(Function &To, Function &From, const Parameters &Takes,
                       ValueToValueMapTy &Map) {
    SmallVector<ReturnInst *> Returns;
    CloneFunctionInto(&To, &From, Map,
                      CloneFunctionChangeType::LocalChangesOnly, Returns);
    To.setCallingConv(CallingConv::SwiftTail);
    To.setAttributes(Takes.Attributes.addFnAttributes(
        To.getContext(),
        AttrBuilder(To.getContext(), From.getAttributes().getFnAttrs())
            .removeAttribute(SuspendsMark)));
    if (DISubprogram *Scope = To.getSubprogram())
      Scope->replaceLinkageName(MDString::get(To.getContext(), To.getName()));
  }

  BasicBlock *cutAfter(Point &At) {
    const Suspension *What = Marks.of(*At.Call);
    At.IsHop = What && What->Is == Suspension::Hop;
    At.Callee =
        What ? What->Callee : SplitOf(*At.Call->getCalledFunction()).Convention;
    At.Continuation =
        &declare(At.Callee.Results,
                 swift::continuationSuffix(At.IsHop, &At - Points.data()));
    At.Resumption =
        At.Call->getParent()->splitBasicBlock(At.Call->getNextNode());
    IRBuilder<> B(&At.Resumption->front());
    Value *All = PoisonValue::get(At.Call->getType());
    for (auto [Index, Type] : enumerate(At.Callee.Results.others())) {
      At.Results.push_back(B.Insert(new FreezeInst(PoisonValue::get(Type))));
      All = B.CreateInsertValue(All, At.Results.back(), Index);
    }
    for (User *By : make_early_inc_range(At.Call->users()))
      if (auto *Part = dyn_cast<ExtractValueInst>(By);
          Part && Part->getNumIndices() == 1) {
        Part->replaceAllUsesWith(At.Results[Part->getIndices().front()]);
        Part->eraseFromParent();
      }
    At.Call->replaceAllUsesWith(All);
    return At.Resumption;
  }

  Value *fieldOf(Value *Context, Extent Field, IRBuilderBase &B) const {
    return T.bytes(Field) ? B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Context,
                                                         T.bytes(Field))
                          : Context;
  }

  void lowerReturns() {
    for (BasicBlock &Block : Entry) {
      auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
      if (!Return)
        continue;
      IRBuilder<> B(Return);
      SmallVector<Value *> Results;
      Value *All = Return->getReturnValue();
      for (unsigned Index : seq(All->getType()->getStructNumElements()))
        Results.push_back(B.CreateExtractValue(All, Index));
      Value *Own = &Layout.context();
      emitTailCall(
          B, Convention.Results,
          B.CreateLoad(B.getPtrTy(),
                       fieldOf(Own, swift::task::ContinuationField, B)),
          withContext(Convention.Results, Own, Results));
      Return->eraseFromParent();
    }
  }

  CallInst *callRuntime(StringRef Name, Type *Result, Value *Argument,
                        IRBuilderBase &B) const {
    FunctionCallee Callee =
        M.getOrInsertFunction(Name, Result, Argument->getType());
    cast<Function>(Callee.getCallee())->setCallingConv(CallingConv::Swift);
    CallInst *Call = B.CreateCall(Callee, Argument);
    Call->setCallingConv(CallingConv::Swift);
    return Call;
  }

  Value *allocate(Value *Size, IRBuilderBase &B) const {
    return callRuntime(symbol::TaskAllocate, B.getPtrTy(),
                       B.CreateZExt(Size, B.getIntNTy(T.wordBits())), B);
  }

  /// Returns the context that the call will free, and adds the callee and all
  /// its arguments.
  Value *prepareCall(const Point &At, Value *&Callee,
                     SmallVector<Value *> &Arguments, IRBuilderBase &B) const {
    const Suspension *What = Marks.of(*At.Call);
    Value *Context = nullptr;
    if (!What) {
      swift::AsyncRecord Copy = SplitOf(*At.Call->getCalledFunction()).Whole;
      Callee = Copy.Entry;
      Context = allocate(B.getInt32(Copy.ContextSize), B);
      Arguments.assign(At.Call->arg_begin(), At.Call->arg_end());
    } else {
      Value *Pointer = At.Call->getArgOperand(Suspension::PointerOperand);
      Callee = At.Call->getArgOperand(Suspension::CalleeOperand);
      Arguments.assign(At.Call->arg_begin() + Suspension::FirstArgument,
                       At.Call->arg_end());
      if (What->Is == Suspension::AwaitInContext)
        return Pointer;
      if (!isa<Function>(Callee))
        Callee = swift::emitFunctionOf(Pointer, B);
      Context = allocate(swift::emitContextSizeOf(Pointer, B), B);
    }
    Arguments = withContext(At.Callee.Arguments, Context, Arguments);
    return Context;
  }

  void lower(Point &At) {
    BasicBlock *Block = At.Call->getParent();
    IRBuilder<> B(At.Call);
    Value *Own = &Layout.context();
    Value *Callee = nullptr;
    SmallVector<Value *> Arguments;
    if (At.IsHop) {
      Callee = M.getFunction(symbol::TaskSwitch);
      Arguments = withContext(At.Callee.Arguments, Own,
                              {At.Continuation, At.Call->getArgOperand(0),
                               At.Call->getArgOperand(1)});
    } else {
      Value *Context = prepareCall(At, Callee, Arguments, B);
      if (!CalleeField)
        CalleeField = Layout.add(T.WordSize, Align(T.WordSize));
      B.CreateStore(Context, Layout.addressOf(CalleeField, B));
      B.CreateStore(Own, fieldOf(Context, swift::task::ParentField, B));
      B.CreateStore(At.Continuation,
                    fieldOf(Context, swift::task::ContinuationField, B));
    }
    emitTailCall(B, At.Callee.Arguments, Callee, Arguments);
    Block->getTerminator()->dropDbgRecords();
    Block->getTerminator()->eraseFromParent();
    At.Call->eraseFromParent();
  }

  void fillContinuation(const Point &At) {
    Function &Piece = *At.Continuation;
    IRBuilder<> B(BasicBlock::Create(M.getContext(), "", &Piece));
    Value *Own = Piece.getArg(At.Callee.Results.contextIndex());
    if (!At.IsHop) {
      Own =
          B.CreateLoad(B.getPtrTy(), fieldOf(Own, swift::task::ParentField, B));
      // A backtrace finds the context of a frame there.
      B.CreateStore(Own,
                    B.CreateIntrinsic(Intrinsic::swift_async_context_addr, {}));
      callRuntime(
          symbol::TaskFree, B.getVoidTy(),
          B.CreateLoad(B.getPtrTy(),
                       fieldOf(Own, {0, static_cast<int64_t>(CalleeField)}, B)),
          B);
    }
    ValueToValueMapTy Map;
    for (Argument &Each : Entry.args())
      Map[&Each] = PoisonValue::get(Each.getType());
    Map[&Layout.context()] = Own;
    copyBody(Piece, Entry, At.Callee.Results, Map);
    B.CreateBr(cast<BasicBlock>(Map[At.Resumption]));
    for (auto [Result, Parameter] :
         zip_equal(At.Results, parametersBesideContext(Piece))) {
      auto *Copy = cast<Instruction>(Map[Result]);
      Copy->replaceAllUsesWith(Parameter);
      Copy->eraseFromParent();
    }
    for (Instruction &I :
         make_early_inc_range(*cast<BasicBlock>(Map[&Entry.front()])))
      if (isa<AllocaInst>(I))
        I.moveBefore(Piece.front().begin());
  }

  Function &Direct;
  Module &M = *Direct.getParent();
  Target T = Target::of(M);
  const Interface &Convention;
  const Markers &Marks;
  function_ref<const SplitFunction &(Function &)> SplitOf;
  Function &Entry;
  ContextLayout Layout;
  std::vector<Point> Points;
  /// Where the context of the callee is kept during an await.
  uint64_t CalleeField = 0;
};

} // namespace

SplitFunction
async::split(Function &Direct, const Interface &Convention,
             const Markers &Marks,
             function_ref<const SplitFunction &(Function &)> SplitOf) {
  return Splitter(Direct, Convention, Marks, SplitOf).run();
}
