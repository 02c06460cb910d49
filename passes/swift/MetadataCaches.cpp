// Generic code asks the runtime for `Optional<T>` or `(T, U)` at each call, and
// a lookup takes some 300 instructions. Here it first looks in a small table of
// that generic type's own, at a place chosen by the arguments. An entry that
// loses its place moves next door, so two types that share one both stay.
//
// Soundness: metadata holds its own arguments, so an entry is one word, and is
// checked against the question before it is used. Only complete metadata is
// entered, which answers a request for any state.

#include "abi/Libc.h"
#include "abi/swift/FastPaths.h"
#include "abi/swift/Layout.h"
#include "abi/swift/Symbols.h"
#include "abi/swift/model/Types.h"
#include "passes/swift/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr uint64_t NumEntries = 64;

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

namespace {

/// Where the metadata holds one of the words that it was asked for with.
struct KeyWord {
  /// The parameter, or the word of the array that the second parameter is.
  size_t Index;
  int64_t Offset;
};

} // namespace

static Function *makeCachedAccessor(Function &Accessor, ArrayRef<KeyWord> Key,
                                    size_t NumHashed, bool IsInArray) {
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
  auto Asked = [&](const KeyWord &Word) -> Value * {
    if (IsInArray)
      return WordAt(Cached->getArg(1), T.WordSize * Word.Index);
    return Cached->getArg(1 + Word.Index);
  };

  // The top bits of a product depend on all the bits below.
  constexpr uint32_t GoldenRatio = 0x9E3779B1;
  Value *Hash = nullptr;
  for (const KeyWord &Word : Key.take_front(NumHashed)) {
    Value *Bits = B.CreatePtrToInt(Asked(Word), B.getInt32Ty());
    Hash = B.CreateMul(Hash ? B.CreateAdd(Hash, Bits) : Bits,
                       B.getInt32(GoldenRatio));
  }
  Value *Home = B.CreateZExt(B.CreateLShr(Hash, 32 - Log2_64(NumEntries)),
                             B.getIntNTy(T.wordBits()));
  auto Slot = [&](Value *Index) {
    return B.CreateInBoundsGEP(B.getPtrTy(), Table, Index);
  };
  auto Load = [&](Value *Index) {
    LoadInst *Entry = B.CreateLoad(B.getPtrTy(), Slot(Index));
    Entry->setAtomic(AtomicOrdering::Acquire);
    return Entry;
  };
  auto ReturnIfAnswer = [&](Value *Entry) {
    auto *Miss = BasicBlock::Create(Context, "", Cached);
    auto Require = [&](Value *Condition) {
      auto *Next = BasicBlock::Create(Context, "", Cached, Miss);
      B.CreateCondBr(Condition, Next, Miss,
                     MDBuilder(Context).createLikelyBranchWeights());
      B.SetInsertPoint(Next);
    };
    Require(B.CreateIsNotNull(Entry));
    for (const KeyWord &Word : Key)
      Require(B.CreateICmpEQ(WordAt(Entry, Word.Offset), Asked(Word)));
    B.CreateRet(B.CreateInsertValue(
        Constant::getNullValue(Accessor.getReturnType()), Entry, 0));
    B.SetInsertPoint(Miss);
  };
  Value *Resident = Load(Home);
  ReturnIfAnswer(Resident);
  Value *NextDoor = B.CreateXor(Home, 1);
  Value *Neighbour = Load(NextDoor);
  ReturnIfAnswer(Neighbour);

  B.CreateStore(B.CreateSelect(B.CreateIsNull(Resident), Neighbour, Resident),
                Slot(NextDoor))
      ->setAtomic(AtomicOrdering::Release);
  CallInst *Response = B.CreateCall(
      &Accessor, SmallVector<Value *>(make_pointer_range(Cached->args())));
  Response->setCallingConv(CallingConv::Swift);
  Value *IsComplete = B.CreateIsNull(B.CreateExtractValue(Response, 1));
  B.CreateStore(B.CreateSelect(IsComplete, B.CreateExtractValue(Response, 0),
                               ConstantPointerNull::get(B.getPtrTy())),
                Slot(Home))
      ->setAtomic(AtomicOrdering::Release);
  B.CreateRet(Response);
  return Cached;
}

static SmallVector<CallInst *> repeatedCallsOf(Function &Accessor) {
  SmallVector<CallInst *> Calls;
  for (User *By : Accessor.users())
    if (auto *Call = dyn_cast<CallInst>(By);
        Call && Call->getCalledFunction() == &Accessor && mayRepeatQuery(*Call))
      Calls.push_back(Call);
  return Calls;
}

static void redirect(ArrayRef<CallInst *> Calls, Function *Cached) {
  for (CallInst *Call : Calls) {
    Call->setCalledFunction(Cached);
    // The table is memory of the program's own.
    Call->removeFnAttr(Attribute::Memory);
  }
}

/// The elements are followed by the labels, and by value witnesses that the
/// runtime may use or not.
static void cacheTuples(Function *Accessor, size_t NumElements, Rewrites &Log) {
  if (!Accessor || !Accessor->isDeclaration() || isRebound(*Accessor) ||
      Accessor->arg_size() != NumElements + 3 ||
      Accessor->getCallingConv() != CallingConv::Swift)
    return;
  SmallVector<CallInst *> Calls = repeatedCallsOf(*Accessor);
  if (Calls.empty() ||
      !Log.allow("cache the metadata of " + Accessor->getName()))
    return;
  Target T = Target::of(*Accessor->getParent());
  SmallVector<KeyWord> Key;
  for (size_t Index : seq(NumElements))
    Key.push_back({Index, T.bytes(layout::metadata::TupleElements) +
                              T.bytes(layout::metadata::TupleElementSize) *
                                  static_cast<int64_t>(Index)});
  // Equal labels at another address are a miss, and no worse.
  Key.push_back({NumElements, T.bytes(layout::metadata::TupleLabels)});
  redirect(Calls, makeCachedAccessor(*Accessor, Key, NumElements,
                                     /*IsInArray=*/false));
}

void xlto::cacheMetadata(Module &M, StandardLibrary &Library, Rewrites &Log) {
  Reader Data(M, Library);
  Declarations Decls(Data);
  SmallVector<Function *> Accessors;
  for (Function &F : M)
    if (isGenericAccessor(F) && !F.isInterposable())
      Accessors.push_back(&F);

  for (Function *Accessor : Accessors) {
    SmallVector<CallInst *> Calls = repeatedCallsOf(*Accessor);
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
    SmallVector<KeyWord> Key;
    for (size_t Index : seq(Decl->NumParameters + Decl->Tables.size()))
      Key.push_back(
          {Index, *Decl->ArgumentsOffset +
                      Data.target().WordSize * static_cast<int64_t>(Index)});
    redirect(Calls, makeCachedAccessor(*Accessor, Key, Decl->NumParameters,
                                       Key.size() > MaxAccessorArguments));
  }
  cacheTuples(M.getFunction(symbol::GetPairType), 2, Log);
  cacheTuples(M.getFunction(symbol::GetTripleType), 3, Log);
}
