// A slot matters only if its function can be called, so the search starts from
// the indirect calls and walks back to the loads that feed them.
//
//   %class = load ptr, ptr %cat              the flow says that %cat is a Cat
//   %slot = getelementptr i8, ptr %class, i64 64
//   %purr = load ptr, ptr %slot, !invariant.load
//   call swiftcc void %purr(ptr swiftself %cat)      calls #Cat.1, or with no
//                                            flow, #"any method at +64 like
//                                            (s)"
//
// Soundness for witnesses: only a call with a witness's signature can reach a
// witness, and every such call passes the table as its last argument. So each
// such call is a site, wherever its callee came from. If the callee is not
// visibly loaded from that table, the site matches every offset.
//
// Soundness for class methods: a method looks just like a closure, and may be
// passed on as one, even to the runtime. So besides the loads that are called,
// each load that may read a vtable counts if its result is lost. swiftc marks
// every vtable load invariant. The optimizer drops that mark only when it
// merges two loads, and that leaves a phi or a select in the address.
//
// The flow of values narrows a site to the methods of known classes and
// protocols. Without it, a site matches by offset and signature.

#include "lift/swift/Dispatch.h"
#include "abi/swift/Convention.h"
#include "flow/swift/Flow.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;
using namespace xlto::swift;

/// The values that `V` can be, through phis and selects.
static SmallVector<Value *, 2> alternativesOf(Value *V) {
  SmallVector<Value *, 2> Leaves;
  SmallVector<Value *> Pending{V};
  SmallPtrSet<Value *, 4> Seen;
  while (!Pending.empty()) {
    Value *Next = Pending.pop_back_val();
    if (!Seen.insert(Next).second)
      continue;
    if (auto *Phi = dyn_cast<PHINode>(Next))
      append_range(Pending, Phi->incoming_values());
    else if (auto *Select = dyn_cast<SelectInst>(Next))
      Pending.append({Select->getTrueValue(), Select->getFalseValue()});
    else if (isa<FreezeInst, IntToPtrInst, PtrToIntInst>(Next))
      Pending.push_back(cast<Instruction>(Next)->getOperand(0));
    else
      Leaves.push_back(Next);
  }
  return Leaves;
}

namespace {

/// An address, as a distance from a value that is no address arithmetic.
struct Location {
  Value *Base;
  std::optional<int64_t> Offset;
};

} // namespace

static SmallVector<Location, 1> locationsOf(Value *Pointer,
                                            const DataLayout &DL) {
  SmallVector<Location, 1> Leaves;
  SmallVector<Location> Pending{{Pointer, 0}};
  SmallDenseMap<Value *, std::optional<int64_t>> Seen;
  while (!Pending.empty()) {
    auto [Next, Offset] = Pending.pop_back_val();
    // A value that is reached at two distances may be in a loop.
    if (auto [Entry, IsNew] = Seen.try_emplace(Next, Offset); !IsNew) {
      if (!Entry->second || Entry->second == Offset)
        continue;
      Entry->second = Offset = std::nullopt;
    }
    auto *Gep = dyn_cast<GetElementPtrInst>(Next);
    APInt Step(DL.getPointerSizeInBits(), 0);
    if (Gep && Offset && Gep->accumulateConstantOffset(DL, Step)) {
      Pending.push_back(
          {Gep->getPointerOperand(), *Offset + Step.getSExtValue()});
    } else if (Gep) {
      Pending.push_back({Gep->getPointerOperand(), std::nullopt});
    } else {
      for (Value *Each : alternativesOf(Next))
        (Each == Next ? static_cast<SmallVectorImpl<Location> &>(Leaves)
                      : Pending)
            .push_back({Each, Offset});
    }
  }
  return Leaves;
}

/// Whether the loaded value may be a function that goes somewhere other than
/// into a call of it.
static bool mayBeLostAsFunction(LoadInst &Load) {
  const DataLayout &DL = Load.getDataLayout();
  bool IsLost = false;
  SmallVector<Value *> Pending{&Load};
  SmallPtrSet<Value *, 8> Seen;
  while (!Pending.empty()) {
    Value *Next = Pending.pop_back_val();
    if (!Seen.insert(Next).second)
      continue;
    for (Use &Operand : Next->uses()) {
      User *By = Operand.getUser();
      if (auto *Read = dyn_cast<LoadInst>(By)) {
        // Code is never read, and an async function pointer only by halves.
        if (Read->getType()->isPointerTy() &&
            Next->stripInBoundsConstantOffsets() == &Load)
          return false;
        IsLost |= DL.getTypeStoreSize(Read->getType()) > 4;
      } else if (auto *Call = dyn_cast<CallBase>(By)) {
        IsLost |= !Call->isCallee(&Operand);
      } else if (isa<PHINode, SelectInst, GetElementPtrInst, CastInst,
                     BinaryOperator>(By)) {
        Pending.push_back(By);
      } else {
        IsLost |= !isa<ICmpInst>(By);
      }
    }
  }
  return IsLost;
}

namespace {

class SiteFinder {
public:
  SiteFinder(const DataLayout &DL, const Program &P, const Flow *Values)
      : DL(DL), P(P), Values(Values) {}

  Dispatch run(Function &F) {
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        visitCall(*Call);
      else if (auto *Load = dyn_cast<LoadInst>(&I))
        visitLoad(*Load);
      else if (auto *Store = dyn_cast<StoreInst>(&I);
               Store && isSurely(Store->getPointerOperand(), Shape::Instance))
        Result.ClassChanges.push_back(Store);
    return std::move(Result);
  }

private:
  Shapes shapesOf(Value *V) const {
    if (!Values)
      return Shapes::anything();
    // No call goes through nil.
    return Values->of(V).map(
        [](Shape S) { return S.Is == Shape::Number ? Shapes() : S; });
  }

  /// Whether `V` points to the start of such a thing, and to nothing else.
  bool isSurely(Value *V, Shape::Kind Kind) const {
    Shapes All = shapesOf(V);
    return !All.members().empty() && all_of(All.members(), [&](const Shape &S) {
      return S.Is == Kind && S.Offset == 0;
    });
  }

  void visitCall(CallBase &Call) {
    if (isa<Constant>(Call.getCalledOperand()))
      return;
    Signature Shape(Call);
    std::optional<unsigned> Self = Shape.self();
    if (!Self)
      return;
    for (Value *Callee : alternativesOf(Call.getCalledOperand())) {
      Value *Async = asyncPointerOf(Callee);
      for (Value *Source : alternativesOf(Async ? Async : Callee)) {
        auto *Load = dyn_cast<LoadInst>(Source);
        if (isa<Constant>(Source))
          continue;
        if (Shape.isWitness())
          addWitnessCall(Load, Call.getArgOperand(Call.arg_size() - 1),
                         Shape.text());
        else if (Load && !isClosure(*Load, Call.getArgOperand(*Self)))
          addVTableRead(*Load, Shape.text());
        else if (!Load && !isa<Argument, CallBase, ExtractValueInst>(Source))
          // Decoded from memory in a way that is not recognized.
          addVTablePattern(std::nullopt, Shape.text());
      }
    }
  }

  void visitLoad(LoadInst &Load) {
    if (Load.getType()->isIntOrPtrTy() && isSurely(&Load, Shape::Metadata))
      Result.MetadataLoads.push_back(&Load);
    if (Load.getType()->isPointerTy()) {
      if ((isInvariant(Load) || mayBeMergedVTableLoad(Load)) &&
          mayBeLostAsFunction(Load))
        addVTableRead(Load, /*Signature=*/"");
      return;
    }
    auto *Vector = dyn_cast<FixedVectorType>(Load.getType());
    if (Vector && Vector->isPtrOrPtrVectorTy() && isInvariant(Load))
      for (Location At : locationsOf(Load.getPointerOperand(), DL))
        for (unsigned Lane : seq(Vector->getNumElements()))
          addVTableRead(At, Lane * T.WordSize, /*Signature=*/"");
  }

  bool mayBeMergedVTableLoad(LoadInst &Load) const {
    Value *Pointer = Load.getPointerOperand();
    if (!isa<PHINode, SelectInst>(Pointer->stripInBoundsConstantOffsets()))
      return false;
    return any_of(locationsOf(Pointer, DL), [&](Location At) {
      auto *Isa = dyn_cast<LoadInst>(At.Base);
      return Isa && !isa<GetElementPtrInst>(Isa->getPointerOperand()) &&
             At.Offset >= T.bytes(layout::metadata::FirstClassMember);
    });
  }

  /// A stored closure is a function, and its context in the next word.
  bool isClosure(LoadInst &Function, Value *Self) const {
    auto *Context = dyn_cast<LoadInst>(Self);
    if (!Context || isInvariant(Function))
      return false;
    return Context->getPointerOperand()->getPointerOffsetFrom(
               Function.getPointerOperand(), DL) == T.WordSize;
  }

  bool isClassOfObject(Value *Metadata) const {
    auto *Isa = dyn_cast<LoadInst>(Metadata);
    return Isa &&
           all_of(shapesOf(Isa->getPointerOperand()).members(),
                  [](const Shape &S) { return S.Is == Shape::Instance; });
  }

  /// `Signature` is empty if the function is lost.
  void addVTableRead(LoadInst &Load, StringRef Signature) {
    ResolvedLoad Resolved{&Load, {}};
    bool IsResolved = true;
    for (Location At : locationsOf(Load.getPointerOperand(), DL)) {
      // No table is read from its first word, so the base is the address of a
      // slot, computed elsewhere.
      if (At.Offset == 0 && isInvariant(Load) && shapesOf(At.Base).isAnything())
        At.Offset = std::nullopt;
      IsResolved &= addVTableRead(At, 0, Signature, &Resolved.Lookups);
    }
    if (IsResolved)
      Result.Resolved.push_back(std::move(Resolved));
  }

  void addVTablePattern(std::optional<int64_t> Offset, StringRef Signature) {
    if (Offset && *Offset < T.bytes(layout::metadata::FirstClassMember))
      return;
    Result.Patterns.push_back({.Offset = Offset, .Signature = Signature.str()});
    Result.LibraryReads.push_back(Offset);
  }

  /// Returns whether the read is certain to yield one of `Lookups`.
  bool addVTableRead(Location At, int64_t Extra, StringRef Signature,
                     SmallVectorImpl<Lookup> *Lookups = nullptr) {
    auto OffsetFrom = [&](int64_t Start) -> std::optional<int64_t> {
      if (!At.Offset)
        return std::nullopt;
      return Start + *At.Offset + Extra;
    };

    Shapes Bases = shapesOf(At.Base);
    if (Bases.isAnything()) {
      // A constant that points at a slot counts as a call wherever it appears.
      if (!isa<Constant>(At.Base) || !At.Offset)
        addVTablePattern(OffsetFrom(0), Signature);
      else if (Address Fixed = resolveAddress(At.Base, DL))
        if (const Method *M = P.methodIn(Fixed + *OffsetFrom(0)))
          Result.Methods.push_back(M);
      return false;
    }

    bool IsResolved = true;
    for (const Shape &S : Bases.members()) {
      bool IsClass = S.Is == Shape::Metadata && S.Type->IsClass;
      std::optional<int64_t> Offset = OffsetFrom(S.Offset);
      const Method *M = IsClass && Offset ? S.Type->methodAt(*Offset) : nullptr;
      if (M) {
        Result.Methods.push_back(M);
        if (Lookups)
          Lookups->push_back({M, S.Type, S.IsExact, isClassOfObject(At.Base)});
        continue;
      }
      IsResolved = false;
      // After a downcast, code reads members that only a subclass has.
      if (IsClass && !(Offset && Offset < S.Type->MembersEnd))
        addVTablePattern(Offset, Signature);
      else if (IsClass || S.Is == Shape::Foreign)
        Result.LibraryReads.push_back(Offset);
    }
    return IsResolved;
  }

  void addWitnessCall(LoadInst *Load, Value *Table, StringRef Signature) {
    SmallVector<Value *, 2> Tables = alternativesOf(Table);
    SmallVector<Location, 1> Locations;
    if (Load)
      Locations = locationsOf(Load->getPointerOperand(), DL);
    bool ReadsTable =
        Load && all_of(Locations, [&](Location At) {
          return At.Offset >= T.WordSize &&
                 (isInvariant(*Load) || is_contained(Tables, At.Base));
        });
    if (!ReadsTable) {
      addWitnessRead({Table, std::nullopt}, Signature, nullptr);
      return;
    }
    ResolvedLoad Resolved{Load, {}};
    bool IsResolved = true;
    for (Location At : Locations)
      IsResolved &= addWitnessRead(At, Signature, &Resolved.Lookups);
    if (IsResolved)
      Result.Resolved.push_back(std::move(Resolved));
  }

  /// Returns whether the read is certain to yield one of `Lookups`.
  bool addWitnessRead(Location At, StringRef Signature,
                      SmallVectorImpl<Lookup> *Lookups) {
    auto AddPattern = [&](const Protocol *Proto,
                          std::optional<int64_t> Offset) {
      Result.Patterns.push_back({true, Proto, Offset, Signature.str()});
    };
    Shapes Tables = shapesOf(At.Base);
    if (Tables.isAnything()) {
      AddPattern(nullptr, At.Offset);
      return false;
    }

    bool IsResolved = true;
    for (const Shape &S : Tables.members()) {
      // Other shapes come from callers that never take this path.
      const Protocol *Proto = P.protocol(S.Proto);
      const Protocol::Requirement *R =
          Proto && At.Offset ? Proto->requirementAt(S.Offset + *At.Offset)
                             : nullptr;
      if (R && R->Function) {
        Result.Methods.push_back(R->Function);
        Lookups->push_back({R->Function});
        continue;
      }
      IsResolved = false;
      if (Proto && !At.Offset)
        AddPattern(Proto, std::nullopt);
    }
    return IsResolved;
  }

  const DataLayout &DL;
  const Program &P;
  const Target &T = P.target();
  const Flow *Values;
  Dispatch Result;
};

} // namespace

Dispatch swift::findDispatch(Function &F, const Program &P,
                             const Flow *Values) {
  return SiteFinder(F.getDataLayout(), P, Values).run(F);
}
