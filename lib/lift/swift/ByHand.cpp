// swiftc reads metadata in a few fixed ways, and leaves the writing of it to
// the runtime. So addresses of metadata are followed forward from where they
// are made, and any other use of one is evidence:
//
//   let words = unsafeBitCast(C.self, to: UnsafeMutablePointer<Int>.self)
//   words[8] = words[9]                 a method is patched
//   words[8] == other[8]                a slot is read, as a closure may be
//   words[5]                            the descriptor leads to the fields
//
// Two more need no metadata in sight: following a relative pointer, and a call
// in Swift's convention from C or into it.
//
// A finding only ever keeps more. Addresses are followed through values,
// arguments, results and global variables, but not through other memory.

#include "abi/Libc.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Layout.h"
#include "abi/swift/Symbols.h"
#include "lift/Evidence.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;
using namespace xlto::swift;

/// Swift's `+` is an intrinsic that also tells of overflow.
static bool isSum(const Value *V, const Value *&Left, const Value *&Right) {
  return match(V, m_PtrAdd(m_Value(Left), m_Value(Right))) ||
         match(V, m_AddLike(m_Value(Left), m_Value(Right))) ||
         match(V, m_Intrinsic<Intrinsic::sadd_with_overflow>(m_Value(Left),
                                                             m_Value(Right))) ||
         match(V, m_Intrinsic<Intrinsic::uadd_with_overflow>(m_Value(Left),
                                                             m_Value(Right)));
}

/// What an address is computed from.
static const Value *originOf(const Value *V) {
  // Unreachable code may be circular.
  constexpr unsigned MaxSteps = 16;
  for (unsigned Step = 0; Step < MaxSteps; ++Step) {
    const Value *Left = nullptr;
    const Value *Right = nullptr;
    const WithOverflowInst *Checked = nullptr;
    if (const auto *Gep = dyn_cast<GEPOperator>(V))
      V = Gep->getPointerOperand();
    else if (isa<PtrToIntInst, IntToPtrInst, FreezeInst>(V) ||
             match(V, m_ExtractValue<0>(m_WithOverflowInst(Checked))))
      V = cast<User>(V)->getOperand(0);
    else if (isSum(V, Left, Right))
      V = isa<Constant>(Left) ? Right : Left;
    else
      break;
  }
  return V;
}

static bool findsAsyncFunction(const User &Sum) {
  return cast<Instruction>(Sum).getFunction()->getCallingConv() ==
             CallingConv::SwiftTail &&
         all_of(Sum.users(), [](const User *By) {
           const auto *Call = dyn_cast<CallBase>(By);
           return !isa<LoadInst, GetElementPtrInst, ICmpInst>(By) &&
                  (!Call || Call->getCallingConv() == CallingConv::SwiftTail);
         });
}

/// Whether this 32-bit number is added to the address that it came from.
static bool isRelativePointer(const LoadInst &Load) {
  if (!Load.getType()->isIntegerTy(32) || isInvariant(Load))
    return false;
  // Each distance, with what its address is computed from in that function.
  SmallSetVector<std::pair<const Value *, const Value *>, 8> Distances;
  Distances.insert({&Load, originOf(Load.getPointerOperand())});
  constexpr size_t MaxDistances = 256;
  for (size_t At = 0; At < std::min(Distances.size(), MaxDistances); ++At) {
    auto [Distance, Field] = Distances[At];
    for (const User *By : Distance->users()) {
      const Value *Left = nullptr;
      const Value *Right = nullptr;
      if (isSum(By, Left, Right) &&
          Distance->getType()->isIntegerTy(
              Load.getDataLayout().getPointerSizeInBits()) &&
          originOf(Left == Distance ? Right : Left) == Field &&
          // That is how every async call finds its function.
          !findsAsyncFunction(*By))
        return true;
      // The low bits may be flags, and a constant may be added first.
      if (isa<SExtInst, PHINode, SelectInst, FreezeInst>(By) ||
          match(By, m_And(m_Value(), m_Negative())) ||
          match(By, m_AddLike(m_Value(), m_ConstantInt())))
        Distances.insert({By, Field});
      // A helper may do the reading.
      if (const auto *Parameter = dyn_cast<Argument>(Field);
          Parameter && isa<ReturnInst>(By))
        for (const User *Caller : Parameter->getParent()->users())
          if (const auto *Call = dyn_cast<CallBase>(Caller);
              Call && Call->getCalledFunction() == Parameter->getParent())
            Distances.insert(
                {Call, originOf(Call->getArgOperand(Parameter->getArgNo()))});
    }
  }
  return false;
}

/// Whether this may call a method that was not read as swiftc reads one. clang
/// promises that each argument is defined, and swiftc never does.
static bool isCalledByClang(const CallBase &Call) {
  if (!Call.isIndirectCall())
    return false;
  std::optional<unsigned> Self = Signature(Call).self();
  return Self && Call.paramHasAttr(*Self, Attribute::NoUndef) &&
         !(isa<LoadInst>(Call.getCalledOperand()) &&
           isInvariant(*cast<LoadInst>(Call.getCalledOperand())));
}

static bool passesSwiftValuesToC(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && isRebound(*Callee) &&
         isSwiftConvention(Call.getCallingConv()) &&
         any_of(Call.args(), [](const Value *Each) {
           return Each->getType()->isPointerTy();
         });
}

static bool returnsMetadata(const Function &F) {
  return hasSuffix(F, suffix::Accessor) ||
         hasTrait(Trait::ReturnsMetadata, F.getName());
}

/// Whether a store of an address in metadata keeps a place in a vtable for
/// later, or fills the first word of what may be an object. swiftc does such
/// things only with the frames of coroutines.
static bool preparesPatch(const StoreInst &Store, const Target &T,
                          std::optional<int64_t> Offset) {
  const Function &F = *Store.getFunction();
  if (isAsync(F) || isContinuation(F) || isRamp(F))
    return false;
  return Offset == 0 ? isa<LoadInst>(Store.getPointerOperand())
                     : Offset >= T.bytes(layout::metadata::FirstClassMember) &&
                           isa<GEPOperator>(Store.getValueOperand());
}

namespace {

class Follower {
public:
  Follower(const Module &M, const Solution &Solved, World &Outside)
      : DL(M.getDataLayout()), T(Target::of(M)), Solved(Solved),
        Outside(Outside) {}

  /// `Offset` is from the metadata's address point. It is unset if it varies.
  void add(Value &V, std::optional<int64_t> Offset = 0) {
    auto [Entry, IsNew] = Offsets.try_emplace(&V, Offset);
    if (!IsNew && (!Entry->second || Entry->second == Offset))
      return;
    if (!IsNew)
      Entry->second = std::nullopt;
    Pending.push_back(&V);
  }

  void addResultsOf(Function &F, std::optional<int64_t> Offset = 0) {
    for (User *By : F.users())
      if (auto *Call = dyn_cast<CallBase>(By);
          Call && Call->getCalledOperand() == &F)
        add(*Call, Offset);
  }

  void run() {
    while (!Pending.empty()) {
      Value *V = Pending.pop_back_val();
      for (Use &Operand : V->uses())
        if (auto *I = dyn_cast<Instruction>(Operand.getUser());
            !I || Solved.isLive(*I->getFunction()))
          visit(Operand, Offsets.lookup(V));
    }
  }

private:
  void visit(Use &Operand, std::optional<int64_t> Offset) {
    User *By = Operand.getUser();
    auto MovedBy = [&](const APInt *Step) {
      return Offset && Step && Step->isSignedIntN(32)
                 ? std::optional(*Offset + Step->getSExtValue())
                 : std::nullopt;
    };
    const Value *Left = nullptr;
    const Value *Right = nullptr;
    if (auto *Gep = dyn_cast<GEPOperator>(By)) {
      APInt Step(DL.getIndexTypeSizeInBits(Gep->getType()), 0);
      if (Gep->getPointerOperand() == Operand)
        add(*By,
            MovedBy(Gep->accumulateConstantOffset(DL, Step) ? &Step : nullptr));
    } else if (isSum(By, Left, Right)) {
      const auto *Step = dyn_cast<ConstantInt>(Left == Operand ? Right : Left);
      add(*By, MovedBy(Step ? &Step->getValue() : nullptr));
    } else if (isa<PHINode, SelectInst, FreezeInst, PtrToIntOperator,
                   IntToPtrInst, GlobalAlias>(By) ||
               match(By, m_ExtractValue<0>(m_Value()))) {
      add(*By, Offset);
    } else if (auto *Load = dyn_cast<LoadInst>(By)) {
      visitRead(*Load, Offset);
    } else if (auto *Store = dyn_cast<StoreInst>(By)) {
      if (Operand.getOperandNo() == StoreInst::getPointerOperandIndex())
        visitWrite(*Store, Offset);
      else if (isa<GlobalVariable>(Store->getPointerOperand()))
        addLoadsOf(*Store->getPointerOperand(), Offset);
      else if (preparesPatch(*Store, T, Offset))
        visitWrite(*Store, std::nullopt);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(By)) {
      if (Operand.getOperandNo() == 0)
        visitWrite(*cast<Instruction>(By), isa<MemIntrinsic>(By) && Offset != 0
                                               ? std::nullopt
                                               : Offset);
    } else if (auto *Call = dyn_cast<CallBase>(By)) {
      Function *Callee = Call->getCalledFunction();
      if (Callee && !Callee->isDeclaration() &&
          Operand.getOperandNo() < Callee->arg_size())
        add(*Callee->getArg(Operand.getOperandNo()), Offset);
      else if (Callee && isRebound(*Callee) && !isMangled(Callee->getName()))
        note(Outside.PatchedSwift,
             Callee->getName() + " is given a type's metadata");
    } else if (auto *Return = dyn_cast<ReturnInst>(By);
               Return && !Operand->getType()->isStructTy()) {
      addResultsOf(*Return->getFunction(), Offset);
    }
  }

  void addLoadsOf(Value &Variable, std::optional<int64_t> Offset) {
    for (User *By : Variable.users())
      if (isa<LoadInst>(By))
        add(*By, Offset);
  }

  /// The same word may hold an object in another case of an enum, so the
  /// offsets of its first fields show nothing.
  void visitWrite(Instruction &Write, std::optional<int64_t> Offset) {
    if (!Offset || *Offset < 0 ||
        *Offset >= T.bytes(layout::metadata::FirstClassMember))
      note(Outside.PatchedSwift,
           Write.getFunction()->getName() + " may write to a type's metadata");
  }

  void visitRead(LoadInst &Load, std::optional<int64_t> Offset) {
    if (isInvariant(Load) ||
        DL.getTypeStoreSizeInBits(Load.getType()) != T.wordBits())
      return;
    StringRef Reader = Load.getFunction()->getName();
    // swiftc reads a superclass too, but only to read on from there.
    if (Offset == T.bytes(layout::metadata::ClassDescriptor) ||
        (Offset == T.bytes(layout::metadata::ValueDescriptor) &&
         any_of(Load.users(),
                IsaPred<GetElementPtrInst, CastInst, ReturnInst>) &&
         !any_of(Load.users(), isReadAsMetadata)))
      note(Outside.ReadsFields, Reader + " may read a type's descriptor");
    else if ((!Offset ||
              *Offset >= T.bytes(layout::metadata::FirstClassMember)) &&
             any_of(Load.users(), isUsedAsCode))
      note(Outside.PatchedSwift, Reader + " may read a vtable by hand");
  }

  static bool isReadAsMetadata(const User *Step) {
    return any_of(Step->users(), [](const User *By) {
      return isa<LoadInst>(By) && isInvariant(*cast<LoadInst>(By));
    });
  }

  /// Whether the word is compared with another, or called as C calls.
  static bool isUsedAsCode(const User *By) {
    if (isa<ICmpInst>(By))
      return none_of(By->operands(), [](const Value *Each) {
        return isa<Constant>(Each) && !isa<Function>(Each);
      });
    if (isa<IntToPtrInst>(By))
      return any_of(By->users(), isUsedAsCode);
    const auto *Call = dyn_cast<CallBase>(By);
    return Call && Call->isIndirectCall() &&
           !isSwiftConvention(Call->getCallingConv());
  }

  const DataLayout &DL;
  Target T;
  const Solution &Solved;
  World &Outside;
  DenseMap<Value *, std::optional<int64_t>> Offsets;
  SmallVector<Value *> Pending;
};

} // namespace

static void searchCode(Function &F, World &Outside) {
  for (Instruction &I : instructions(F)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    auto *Call = dyn_cast<CallBase>(&I);
    if (Load && isRelativePointer(*Load))
      note(Outside.ReadsFields, F.getName() + " may follow a relative pointer");
    if (Call && isCalledByClang(*Call))
      Outside.noteUnreadCalls(F.getName() +
                              " calls a Swift method from C or C++");
    if (Call && passesSwiftValuesToC(*Call)) {
      StringRef Callee = Call->getCalledOperand()->getName();
      std::string Why =
          (Callee + " is native code that is called as Swift").str();
      note(Outside.UnknownSwiftCode, Why);
      if (!isMangled(Callee))
        Outside.noteUnreadCalls(Why);
    }
  }
}

void swift::noteHandiwork(Module &M, const Program &P, const Solution &Solved,
                          World &Outside) {
  Follower Metadata(M, Solved, Outside);
  for (const Nominal &Type : P.nominals())
    if (Type.Metadata)
      Metadata.add(*Type.Metadata.Base, -Type.Metadata.Offset);
  // A witness table is like the part of a class that holds its methods.
  for (const Conformance &C : P.conformances())
    if (C.Table)
      Metadata.add(*C.Table,
                   P.target().bytes(layout::metadata::FirstClassMember));
  for (LoadInst *Load : Solved.metadataLoads())
    if (Solved.isLive(*Load->getFunction()))
      Metadata.add(*Load);
  for (Function &F : M) {
    if (returnsMetadata(F))
      Metadata.addResultsOf(F);
    else if (Solved.isLive(F))
      searchCode(F, Outside);
  }
  Metadata.run();
  for (StoreInst *Store : Solved.classChanges())
    if (Solved.isLive(*Store->getFunction()))
      note(Outside.PatchedSwift,
           Store->getFunction()->getName() + " may change an object's class");
}
