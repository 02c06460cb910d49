// A compiler loads a slot and calls it at once. The optimizer may then merge
// loads into a phi or a select, or move one into the callers of an internal
// function, but it never puts the value in memory. So following the callee back
// through those finds every load of a virtual call.

#include "lift/tables/Sites.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::tables;

static constexpr size_t MaxOrigins = 256;

/// Visits what `V` is a copy of, and returns whether that is all of them.
static bool forEachSource(Value &V, function_ref<void(Value &)> Visit) {
  if (auto *Merge = dyn_cast<PHINode>(&V)) {
    for (Value *Incoming : Merge->incoming_values())
      Visit(*Incoming);
    return true;
  }
  if (auto *Choice = dyn_cast<SelectInst>(&V)) {
    Visit(*Choice->getTrueValue());
    Visit(*Choice->getFalseValue());
    return true;
  }
  if (isa<FreezeInst, IntToPtrInst, PtrToIntInst>(V)) {
    Visit(*cast<Instruction>(V).getOperand(0));
    return true;
  }
  return false;
}

/// The distances that a step may add, or none if they are not known. The
/// optimizer merges two calls into one that chooses its slot.
static SmallVector<int64_t, 2> shiftsOf(GEPOperator &Step,
                                        const DataLayout &DL) {
  unsigned Bits = DL.getIndexTypeSizeInBits(Step.getType());
  SmallMapVector<Value *, APInt, 4> Indexes;
  APInt Fixed(Bits, 0);
  if (!Step.collectOffset(DL, Bits, Indexes, Fixed) || Indexes.size() > 1 ||
      !Fixed.isSignedIntN(32))
    return {};
  if (Indexes.empty())
    return {Fixed.getSExtValue()};
  SmallVector<int64_t, 2> Shifts;
  auto [Index, Scale] = Indexes.front();
  bool AreFixed = isa<PHINode, SelectInst>(Index) && Scale.isSignedIntN(16);
  forEachSource(*Index, [&](Value &Choice) {
    auto *Number = dyn_cast<ConstantInt>(&Choice);
    AreFixed &= Number && Number->getValue().isSignedIntN(32);
    if (AreFixed)
      Shifts.push_back(Fixed.getSExtValue() +
                       Scale.getSExtValue() * Number->getSExtValue());
  });
  return AreFixed ? Shifts : SmallVector<int64_t, 2>();
}

SmallVector<Read, 1> tables::placesOf(Value &Address, const DataLayout &DL) {
  constexpr size_t MaxOffsets = 8;
  SmallVector<Read, 1> Places;
  SmallDenseMap<Value *, SmallVector<std::optional<int64_t>, 1>> Seen;
  SmallVector<Read> Pending{{&Address, 0}};
  while (!Pending.empty()) {
    auto [V, Offset] = Pending.pop_back_val();
    // A loop that steps the pointer meets it at ever more offsets.
    auto &Earlier = Seen[V];
    if (Earlier.size() >= MaxOffsets)
      Offset = std::nullopt;
    if (is_contained(Earlier, Offset) || is_contained(Earlier, std::nullopt))
      continue;
    Earlier.push_back(Offset);
    if (Seen.size() > MaxOrigins)
      return {{&Address, std::nullopt}};

    // Each constant place in a table counts as an address point.
    if (resolveAddress(V, DL)) {
      Places.push_back({V, Offset});
      continue;
    }
    if (auto *Step = dyn_cast<GEPOperator>(V)) {
      SmallVector<int64_t, 2> Shifts = shiftsOf(*Step, DL);
      if (!Offset || Shifts.empty())
        Pending.push_back({Step->getPointerOperand(), std::nullopt});
      else
        for (int64_t Shift : Shifts)
          Pending.push_back({Step->getPointerOperand(), *Offset + Shift});
    } else if (!forEachSource(*V, [&](Value &Source) {
                 Pending.push_back({&Source, Offset});
               })) {
      Places.push_back({V, Offset});
    }
  }
  return Places;
}

namespace {

/// What type-based alias analysis says of a load.
struct Access {
  StringRef Type;
  /// Whether it is a field of a struct, and not the first.
  bool IsLaterField = false;
  bool IsField = false;

  explicit Access(const Value &V) {
    const auto *Load = dyn_cast<LoadInst>(&V);
    const MDNode *Tag =
        Load ? Load->getMetadata(LLVMContext::MD_tbaa) : nullptr;
    if (!Tag || Tag->getNumOperands() < 3)
      return;
    const auto *Node = dyn_cast<MDNode>(Tag->getOperand(1));
    const auto *Name = Node ? dyn_cast<MDString>(Node->getOperand(0)) : nullptr;
    if (!Name)
      return;
    Type = Name->getString();
    IsField = Tag->getOperand(0) != Tag->getOperand(1);
    IsLaterField = !mdconst::extract<ConstantInt>(Tag->getOperand(2))->isZero();
  }

  bool isUntyped() const { return Type.empty() || Type == "omnipotent char"; }
  bool isVtable() const { return Type == "vtable pointer"; }
  /// The types under which code handles the address of a function.
  bool isWord() const {
    return is_contained<StringRef>(
        {"", "omnipotent char", "any pointer", "long", "long long"}, Type);
  }
};

} // namespace

bool tables::mayBeVtable(const Value &Table) {
  if (isa<Constant, AllocaInst>(Table))
    return false;
  Access Tag(Table);
  return !Tag.IsLaterField &&
         (Tag.isWord() || Tag.isVtable() || Tag.Type.starts_with("any p") ||
          Tag.Type.starts_with("p1 long"));
}

bool tables::mayLoadSlot(const LoadInst &Load) {
  return (Load.getType()->isPtrOrPtrVectorTy() ||
          Load.getType()->isIntOrIntVectorTy(
              Load.getDataLayout().getPointerSizeInBits())) &&
         Access(Load).isWord();
}

bool tables::isMarkedVtable(const Value &Table) {
  return Access(Table).isVtable();
}

bool tables::isReadByCast(const Value &Table) {
  Access Tag(Table);
  return !Tag.IsField && !Tag.isUntyped();
}

bool tables::isMadeByClang(const Function &F) {
  // Of the compilers here, only clang and swiftc write this attribute.
  return F.hasFnAttribute("no-trapping-math") &&
         !swift::isSwiftConvention(F.getCallingConv()) &&
         !swift::isMangled(F.getName());
}

/// As with `-fno-strict-aliasing`. Rust has no such marks either, but also no
/// object that starts with its table.
static bool isUntypedC(const Function &F) {
  if (!isMadeByClang(F))
    return false;
  size_t Searched = 0;
  for (const Instruction &I : instructions(F)) {
    if (I.hasMetadata(LLVMContext::MD_tbaa) ||
        I.hasMetadata(LLVMContext::MD_tbaa_struct))
      return false;
    if (++Searched == MaxOrigins)
      break;
  }
  return true;
}

bool tables::mayBeReadByHand(const Value &Table, const LoadInst *Slot) {
  const auto *Load = dyn_cast<LoadInst>(&Table);
  Access Tag(Table);
  if (!Load || Tag.IsLaterField || isa<Constant>(Load->getPointerOperand()))
    return false;
  if (Tag.Type == "any p2 pointer" ||
      (Slot && !Tag.IsField && Tag.Type.starts_with("p1 long")))
    return true;
  // `memcpy` leaves no type, but then the slot may have one.
  if (!Tag.isUntyped() || isa<GEPOperator>(Load->getPointerOperand()))
    return false;
  return (Slot && Access(*Slot).Type == "any pointer") ||
         isUntypedC(*Load->getFunction());
}

bool tables::mayLoadTypeInfo(const LoadInst &Load, const Value &Table) {
  if (Access(Load).Type.contains("type_info"))
    return true;
  if (!mayLoadSlot(Load) || !mayBeVtable(Table))
    return false;
  return Load.getType()->isPtrOrPtrVectorTy()
             ? isa<LoadInst>(Table) || !Load.hasMetadata(LLVMContext::MD_tbaa)
             : mayBeReadByHand(Table, &Load);
}

bool tables::mayBeLostAsFunction(const LoadInst &Load) {
  // No program reads or indexes code, or multiplies its address.
  return !isOnlyCalled(Load) && !all_of(Load.users(), IsaPred<CmpInst>) &&
         none_of(Load.users(), [&](const User *By) {
           return getPointerOperand(By) == &Load || isa<BinaryOperator>(By);
         });
}

bool tables::isComparedWithSlot(LoadInst &Load, std::optional<int64_t> Offset) {
  return Offset && any_of(Load.users(), [&](User *By) {
           auto *Compare = dyn_cast<ICmpInst>(By);
           if (!Compare || !Compare->isEquality())
             return false;
           Value *Other = Compare->getOperand(Compare->getOperand(0) == &Load);
           auto *Twin = dyn_cast<LoadInst>(Other);
           if (!Twin)
             return isa<Function>(Other);
           return Twin->getType()->isPointerTy() &&
                  any_of(placesOf(*Twin->getPointerOperand(),
                                  Load.getDataLayout()),
                         [&](Read Place) {
                           return Place.Offset == Offset &&
                                  isa<LoadInst>(Place.Table) &&
                                  mayBeVtable(*Place.Table);
                         });
         });
}

bool tables::isOnlyCalled(const Instruction &Loaded) {
  SmallSetVector<const Instruction *, 8> Copies;
  Copies.insert(&Loaded);
  for (size_t Next = 0; Next < Copies.size() && Next < MaxOrigins; ++Next)
    for (const Use &Operand : Copies[Next]->uses()) {
      const auto *By = cast<Instruction>(Operand.getUser());
      const auto *Call = dyn_cast<CallBase>(By);
      if (isa<PHINode, SelectInst, FreezeInst>(By))
        Copies.insert(By);
      else if (!Call || !Call->isCallee(&Operand))
        return false;
    }
  return Copies.size() <= MaxOrigins;
}

StringRef tables::testedClassOf(const Value &Table, const CallBase &Call) {
  const auto *Loaded = dyn_cast<Instruction>(&Table);
  if (!Loaded || Loaded->getFunction() != Call.getFunction())
    return "";
  // What is assumed in the load's own block holds from there on.
  auto IsAssumedFirst = [&](const User *By) {
    const auto *Assume = dyn_cast<AssumeInst>(By);
    return Assume && Assume->getParent() == Loaded->getParent() &&
           (Assume->getParent() != Call.getParent() ||
            Assume->comesBefore(&Call));
  };
  StringRef Class;
  for (const User *By : Table.users()) {
    const auto *Test = dyn_cast<IntrinsicInst>(By);
    if (!Test ||
        !is_contained({Intrinsic::type_test, Intrinsic::public_type_test},
                      Test->getIntrinsicID()) ||
        none_of(Test->users(), IsAssumedFirst))
      continue;
    const auto *Id = dyn_cast<MDString>(
        cast<MetadataAsValue>(Test->getArgOperand(1))->getMetadata());
    if (StringRef Name = Id ? Id->getString() : "";
        Name.consume_front("_ZTS") && !Name.ends_with(".virtual"))
      Class = Name;
  }
  return Class;
}

/// Without marks, as under `-fno-strict-aliasing`, a virtual call still passes
/// the object that the table was read from. A result in memory comes first.
static bool isReadFromReceiver(const Value &Table, const CallBase &Call) {
  const auto *Load = dyn_cast<LoadInst>(&Table);
  unsigned Receiver = Call.hasStructRetAttr();
  return Load && Receiver < Call.arg_size() &&
         Load->getPointerOperand() == Call.getArgOperand(Receiver);
}

/// clang says how large `this` is, and says nothing of a plain pointer.
static bool passesThis(const CallBase &Call) {
  unsigned Receiver = Call.hasStructRetAttr();
  AttributeList Attributes = Call.getAttributes();
  return Attributes.hasParamAttr(Receiver, Attribute::Dereferenceable) ||
         Attributes.hasParamAttr(Receiver, Attribute::DereferenceableOrNull);
}

/// The intrinsics that take a table and an offset.
static const IntrinsicInst *asSlotIntrinsic(const Value *V) {
  if (const auto *Inner = dyn_cast<ExtractValueInst>(V))
    V = Inner->getAggregateOperand();
  const auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call && is_contained({Intrinsic::load_relative,
                               Intrinsic::type_checked_load,
                               Intrinsic::type_checked_load_relative},
                              Call->getIntrinsicID())
             ? Call
             : nullptr;
}

static void addLoad(LoadInst &Load, const CallBase &Call, Site &Out) {
  bool IsRust = Load.hasMetadata(LLVMContext::MD_invariant_load);
  for (Read Place : placesOf(*Load.getPointerOperand(), Call.getDataLayout())) {
    bool IsCxx = isMarkedVtable(*Place.Table);
    Out.IsCxx &= IsCxx;
    Out.IsRust &= IsRust;
    bool IsFromReceiver = isReadFromReceiver(*Place.Table, Call);
    if (IsCxx || IsRust || (IsFromReceiver && passesThis(Call))) {
      Out.Virtual.push_back(Place);
      continue;
    }
    Out.IsLoose = true;
    if (IsFromReceiver || mayBeReadByHand(*Place.Table, &Load)) {
      Out.ByHand.push_back(Place.Offset);
      continue;
    }
    // It may be a virtual call that has lost its marks.
    if (Place.Offset)
      Out.Plain.push_back(*Place.Offset);
    else if (mayBeVtable(*Place.Table) && Access(Load).Type.empty())
      Out.Virtual.push_back(Place);
  }
}

Site tables::examineCall(CallBase &Call) {
  Site Out;
  SmallSetVector<Value *, 8> Origins;
  Origins.insert(Call.getCalledOperand());
  for (size_t Next = 0; Next < Origins.size(); ++Next) {
    Value &V = *Origins[Next];
    if (isa<Constant>(V) ||
        forEachSource(V, [&](Value &Source) { Origins.insert(&Source); }))
      continue;
    if (Next > MaxOrigins || isa<ExtractElementInst>(V)) {
      Out.Virtual.push_back({&V, std::nullopt});
      Out.IsLoose = true;
      break;
    }
    if (auto *Load = dyn_cast<LoadInst>(&V)) {
      addLoad(*Load, Call, Out);
    } else if (const IntrinsicInst *Slot = asSlotIntrinsic(&V)) {
      auto *Shift = dyn_cast<ConstantInt>(Slot->getArgOperand(1));
      for (Read Place : placesOf(*Slot->getArgOperand(0), Call.getDataLayout()))
        Out.Virtual.push_back(
            {Place.Table,
             Shift && Place.Offset
                 ? std::optional(*Place.Offset + Shift->getSExtValue())
                 : std::nullopt});
      Out.IsCxx = Out.IsRust = false;
    } else if (auto *Parameter = dyn_cast<Argument>(&V)) {
      Function &F = *Parameter->getParent();
      Out.IsLoose |= !F.hasLocalLinkage() || F.hasAddressTaken();
      for (User *By : F.users())
        if (auto *Caller = dyn_cast<CallBase>(By);
            Caller && Caller->getCalledFunction() == &F)
          Origins.insert(Caller->getArgOperand(Parameter->getArgNo()));
    } else {
      Out.IsLoose = true;
    }
  }
  return Out;
}
