// swiftc has split each async function into pieces that end in tail calls, and
// then optimized them. The pieces are inlined into one function, once each, and
// each tail call becomes a branch:
//
//   f(ctx):   c = alloc(size of g); c.parent = ctx;        f:  r = await g()
//             c.continuation = f1; tail g(c)                   hop(e)
//   f1(c, r): free(c); c.parent.r = r;                         return r
//             tail switch(c.parent, f2, e)
//   f2(ctx):  tail ctx.continuation(ctx, ctx.r)
//
// The function's own context becomes a stack slot. So does that of a callee
// whose start LLVM has inlined, if the rest is to be inlined too.
//
// Soundness: a header is written once, before the call, so its loads can be
// replaced. Control comes back to a frame only through the continuation that is
// stored beside the frame's address, or that is given to a hop. The join fails
// if that address, or the frame's own continuation, has any other use, or if
// the allocations on the task do not balance. The caller keeps the address of a
// callee's context only to free it.

#include "passes/swift/async/Join.h"
#include "abi/swift/Symbols.h"
#include "image/Image.h"
#include "passes/common/Copyable.h"
#include "passes/swift/async/Frame.h"
#include "passes/swift/async/TaskStack.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>

using namespace llvm;
using namespace xlto;
using namespace xlto::async;
using swift::asAsyncCall;
using swift::callsRuntime;
namespace symbol = swift::symbol;

/// In instructions.
static constexpr unsigned MaxSize = 3000;

static bool canJoin(Function &Piece, const Function &Entry) {
  for (auto Kind : {Attribute::SanitizeAddress, Attribute::SanitizeThread,
                    Attribute::SanitizeMemory, Attribute::SanitizeHWAddress})
    if (Piece.hasFnAttribute(Kind))
      return false;
  for (StringRef Name : {"target-cpu", "target-features"})
    if (Piece.getFnAttribute(Name) != Entry.getFnAttribute(Name))
      return false;
  return Piece.getCallingConv() == CallingConv::SwiftTail && canCopy(Piece) &&
         !Piece.hasPersonalityFn() && isInlineViable(Piece).isSuccess() &&
         all_of(instructions(Piece), [](Instruction &I) {
           if (auto *Slot = dyn_cast<AllocaInst>(&I))
             return Slot->isStaticAlloca();
           return !asAsyncCall(&I) || isa<ReturnInst>(I.getNextNode());
         });
}

static SmallVector<Value *> argumentsOf(CallInst &Call) {
  SmallVector<Value *> Arguments(Call.args());
  Arguments.erase(&Arguments[*swift::contextIndexIn(Call.getAttributes())]);
  return Arguments;
}

static std::optional<Parameters> parametersOf(const Function &F) {
  return Parameters::of(F.getFunctionType(), F.getAttributes());
}

/// The pieces appear as inlined in this.
static void describe(Function &Direct, const Function &Entry) {
  DISubprogram *Old = Entry.getSubprogram();
  if (!Old)
    return;
  DIBuilder Builder(*Direct.getParent(), /*AllowUnresolved=*/false,
                    Old->getUnit());
  DISubprogram *New = Builder.createFunction(
      Old->getFile(), Old->getName(), Direct.getName(), Old->getFile(),
      Old->getLine(),
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({})),
      Old->getLine(), DINode::FlagArtificial | DINode::FlagThunk,
      DISubprogram::toSPFlags(true, true, Old->isOptimized()));
  Builder.finalizeSubprogram(New);
  Direct.setSubprogram(New);
}

/// What was inferred of the first piece need not hold for the whole.
static void copyOptions(Function &Direct, const Function &Entry) {
  for (Attribute Each : Entry.getAttributes().getFnAttrs())
    if (Each.isStringAttribute() ||
        is_contained(
            {Attribute::UWTable, Attribute::OptimizeForSize, Attribute::MinSize,
             Attribute::NoInline, Attribute::NoRedZone, Attribute::StackProtect,
             Attribute::StackProtectStrong, Attribute::StackProtectReq},
            Each.getKindAsEnum()))
      Direct.addFnAttr(Each);
}

/// Promises that were made for one run of one piece.
static void dropPromises(Function &Direct) {
  for (Instruction &I : make_early_inc_range(instructions(Direct))) {
    I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    I.setMetadata(LLVMContext::MD_noalias, nullptr);
    if (isa<NoAliasScopeDeclInst>(I))
      I.eraseFromParent();
    else if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isTailCall())
      Call->setTailCall(false);
  }
}

/// The repair leaves these in a piece that is not itself described.
static void dropEntryLocations(ArrayRef<BasicBlock *> Blocks) {
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      for (DbgVariableRecord &Record :
           make_early_inc_range(filterDbgVars(I.getDbgRecordRange())))
        if (Record.getExpression()->isEntryValue())
          Record.eraseFromParent();
}

namespace {

struct Context {
  enum Kind : uint8_t {
    /// A stack slot: the function's own, or that of an inlined callee.
    Frame,
    /// A callee's, which stays on the task.
    OnTask,
    /// Stands for the context of any callee of `Parent` that has returned.
    Finished,
  };

  Kind Is;
  Value *Pointer;
  Context *Parent = nullptr;
  /// For the function's own context, a slot that stands for the caller's.
  Value *Continuation = nullptr;
  /// The async function pointer, if the context is only passed to that.
  Value *Awaited = nullptr;
  Context *FinishedCallee = nullptr;
};

class Joiner {
public:
  Joiner(swift::AsyncRecord Whole, Markers &Marks,
         function_ref<bool(Value *)> MayInline)
      : Entry(*Whole.Entry), Size(Whole.ContextSize), Marks(Marks),
        MayInline(MayInline) {}
  ~Joiner() {
    if (Body)
      Body->eraseFromParent();
  }

  std::optional<Joined> run() {
    std::optional<Parameters> Arguments = parametersOf(Entry);
    if (!Arguments || Size > MaxFrameSize)
      return std::nullopt;
    Body = makeFunction(Type::getVoidTy(Entry.getContext()), *Arguments);
    describe(*Body, Entry);
    IRBuilder<> B(BasicBlock::Create(Entry.getContext(), "", Body));
    Instruction *Start = B.CreateUnreachable();
    Context &Own =
        add({Context::Frame, makeFrame(Size), nullptr, makeStandIn()});
    branch(*Start, enter(Entry, Own),
           SmallVector<Value *>(make_pointer_range(Body->args())));
    // The list grows on the way.
    for (size_t At = 0; At < Visits.size(); ++At)
      if (!inlinePiece(Visits[At]))
        return std::nullopt;
    removeUnreachableBlocks(*Body);
    if (!hasOnlyFrameUses())
      return std::nullopt;
    Result.Original = {*Arguments, Results.value_or(Parameters::withContext(
                                       Entry.getContext(), {}))};
    finishSignature();
    if (!moveInlinedContexts())
      return std::nullopt;
    dropPromises(*Body);
    Result.Direct = std::exchange(Body, nullptr);
    return std::move(Result);
  }

private:
  /// A piece that is entered with a context. `Head` has a phi for each other
  /// argument that is not fixed.
  struct Visit {
    Function *Piece;
    Context *Given;
    std::vector<Constant *> Fixed;
    BasicBlock *Head = nullptr;
  };

  Function *makeFunction(Type *Returned, const Parameters &Arguments) {
    Function *F =
        Function::Create(FunctionType::get(Returned, Arguments.others(), false),
                         GlobalValue::InternalLinkage,
                         Entry.getName() + ".direct", Entry.getParent());
    F->setCallingConv(CallingConv::Swift);
    copyOptions(*F, Entry);
    F->addFnAttr(SuspendsMark);
    if (std::optional<unsigned> Self = Arguments.self())
      F->addParamAttr(*Self, Attribute::SwiftSelf);
    return F;
  }

  Context &add(Context New) {
    return *(ContextAt[New.Pointer] = &Contexts.emplace_back(New));
  }

  AllocaInst *makeFrame(uint64_t Bytes) {
    AllocaInst *Slot = makeSlot(*Body, Bytes);
    Slot->setMetadata(FrameMark, MDNode::get(Body->getContext(), {}));
    return Slot;
  }

  AllocaInst *makeStandIn() {
    return StandIns.emplace_back(makeSlot(*Body, 1));
  }

  BasicBlock *makeHead(ArrayRef<Type *> Types) {
    IRBuilder<> B(BasicBlock::Create(Body->getContext(), "", Body));
    for (Type *Each : Types)
      B.CreatePHI(Each, 1);
    B.CreateUnreachable();
    return B.GetInsertBlock();
  }

  /// Replaces `From`, and what follows it in its block.
  static void branch(Instruction &From, BasicBlock *Head,
                     ArrayRef<Value *> Arguments) {
    BasicBlock *Block = From.getParent();
    IRBuilder<> B(&From);
    Instruction *Jump = B.CreateBr(Head);
    for (auto [Phi, Argument] : zip_equal(Head->phis(), Arguments))
      Phi.addIncoming(Argument, Block);
    for (BasicBlock *Next : successors(Block))
      Next->removePredecessor(Block);
    // The inliner ends the lives of a piece's own slots after its tail call.
    while (&Block->back() != Jump) {
      Instruction &Last = Block->back();
      Last.dropDbgRecords();
      if (Last.isLifetimeStartOrEnd())
        Last.moveBefore(Jump->getIterator());
      else
        Last.eraseFromParent();
    }
  }

  BasicBlock *enter(Function &Piece, Context &Given,
                    std::vector<Constant *> Fixed = {}) {
    SmallVector<Type *> Types = parametersOf(Piece)->others();
    Fixed.resize(Types.size());
    BasicBlock *&Head = Heads[{&Piece, &Given, Fixed}];
    if (!Head)
      Visits.push_back({&Piece, &Given, Fixed, Head = makeHead(Types)});
    return Head;
  }

  BasicBlock *enterAfter(Context &Callee) {
    Context &Caller = *Callee.Parent;
    if (!Caller.FinishedCallee)
      Caller.FinishedCallee = &add({Context::Finished, makeStandIn(), &Caller});
    return enter(*cast<Function>(Callee.Continuation), *Caller.FinishedCallee);
  }

  bool inlinePiece(Visit Next) {
    Instructions += Next.Piece->getInstructionCount();
    if (Instructions > MaxSize || !canJoin(*Next.Piece, Entry))
      return false;
    Result.Pieces.push_back(Next.Piece);
    // The inliner would draw conclusions from a phi that is not complete.
    IRBuilder<> B(Next.Head->getTerminator());
    SmallVector<std::pair<Instruction *, PHINode *>> Opaque;
    SmallVector<Value *> Arguments;
    for (auto [Phi, Fixed] : zip(Next.Head->phis(), Next.Fixed)) {
      Opaque.emplace_back(B.CreateLoad(Phi.getType(), StandIns.front()), &Phi);
      Arguments.push_back(Fixed ? Fixed : cast<Value>(Opaque.back().first));
    }
    Arguments.insert(Arguments.begin() +
                         parametersOf(*Next.Piece)->contextIndex(),
                     Next.Given->Pointer);
    // The piece's blocks then come last.
    Next.Head->moveAfter(&Body->back());
    CallInst *Call = B.CreateCall(Next.Piece, Arguments);
    Call->setCallingConv(CallingConv::SwiftTail);
    if (DISubprogram *Scope = Body->getSubprogram())
      Call->setDebugLoc(DILocation::get(Body->getContext(), 0, 0, Scope));
    // swiftc returns with no tail call only after a call that never does.
    B.CreateIntrinsic(Intrinsic::trap, {});
    InlineFunctionInfo Info;
    if (!InlineFunction(*Call, Info).isSuccess())
      return false;
    for (auto [Load, Phi] : Opaque) {
      Load->replaceAllUsesWith(Phi);
      Load->eraseFromParent();
    }
    SmallVector<BasicBlock *> Blocks(
        make_pointer_range(make_range(Next.Head->getIterator(), Body->end())));

    dropEntryLocations(Blocks);
    if (Next.Given->Is == Context::Finished && !dropRelease(*Next.Head, Blocks))
      return false;
    if (!followHeaders(Blocks))
      return false;
    SmallVector<CallInst *> Exits;
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : *Block)
        if (CallInst *Exit = asAsyncCall(&I))
          Exits.push_back(Exit);
    return all_of(Exits, [&](CallInst *Exit) { return leaveBy(*Exit); });
  }

  /// A continuation starts by freeing the callee's context, which is now the
  /// await's job. Or else it leaves all to a function that it was merged into.
  bool dropRelease(BasicBlock &Head, ArrayRef<BasicBlock *> Blocks) {
    auto IsCall = [](Instruction &I) {
      return isa<CallInst>(I) && !isa<IntrinsicInst>(I);
    };
    auto PassesItOn = [&](Instruction &I) {
      CallInst *Exit = asAsyncCall(&I);
      Context *Passed =
          Exit ? ContextAt.lookup(swift::contextPassedBy(*Exit)) : nullptr;
      return Passed && Passed->Is == Context::Finished;
    };
    auto First = find_if(Head, IsCall);
    if (First == Head.end())
      return false;
    if (!callsRuntime(&*First, symbol::TaskFree))
      return PassesItOn(*First);
    First->eraseFromParent();
    return none_of(
        Blocks, [&](BasicBlock *Block) { return any_of(*Block, PassesItOn); });
  }

  /// Finds the contexts of callees, and replaces the loads from all headers.
  bool followHeaders(ArrayRef<BasicBlock *> Blocks) {
    SmallSetVector<Instruction *, 8> Done;
    for (size_t Before = SIZE_MAX; Before != Done.size() + ContextAt.size();) {
      Before = Done.size() + ContextAt.size();
      for (BasicBlock *Block : Blocks)
        for (Instruction &I : *Block) {
          if (Done.contains(&I) || (isa<PHINode>(I) && Block == Blocks.front()))
            continue;
          if (Value *Known = knownValueOf(I); Known && Done.insert(&I))
            I.replaceAllUsesWith(Known);
          if (isa<StoreInst>(I) && !visitStore(cast<StoreInst>(I), Done))
            return false;
        }
    }
    for (Instruction *I : Done)
      I->eraseFromParent();
    for (auto [Allocation, Slot] : std::exchange(NewFrames, {})) {
      Allocation->replaceAllUsesWith(Slot);
      ContextAt.erase(Allocation);
    }
    return true;
  }

  Value *knownValueOf(Instruction &I) {
    if (auto *Phi = dyn_cast<PHINode>(&I)) {
      Value *Same = Phi->hasConstantValue();
      return ContextAt.contains(Same) || is_contained(StandIns, Same) ? Same
                                                                      : nullptr;
    }
    auto *Load = dyn_cast<LoadInst>(&I);
    if (!Load || !Load->getType()->isPointerTy())
      return nullptr;
    auto [Base, Offset] = splitOffset(Load->getPointerOperand(), DL);
    Context *Read = ContextAt.lookup(Base);
    if (Read && Read->Parent && Offset == T.bytes(swift::task::ParentField))
      return Read->Parent->Pointer;
    return Read && Offset == T.bytes(swift::task::ContinuationField)
               ? Read->Continuation
               : nullptr;
  }

  /// Adds the stores that are to go to `Done`.
  bool visitStore(StoreInst &Store, SmallSetVector<Instruction *, 8> &Done) {
    Context *Stored = ContextAt.lookup(Store.getValueOperand());
    if (!Stored)
      return true;
    auto [Base, Offset] = splitOffset(Store.getPointerOperand(), DL);
    auto *Call = dyn_cast<CallInst>(Base);
    if (Call && Offset == T.bytes(swift::task::ParentField) &&
        callsRuntime(Call, symbol::TaskAllocate)) {
      if (Context *Known = ContextAt.lookup(Call))
        return Known->Parent == Stored;
      return addCallee(*Call, *Stored, Store, Done);
    }
    // The first is for backtraces. The second keeps an address to free it.
    bool IsNote =
        Call && Call->getIntrinsicID() == Intrinsic::swift_async_context_addr;
    if (IsNote || (Stored->Parent && ContextAt.lookup(Base) == Stored->Parent &&
                   (Stored->Is != Context::OnTask || Stored->Awaited)))
      Done.insert(&Store);
    return true;
  }

  StoreInst *onlyStoreOfContinuation(CallInst &Allocation) const {
    SmallVector<User *, 1> Stores;
    for (User *Field : Allocation.users())
      if (isa<GetElementPtrInst>(Field) &&
          splitOffset(Field, DL).second ==
              T.bytes(swift::task::ContinuationField))
        copy_if(Field->users(), std::back_inserter(Stores), IsaPred<StoreInst>);
    return Stores.size() == 1 ? cast<StoreInst>(Stores[0]) : nullptr;
  }

  bool addCallee(CallInst &Allocation, Context &Caller, StoreInst &OfParent,
                 SmallSetVector<Instruction *, 8> &Done) {
    StoreInst *OfNext = onlyStoreOfContinuation(Allocation);
    auto *Next =
        OfNext ? dyn_cast<Function>(OfNext->getValueOperand()) : nullptr;
    if (!Next || !parametersOf(*Next) || Caller.Is == Context::Finished)
      return false;
    Context New{Context::OnTask, &Allocation, &Caller, Next};
    if (Caller.Is == Context::OnTask) {
      add(New);
      return true;
    }
    Done.insert(&OfParent);
    Done.insert(OfNext);
    Value *Pointer = swift::contextAllocatedBy(Allocation);
    std::optional<swift::AsyncRecord> Record = swift::readAsyncRecord(Pointer);
    if (swift::isOnlyPassedOn(Allocation)) {
      add(New).Awaited = Pointer;
      return true;
    }
    // LLVM may have copied the call, but each copy has the same continuation.
    Context *&Inlined = InlinedCallees[{&Caller, Next, Pointer}];
    if (!Inlined && Record && !isInside(Caller, *Next) &&
        frameSizeOf(*Body) + Record->ContextSize <= 2 * MaxFrameSize &&
        MayInline(Pointer))
      Inlined =
          &add({Context::Frame, makeFrame(Record->ContextSize), &Caller, Next});
    if (!Inlined) {
      add(New);
      return true;
    }
    Result.HasInlined = true;
    ContextAt[&Allocation] = Inlined;
    FrameFor[&Allocation] = cast<AllocaInst>(Inlined->Pointer);
    NewFrames.emplace_back(&Allocation, Inlined->Pointer);
    return true;
  }

  static bool isInside(const Context &Frame, const Function &Continuation) {
    for (const Context *Each = &Frame; Each; Each = Each->Parent)
      if (Each->Continuation == &Continuation)
        return true;
    return false;
  }

  bool leaveBy(CallInst &Exit) {
    Context *Passed = ContextAt.lookup(swift::contextPassedBy(Exit));
    std::optional<Parameters> Sent =
        Parameters::of(Exit.getFunctionType(), Exit.getAttributes());
    if (!Passed || !Sent)
      return false;
    bool IsInFrame = !Passed->Parent || Passed->Parent->Is == Context::Frame;
    if (IsInFrame && Exit.getCalledOperand() == Passed->Continuation)
      return Passed->Parent ? resume(Exit, *Sent, *Passed)
                            : addReturn(Exit, *Sent);
    if (Passed->Is == Context::OnTask)
      return await(Exit, *Sent, *Passed);
    if (callsRuntime(&Exit, symbol::TaskSwitch))
      return Passed->Is == Context::Frame && hop(Exit, *Passed);

    // A merged function is given its continuations as arguments.
    Function *Piece = Exit.getCalledFunction();
    if (!Piece || parametersOf(*Piece) != Sent)
      return false;
    SmallVector<Value *> Arguments = argumentsOf(Exit);
    std::vector<Constant *> Fixed;
    for (Value *Each : Arguments)
      Fixed.push_back(isa<ConstantData>(Each) ? nullptr
                                              : dyn_cast<Constant>(Each));
    branch(Exit, enter(*Piece, *Passed, Fixed), Arguments);
    return true;
  }

  bool hop(CallInst &Exit, Context &Frame) {
    Parameters None = Parameters::withContext(Body->getContext(), {});
    SmallVector<Value *> Arguments = argumentsOf(Exit);
    auto *Next =
        Arguments.size() == 3 ? dyn_cast<Function>(Arguments[0]) : nullptr;
    if (!Next || parametersOf(*Next) != None)
      return false;
    IRBuilder<> B(&Exit);
    Instruction *Hop = Marks.emit(
        B,
        {Suspension::Hop,
         {*Parameters::of(Exit.getFunctionType(), Exit.getAttributes()), None}},
        ArrayRef(Arguments).drop_front());
    branch(Exit, enter(*Next, Frame), {});
    moveToEnd(*Hop);
    return true;
  }

  /// The piece's own slots die before it suspends.
  static void moveToEnd(Instruction &Call) {
    Call.moveBefore(Call.getParent()->getTerminator()->getIterator());
  }

  bool addReturn(CallInst &Exit, const Parameters &Sent) {
    if (Results && Results != Sent)
      return false;
    if (!std::exchange(Results, Sent))
      Return = makeHead(Sent.others());
    branch(Exit, cast<BasicBlock>(Return), argumentsOf(Exit));
    return true;
  }

  /// An inlined callee returns.
  bool resume(CallInst &Exit, const Parameters &Sent, Context &Callee) {
    auto Sources = matchRegisters(
        Sent, *parametersOf(*cast<Function>(Callee.Continuation)));
    Function *Free = Body->getParent()->getFunction(symbol::TaskFree);
    if (!Sources || !Free)
      return false;
    SmallVector<Value *> Given = argumentsOf(Exit), Arguments;
    for (unsigned Source : *Sources)
      Arguments.push_back(Given[Source]);
    IRBuilder(&Exit)
        .CreateCall(Free, Callee.Pointer)
        ->setCallingConv(Free->getCallingConv());
    branch(Exit, enterAfter(Callee), Arguments);
    return true;
  }

  bool await(CallInst &Exit, const Parameters &Sent, Context &Passed) {
    Context *Callee = &Passed;
    while (Callee->Parent->Is == Context::OnTask)
      Callee = Callee->Parent;
    Suspension What{
        Callee->Awaited ? Suspension::Await : Suspension::AwaitInContext,
        {Sent, *parametersOf(*cast<Function>(Callee->Continuation))}};
    SmallVector<Value *> Operands{Callee->Pointer, Exit.getCalledOperand()};
    if (Callee->Awaited) {
      Operands[Suspension::PointerOperand] = Callee->Awaited;
      if (!isa<Function>(Exit.getCalledOperand()))
        Operands[Suspension::CalleeOperand] =
            Constant::getNullValue(Callee->Pointer->getType());
      append_range(Operands, argumentsOf(Exit));
    } else {
      append_range(Operands, Exit.args());
    }

    // The copies of one await meet again, so that the callee is inlined once.
    BasicBlock *Alone = nullptr;
    BasicBlock *&Head =
        Callee->Awaited ? Awaits[{Callee->Parent, Callee->Continuation,
                                  Sent.Type, Sent.Attributes.getRawPointer(),
                                  dyn_cast<Constant>(Callee->Awaited)}]
                        : Alone;
    if (!Head)
      Head = emitAwait(Exit, What, Operands, enterAfter(*Callee));
    branch(Exit, Head, Callee->Awaited ? Operands : ArrayRef<Value *>());
    return true;
  }

  BasicBlock *emitAwait(CallInst &Exit, const Suspension &What,
                        SmallVector<Value *> Operands, BasicBlock *Next) {
    bool IsShared = What.Is == Suspension::Await;
    SmallVector<Type *> Types;
    for (Value *Each : IsShared ? Operands : ArrayRef<Value *>())
      Types.push_back(Each->getType());
    BasicBlock *Head = makeHead(Types);
    for (auto [Operand, Phi] : zip(Operands, Head->phis()))
      Operand = &Phi;
    IRBuilder<> B(Head->getTerminator());
    B.SetCurrentDebugLocation(Exit.getDebugLoc());
    CallInst *Await = Marks.emit(B, What, Operands);
    SmallVector<Value *> Given;
    for (unsigned Index : seq(Await->getType()->getStructNumElements()))
      Given.push_back(B.CreateExtractValue(Await, Index));
    branch(*Head->getTerminator(), Next, Given);
    return Head;
  }

  /// Whether nothing is left that needs a header, or the address of a context
  /// that is gone. Erases the stand-ins and the contexts of awaits.
  bool hasOnlyFrameUses() {
    SmallVector<WeakTrackingVH> Unused;
    for (Instruction &I : instructions(*Body))
      if (isa<GetElementPtrInst, IntToPtrInst>(I) ||
          (isa<PHINode>(I) && I.getParent() != Return) ||
          (isa<IntrinsicInst>(I) && cast<IntrinsicInst>(I).getIntrinsicID() ==
                                        Intrinsic::swift_async_context_addr))
        Unused.push_back(&I);
    for (WeakTrackingVH &Each : Unused)
      if (auto *I = cast_or_null<Instruction>(Each); I && I->use_empty()) {
        salvageDebugInfo(*I);
        I->eraseFromParent();
      }

    // An old continuation would look for its values in the old frame.
    SmallPtrSet<Value *, 8> Replaced;
    for (const Context &Each : Contexts)
      if (Each.Parent && Each.Parent->Is == Context::Frame)
        Replaced.insert(Each.Continuation);
    for (Instruction &I : make_early_inc_range(instructions(*Body))) {
      if (any_of(I.operands(), [&](Value *V) { return Replaced.contains(V); }))
        return false;
      Context *Own = ContextAt.lookup(&I);
      if ((Own && Own->Awaited) || is_contained(StandIns, &I)) {
        if (!I.use_empty())
          return false;
        I.eraseFromParent();
      } else if (Own && Own->Is == Context::Frame &&
                 !all_of(I.users(), [&](User *By) {
                   return isBehindHeader(*By, cast<AllocaInst>(I));
                 })) {
        return false;
      }
    }
    return true;
  }

  bool isBehindHeader(User &By, AllocaInst &Frame) const {
    auto [Base, Offset] = isa<GetElementPtrInst>(By)
                              ? splitOffset(&By, DL)
                              : std::pair<Value *, int64_t>();
    return callsRuntime(&By, symbol::TaskFree) ||
           (Base == &Frame && Offset >= T.bytes(swift::task::Header) &&
            std::cmp_less_equal(Offset,
                                Frame.getAllocationSize(DL)->getFixedValue()));
  }

  void finishSignature() {
    auto *Returned =
        StructType::get(Body->getContext(), Result.Original.Results.others());
    Function *Typed = makeFunction(Returned, Result.Original.Arguments);
    Typed->splice(Typed->end(), Body);
    for (auto [Old, New] : zip(Body->args(), Typed->args()))
      Old.replaceAllUsesWith(&New);
    Typed->setSubprogram(Body->getSubprogram());
    Typed->takeName(Body);
    std::exchange(Body, Typed)->eraseFromParent();

    auto *Last = cast_or_null<BasicBlock>(Return);
    if (!Last)
      return;
    Last->getTerminator()->eraseFromParent();
    IRBuilder<> B(Last);
    Value *All = PoisonValue::get(Returned);
    for (auto [Index, Phi] :
         enumerate(to_vector(make_pointer_range(Last->phis()))))
      All = B.CreateInsertValue(All, Phi, Index);
    B.CreateRet(All);
  }

  bool moveInlinedContexts() {
    std::optional<std::vector<TaskBlock>> Blocks = findTaskBlocks(*Body, Marks);
    if (!Blocks)
      return false;
    for (const TaskBlock &Block : *Blocks) {
      AllocaInst *Slot = FrameFor.lookup(Block.Allocations.front());
      if ((Slot && Block.IsAwaitedIn) ||
          any_of(Block.Allocations,
                 [&](CallInst *Each) { return FrameFor.lookup(Each) != Slot; }))
        return false;
      if (Slot)
        moveToSlot(Block, *Slot);
    }
    return true;
  }

  Function &Entry;
  uint64_t Size;
  Markers &Marks;
  function_ref<bool(Value *)> MayInline;
  const DataLayout &DL = Entry.getDataLayout();
  Target T = Target::of(*Entry.getParent());

  Function *Body = nullptr;
  Joined Result;
  unsigned Instructions = 0;
  std::vector<Visit> Visits;
  std::map<std::tuple<Function *, Context *, std::vector<Constant *>>,
           BasicBlock *>
      Heads;
  std::map<std::tuple<Context *, Value *, Type *, void *, Constant *>,
           BasicBlock *>
      Awaits;
  std::optional<Parameters> Results;
  /// Null if the function never returns.
  WeakVH Return;

  std::deque<Context> Contexts;
  DenseMap<const Value *, Context *> ContextAt;
  SmallVector<AllocaInst *> StandIns;
  std::map<std::tuple<Context *, Function *, Value *>, Context *>
      InlinedCallees;
  /// The allocations that are replaced by the frames of inlined callees.
  DenseMap<const CallInst *, AllocaInst *> FrameFor;
  SmallVector<std::pair<CallInst *, Value *>> NewFrames;
};

} // namespace

std::optional<Joined> async::join(swift::AsyncRecord Whole, Markers &Marks,
                                  function_ref<bool(Value *)> MayInline) {
  return Joiner(Whole, Marks, MayInline).run();
}
