// Soundness: the load is resolved, so every table that can reach it belongs to
// a known class or protocol. Every implementation of the method is in view if
// no unknown Swift code can subclass or conform, and no descriptor was left
// unread. Of those, only the ones in live tables can be loaded, and through an
// object only the ones of classes that are allocated.
//
// The standard library's methods are called through thunks. So with no other
// library in use, a load from an object's vtable is of one of the program's
// own.

#include "query/SwiftTargets.h"
#include "abi/swift/Convention.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static void addOnce(Targets::List &To, const MethodSlot &Slot) {
  // One more than the limit is enough to know that it is passed.
  if (To.size() <= Targets::Limit && none_of(To, [&](const MethodSlot *Old) {
        return Old->Target == Slot.Target;
      }))
    To.push_back(&Slot);
}

Targets::List Targets::find(const Lookup &L) const {
  List Found;
  if (!L.Receiver) {
    for (const MethodSlot &Slot : L.Found->Slots)
      if (Solved.mayLoad(Slot))
        addOnce(Found, Slot);
    return Found;
  }

  DenseMap<const Nominal *, SmallVector<const MethodSlot *, 2>> SlotsOf;
  for (const MethodSlot &Slot : L.Found->Slots)
    SlotsOf[Slot.Class].push_back(&Slot);
  SmallVector<const Nominal *> Pending{L.Receiver};
  while (!Pending.empty()) {
    const Nominal *Class = Pending.pop_back_val();
    if (!L.IsExact)
      append_range(Pending, Class->Subclasses);
    if (L.IsThroughObject ? !Solved.isAllocated(*Class)
                          : !Solved.isLive(*Class->Descriptor))
      continue;
    // Metadata that is built at run time inherits what it does not override.
    while (Class && !SlotsOf.contains(Class))
      Class = Class->Superclass;
    for (const MethodSlot *Slot : SlotsOf.lookup(Class))
      if (Solved.mayLoad(*Slot))
        addOnce(Found, *Slot);
  }
  return Found;
}

Targets::List Targets::of(ArrayRef<Lookup> Lookups) {
  List All;
  if (Solved.mayRunUnknownSwiftCode())
    return All;
  for (const Lookup &L : Lookups) {
    if (!L.Found->HasAllSlots)
      return {};
    auto [Entry, IsNew] = Known.try_emplace(L);
    if (IsNew)
      Entry->second = find(L);
    for (const MethodSlot *Slot : Entry->second)
      addOnce(All, *Slot);
  }
  return All.size() <= Limit ? All : List{};
}

StringRef Targets::whyNone(ArrayRef<Lookup> Lookups) const {
  if (Solved.mayRunUnknownSwiftCode())
    return "unknown Swift code may run, and add a target";
  if (any_of(Lookups, [](const Lookup &L) { return !L.Found->HasAllSlots; }))
    return "some of its targets are out of sight";
  if (all_of(Lookups, [&](const Lookup &L) { return Known.at(L).empty(); }))
    return "no live table has a target for it";
  static_assert(Limit == 3);
  return "it has more than three targets";
}

/// The offset, if the load is from the vtable of the object that each of its
/// uses then calls it on.
static std::optional<int64_t> vtableOffsetOf(LoadInst &Load, const Target &T) {
  auto [Base, Offset] =
      splitOffset(Load.getPointerOperand(), Load.getDataLayout());
  auto *Class = dyn_cast<LoadInst>(Base);
  if (!Class || Load.use_empty() ||
      Offset < T.bytes(layout::metadata::FirstClassMember) ||
      !Load.hasMetadata(LLVMContext::MD_invariant_load))
    return std::nullopt;
  bool IsMethod = all_of(Load.uses(), [&](Use &Operand) {
    auto *Call = dyn_cast<CallBase>(Operand.getUser());
    if (!Call || !Call->isCallee(&Operand))
      return false;
    Signature Shape(*Call);
    return Shape.self() && !Shape.isWitness() &&
           Call->getArgOperand(*Shape.self()) == Class->getPointerOperand();
  });
  return IsMethod ? std::optional(Offset) : std::nullopt;
}

std::vector<ResolvedLoad> swift::resolveBySignature(Module &M, const Program &P,
                                                    const Solution &Solved) {
  std::map<std::pair<int64_t, std::string>, SmallVector<Lookup, 1>> Fitting;
  DenseSet<int64_t> Unknown;
  for (const Method &Each : P.methods()) {
    if (!Each.Class || Each.IsDestructor ||
        !Solved.isLive(*Each.Class->Descriptor))
      continue;
    if (!Each.Offset)
      return {};
    if (!Each.HasAllSlots || (Each.HasUnknownSignature && !Each.Slots.empty()))
      Unknown.insert(*Each.Offset);
    for (const MethodSlot &Slot : Each.Slots) {
      auto &Lookups =
          Fitting[{*Each.Offset, Signature(*Slot.Body).text().str()}];
      if (Lookups.empty() || Lookups.back().Found != &Each)
        Lookups.push_back({&Each, Each.Class, false, /*IsThroughObject=*/true});
    }
  }

  constexpr size_t MaxMethods = 16;
  std::vector<ResolvedLoad> Found;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Load = dyn_cast<LoadInst>(&I))
        if (std::optional<int64_t> Offset = vtableOffsetOf(*Load, P.target());
            Offset && !Unknown.contains(*Offset))
          if (auto Entry = Fitting.find(
                  {*Offset,
                   Signature(*cast<CallBase>(Load->user_back())).text().str()});
              Entry != Fitting.end() && Entry->second.size() <= MaxMethods)
            Found.push_back({Load, Entry->second});
  return Found;
}

DenseMap<const GlobalValue *, Conformers>
swift::findConformers(const WholeProgram &Facts, TypeModel &Model) {
  ValueLayouts Layouts(Model);
  DenseMap<const GlobalValue *, Conformers> Found;
  for (const Conformance &C : Facts.Swift->conformances()) {
    if (!Facts.Swift->protocol(C.Proto) || !Facts.Solved.isLive(*C.Descriptor))
      continue;
    const ValueLayout *L = Layouts.of(Model.nominal(
        Model.declarations().type(Model.data().define({C.Type})), {}));
    Found[C.Proto].AreInline &= L && L->isInline();
    Found[C.Proto].AreTrivial &= L && L->isTrivial();
  }
  return Found;
}
