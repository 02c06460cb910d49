// Generic code asks the runtime for `Optional<T>` or `Array<T>` at each call,
// and a lookup takes some 300 instructions. Here it first looks in a small
// table of that generic type's own, at a place chosen by the arguments.
//
// Soundness: metadata holds its own arguments, so an entry is one word, and is
// checked against the question before it is used. Only complete metadata is
// entered, which answers a request for any state.

#include "abi/swift/Symbols.h"
#include "abi/swift/model/Types.h"
#include "passes/swift/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr uint64_t NumEntries = 16;

/// Those that take arguments besides the request.
static bool isGenericAccessor(const Function &F) {
  return hasSuffix(F, suffix::Accessor) && F.arg_size() > 1 &&
         F.getCallingConv() == CallingConv::Swift &&
         F.getReturnType()->isStructTy();
}

void xlto::keepAccessorsApart(Module &M) {
  for (Function &F : M)
    if (isGenericAccessor(F) && !F.isDeclaration() &&
        !F.hasFnAttribute(Attribute::AlwaysInline))
      F.addFnAttr(Attribute::NoInline);
}

static Function *makeCachedAccessor(Function &Accessor, const TypeDecl &Decl) {
  Module &M = *Accessor.getParent();
  LLVMContext &Context = M.getContext();
  Target T = Target::of(M);
  Function *Cached =
      Function::Create(Accessor.getFunctionType(), GlobalValue::InternalLinkage,
                       Accessor.getName() + ".cached", M);
  Cached->setCallingConv(CallingConv::Swift);
  Cached->setDoesNotThrow();
  Cached->addFnAttr(Attribute::OptimizeForSize);
  IRBuilder<> B(BasicBlock::Create(Context, "", Cached));
  auto *TableType = ArrayType::get(B.getPtrTy(), NumEntries);
  auto *Table = new GlobalVariable(
      M, TableType, /*isConstant=*/false, GlobalValue::InternalLinkage,
      Constant::getNullValue(TableType), Accessor.getName() + ".cache");
  auto WordAt = [&](Value *Base, int64_t Offset) {
    return B.CreateLoad(B.getPtrTy(), B.CreateConstInBoundsGEP1_64(
                                          B.getInt8Ty(), Base, Offset));
  };
  size_t Count = Decl.NumParameters + Decl.Tables.size();
  auto Argument = [&](size_t Index) -> Value * {
    if (Count <= MaxAccessorArguments)
      return Cached->getArg(1 + Index);
    return WordAt(Cached->getArg(1), T.WordSize * Index);
  };

  // The top bits of a product depend on all the bits below.
  constexpr uint32_t GoldenRatio = 0x9E3779B1;
  Value *Hash = nullptr;
  for (size_t Index : seq(Decl.NumParameters)) {
    Value *Bits = B.CreatePtrToInt(Argument(Index), B.getInt32Ty());
    Hash = B.CreateMul(Hash ? B.CreateAdd(Hash, Bits) : Bits,
                       B.getInt32(GoldenRatio));
  }
  Value *Slot = B.CreateInBoundsGEP(
      B.getPtrTy(), Table,
      B.CreateZExt(B.CreateLShr(Hash, 32 - Log2_64(NumEntries)),
                   B.getIntNTy(T.wordBits())));
  LoadInst *Entry = B.CreateLoad(B.getPtrTy(), Slot);
  Entry->setAtomic(AtomicOrdering::Acquire);

  auto *Miss = BasicBlock::Create(Context, "", Cached);
  auto Require = [&](Value *Condition) {
    auto *Next = BasicBlock::Create(Context, "", Cached, Miss);
    B.CreateCondBr(Condition, Next, Miss,
                   MDBuilder(Context).createLikelyBranchWeights());
    B.SetInsertPoint(Next);
  };
  Require(B.CreateIsNotNull(Entry));
  for (size_t Index : seq(Count))
    Require(B.CreateICmpEQ(
        WordAt(Entry, *Decl.ArgumentsOffset + T.WordSize * Index),
        Argument(Index)));
  B.CreateRet(B.CreateInsertValue(
      Constant::getNullValue(Accessor.getReturnType()), Entry, 0));

  B.SetInsertPoint(Miss);
  CallInst *Response = B.CreateCall(
      &Accessor, SmallVector<Value *>(make_pointer_range(Cached->args())));
  Response->setCallingConv(CallingConv::Swift);
  Value *IsComplete = B.CreateIsNull(B.CreateExtractValue(Response, 1));
  B.CreateStore(B.CreateSelect(IsComplete, B.CreateExtractValue(Response, 0),
                               ConstantPointerNull::get(B.getPtrTy())),
                Slot)
      ->setAtomic(AtomicOrdering::Release);
  B.CreateRet(Response);
  return Cached;
}

/// Other callers run once, and keep the answer themselves.
static bool mayRepeat(const CallInst &Call) {
  const Function &Caller = *Call.getFunction();
  return !Caller.hasMetadata(TypeGetterMark) &&
         !Caller.hasMetadata(TableGetterMark) &&
         !hasSuffix(Caller, suffix::Completion) &&
         !hasSuffix(Caller, suffix::Accessor) && !Caller.hasOptNone();
}

void xlto::cacheMetadata(Module &M, StandardLibrary &Library, Rewrites &Log) {
  Reader Data(M, Library);
  Declarations Decls(Data);
  SmallVector<Function *> Accessors;
  for (Function &F : M)
    if (isGenericAccessor(F) && !F.isInterposable())
      Accessors.push_back(&F);

  for (Function *Accessor : Accessors) {
    SmallVector<CallInst *> Calls;
    for (User *By : Accessor->users())
      if (auto *Call = dyn_cast<CallInst>(By);
          Call && Call->getCalledFunction() == Accessor && mayRepeat(*Call))
        Calls.push_back(Call);
    if (Calls.empty())
      continue;
    std::string Name =
        (Accessor->getName().drop_back(2) + suffix::TypeDescriptor).str();
    Address Descriptor = Accessor->isDeclaration()
                             ? Data.symbol(Name)
                             : Address{M.getNamedValue(Name)};
    const TypeDecl *Decl = Decls.type(Descriptor);
    if (!Decl || !Decl->NumParameters || !Decl->ArgumentsOffset ||
        (!Accessor->isDeclaration() && Decl->Accessor.Base != Accessor) ||
        !Log.allow("cache the metadata of " + Accessor->getName()))
      continue;
    Function *Cached = makeCachedAccessor(*Accessor, *Decl);
    for (CallInst *Call : Calls) {
      Call->setCalledFunction(Cached);
      // The table is memory of the program's own.
      Call->removeFnAttr(Attribute::Memory);
    }
  }
}
