// Machine code names no selector, but the calling convention shows much. A call
// through a slot loads the slot from a table, and passes on that table or an
// object of its class.
//
//   call *0x18(%rdx)         with the table still in rdx, a witness at 0x18
//   mov (%r13),%rax
//   call *0x58(%rax)         r13 is `self`, so a method at 0x58
//   mov -8(%rsi),%rax
//   call *8(%rax)            a value witness of the type in rsi, and no slot
//
// Soundness: swiftc loads a slot only to call it, or to put it in a closure's
// context or a coroutine's frame. It never computes with it, passes it or
// returns it. So each load that reaches a call counts, unless the call has the
// shape of another kind, and each load that is stored is in `Saves`. Where a
// word cannot be followed, every load that it could be counts, in each table.

#include "lift/native/Dispatch.h"
#include "abi/swift/Layout.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;
namespace layout = swift::layout;

static Dispatch callsAnything() {
  return {.Calls = {{SlotPattern::Witness}, {SlotPattern::Method}}};
}

namespace {

/// A distance from a word that is no sum.
struct Field {
  OriginId Of;
  std::optional<int64_t> Offset;
};
using Fields = SmallVector<Field, 2>;

class Finder {
public:
  Finder(const Object &O, const RegisterFlow &Flow, bool IsAsCompiled)
      : O(O), Flow(Flow), Role(O.machine().roles()),
        IsAsCompiled(IsAsCompiled) {}

  Dispatch run() {
    for (auto [Id, Each] : enumerate(Flow.origins()))
      if (Each.IsPassedOnStack)
        OnStack.push_back(Id);
    for (const Transfer &Call : Flow.transfers()) {
      if (Call.Symbol && O.machine().callsRegister(
                             O.nameOf(O.symbols()[symbolOf(*Call.Symbol)])))
        return callsAnything();
      for (OriginId Callee : Call.Target)
        addCall(Call, Flow[Callee]);
    }
    for (const Origin &Each : Flow.origins()) {
      if (Each.Is != Origin::Load)
        continue;
      if (Each.IsStored)
        addLoad(Each, Out.Saves);
      if (HasLostAll || (HasLostSpills && Each.IsStored) ||
          (HasLostVectors && Each.IsVectorized))
        addLoad(Each, Out.Calls);
      addConstantReads(Each);
    }
    Out.IsAsync = Flow.dereferences(Role.AsyncContext);
    return std::move(Out);
  }

private:
  bool isConstant(OriginId Id) const {
    const Origin &Word = Flow[Id];
    return Word.Is == Origin::Sum && Word.Base.empty() && Word.Index.empty() &&
           !Word.Symbol;
  }

  Fields fieldsOf(const Origin &Access) const {
    constexpr size_t MaxOffsets = 8;
    Fields Found, Work;
    SmallDenseMap<OriginId, SmallVector<std::optional<int64_t>, 2>> Seen;
    auto Reach = [&](Origins Words, std::optional<int64_t> Offset) {
      if (any_of(Words,
                 [&](OriginId Id) { return Flow[Id].Is == Origin::Changed; }))
        Offset.reset();
      for (OriginId Id : Words) {
        // A pointer that steps through a loop has any offset.
        auto &Known = Seen[Id];
        Field Next{Id, Known.size() < MaxOffsets ? Offset : std::nullopt};
        if (!is_contained(Known, Next.Offset)) {
          Known.push_back(Next.Offset);
          Work.push_back(Next);
        }
      }
    };
    // Paths that share a call may each choose its slot.
    auto ReachByChoice = [&](Origins Words, Origins Choices, int64_t Scale,
                             int64_t Offset) {
      bool IsChoice =
          any_of(Choices, [&](OriginId Id) { return isConstant(Id); }) &&
          all_of(Choices, [&](OriginId Id) {
            return isConstant(Id) || Flow[Id].Is == Origin::Local;
          });
      for (OriginId Id : IsChoice ? Choices : Origins())
        if (isConstant(Id))
          Reach(Words, Offset + Scale * Flow[Id].Offset);
      return IsChoice;
    };
    auto Add = [&](const Origin &Sum, std::optional<int64_t> Offset) {
      if (Offset)
        *Offset += Sum.Offset;
      if (Sum.Index.empty())
        return Reach(Sum.Base, Offset);
      if (Offset &&
          (ReachByChoice(Sum.Base, Sum.Index, Sum.Scale, *Offset) ||
           (Sum.Scale == 1 && ReachByChoice(Sum.Index, Sum.Base, 1, *Offset))))
        return;
      Reach(Sum.Base, std::nullopt);
      if (Sum.Scale == 1)
        Reach(Sum.Index, std::nullopt);
    };
    Add(Access, 0);
    while (!Work.empty()) {
      Field Next = Work.pop_back_val();
      if (Flow[Next.Of].Is == Origin::Sum && !Flow[Next.Of].Symbol)
        Add(Flow[Next.Of], Next.Offset);
      else
        Found.push_back(Next);
    }
    return Found;
  }

  /// Code may load a word twice, or ask twice for it.
  bool mayBeSame(OriginId First, OriginId Second, unsigned Depth = 3) const {
    const Origin &A = Flow[First], &B = Flow[Second];
    if (First == Second)
      return true;
    if (Depth &&
        ((A.Is == Origin::Local && mayHold(A.Base, Second, Depth - 1)) ||
         (B.Is == Origin::Local && mayHold(B.Base, First, Depth - 1))))
      return true;
    if (A.Is != B.Is || A.Is < Origin::Local)
      return false;
    if (A.Symbol || B.Symbol)
      return A.Symbol && B.Symbol && A.Symbol->r_addend == B.Symbol->r_addend &&
             symbolOf(*A.Symbol) == symbolOf(*B.Symbol);
    return A.Is != Origin::Result && A.Offset == B.Offset &&
           (!Depth || A.Base.empty() || A.Is == Origin::Local ||
            any_of(A.Base, [&](OriginId Each) {
              return mayHold(B.Base, Each, Depth - 1);
            }));
  }
  bool mayHold(Origins Held, OriginId Word, unsigned Depth = 3) const {
    return any_of(Held,
                  [&](OriginId Id) { return mayBeSame(Id, Word, Depth); });
  }

  bool mayPass(Origins Held, OriginId Table) const {
    return Flow[Table].Is == Origin::Many || mayHold(Held, Table) ||
           any_of(Held,
                  [&](OriginId Id) { return Flow[Id].Is == Origin::Many; });
  }

  bool isLoadAt(OriginId Id, int64_t Offset) const {
    return Flow[Id].Is == Origin::Load &&
           any_of(fieldsOf(Flow[Id]),
                  [&](Field Each) { return Each.Offset == Offset; });
  }

  bool mayBeSelf(const Transfer &Call, OriginId Word) const {
    return Call.Self && mayHold(*Call.Self, Word);
  }

  /// The context of a closure follows its function.
  bool isClosure(const Transfer &Call, const Origin &Function) const {
    auto IsContext = [&](OriginId Id) {
      const Origin &Context = Flow[Id];
      return Context.Is == Origin::Load &&
             Context.Offset == Function.Offset + O.wordSize() &&
             Context.Index.empty() == Function.Index.empty() &&
             !Function.Base.empty() &&
             all_of(Function.Base,
                    [&](OriginId Each) { return mayHold(Context.Base, Each); });
    };
    if (Call.Self)
      return any_of(*Call.Self, IsContext);
    // Any argument may be it. But a table is passed on, and so is the object
    // of a class.
    return any_of(Call.Arguments,
                  [&](Origins Each) { return any_of(Each, IsContext); }) &&
           all_of(Function.Base, [&](OriginId Id) {
             return Flow[Id].Is != Origin::Sum && !isLoadAt(Id, 0) &&
                    placesOf(Call, Id).empty();
           });
  }

  /// The table comes last, so the type at least comes before it.
  SmallVector<Register> placesOf(const Transfer &Call, OriginId Table) const {
    SmallVector<Register> Places;
    for (auto [Number, Each] : enumerate(Call.Arguments))
      if ((Number || !Call.Self) && mayPass(Each, Table))
        Places.push_back(Number);
    if ((Flow[Table].Is == Origin::Local && Flow[Table].Offset >= 0) ||
        (!Call.Type && mayPass(OnStack, Table)))
      Places.push_back(SlotPattern::OnStack);
    return Places;
  }

  /// The same, if it is the very address in a register that the load counts
  /// from.
  bool isDirectLoadAt(OriginId Id, int64_t Offset) const {
    const Origin &Word = Flow[Id];
    return Word.Is == Origin::Load && Word.Offset == Offset &&
           Word.Index.empty();
  }

  /// The word before a witness table, or before the end of an existential, is a
  /// table too. But a value witness takes the type last, and a witness would
  /// have two more arguments after it.
  bool isValueWitness(const Transfer &Call, OriginId Table,
                      std::optional<int64_t> Offset,
                      ArrayRef<Register> Places) const {
    if (Flow[Table].Is == Origin::Local)
      return any_of(Flow[Table].Base, [&](OriginId Spilled) {
        return Flow[Spilled].Is != Origin::Local &&
               isValueWitness(Call, Spilled, Offset, Places);
      });
    if (!isLoadAt(Table, O.bytes(layout::metadata::ValueWitnesses)))
      return false;
    if (Places.empty())
      return true;
    unsigned Arity =
        Offset ? layout::witnesses::arityAt(*Offset, {O.wordSize()}) : 0;
    if (!Arity || Places.size() != 1 || Places[0] != Arity ||
        !isDirectLoadAt(Table, O.bytes(layout::metadata::ValueWitnesses)))
      return false;
    return all_of(Flow[Table].Base, [&](OriginId Type) {
      return mayHold(Call.Arguments[Arity - 1], Type);
    });
  }

  void addCall(const Transfer &Call, const Origin &Callee) {
    HasLostAll |= Callee.Is == Origin::Many;
    HasLostVectors |= Callee.Is == Origin::Computed;
    HasLostSpills |= Callee.Is == Origin::Stacked;
    if (Callee.Is != Origin::Load || isClosure(Call, Callee))
      return;
    Fields Slots = fieldsOf(Callee);
    for (auto [Table, Offset] : Slots) {
      const Origin &Base = Flow[Table];
      if (Base.Is == Origin::StackAddress) {
        HasLostSpills = true;
        continue;
      }
      Out.CallsCaptured |=
          Base.Is == Origin::Argument && (Base.In == Role.Self || !Call.Self);
      if (isAsyncContext(Table))
        continue;
      SmallVector<Register> Places = placesOf(Call, Table);
      if (isValueWitness(Call, Table, Offset, Places))
        continue;
      // A class may be left in any register, so this does not go by `Places`.
      Register Typed = Call.Type.value_or(SlotPattern::Anywhere);
      add({SlotPattern::Method, Offset, Typed}, Out.Calls);
      if (isDirectLoadAt(Table, 0) && !Base.Base.empty() &&
          all_of(Base.Base,
                 [&](OriginId Object) { return mayBeSelf(Call, Object); }))
        continue;
      if (Places.empty() && Offset && !isLoadAt(Table, 0) &&
          !mayBeSelf(Call, Table))
        add({SlotPattern::Witness, Offset, Typed}, Out.Calls);
      for (Register Place : Places)
        add({SlotPattern::Witness, Offset,
             IsAsCompiled && !Call.Type ? Place : Typed},
            Out.Calls);
    }
  }

  void add(SlotPattern Called, std::set<SlotPattern> &To) const {
    int64_t First = Called.Is == SlotPattern::Witness
                        ? O.wordSize()
                        : O.bytes(layout::metadata::FirstClassMember);
    if (!Called.Offset ||
        (*Called.Offset >= First && *Called.Offset % O.wordSize() == 0))
      To.insert(Called);
  }

  /// An async function gets its own context, or its callee's, whose first word
  /// leads back.
  bool isAsyncContext(OriginId Id, bool MayBeParent = true) const {
    const Origin &Word = Flow[Id];
    if (Word.Is == Origin::Argument)
      return Word.In == Role.AsyncContext;
    return MayBeParent && Word.Is == Origin::Load && !Word.Offset &&
           Word.Index.empty() && !Word.Base.empty() &&
           all_of(Word.Base,
                  [&](OriginId Each) { return isAsyncContext(Each, false); });
  }

  /// Whether it comes from no word in memory, no argument and no call.
  bool isComputed(Origins Words, unsigned Depth = 3) const {
    return all_of(Words, [&](OriginId Id) {
      const Origin &Word = Flow[Id];
      return Word.Is == Origin::Computed ||
             (Word.Is == Origin::Sum && !Word.Symbol && Depth &&
              isComputed(Word.Base, Depth - 1) &&
              isComputed(Word.Index, Depth - 1));
    });
  }

  bool hasComputedIndex(const Origin &Access, unsigned Depth = 2) const {
    if (!Access.Index.empty())
      return isComputed(Access.Index) ||
             (Access.Scale == 1 && !Access.Base.empty() &&
              isComputed(Access.Base));
    return Depth && any_of(Access.Base, [&](OriginId Id) {
             return Flow[Id].Is == Origin::Sum &&
                    hasComputedIndex(Flow[Id], Depth - 1);
           });
  }

  void addConstantReads(const Origin &Load) {
    for (auto [Table, Offset] : fieldsOf(Load))
      if (Flow[Table].Is == Origin::Sum && Offset)
        for (int64_t Word = 0; Word < std::max<int64_t>(Load.WideBytes, 1);
             Word += O.wordSize())
          Out.ConstantReads.emplace_back(Flow[Table].Symbol, *Offset + Word);
  }

  void addLoad(const Origin &Load, std::set<SlotPattern> &To) const {
    for (auto [Table, Offset] : fieldsOf(Load)) {
      const Origin &Base = Flow[Table];
      if (Base.Is == Origin::StackAddress || isAsyncContext(Table))
        continue;
      // A subclass of a resilient class looks its offsets up, and paths that
      // share a call may work one out from their condition.
      if (!Offset) {
        To.insert({SlotPattern::Method, SlotPattern::Moving});
        if (hasComputedIndex(Load))
          To.insert({{SlotPattern::Method}, {SlotPattern::Witness}});
        continue;
      }
      for (int64_t Word = 0; Word < std::max<int64_t>(Load.WideBytes, 1);
           Word += O.wordSize()) {
        add({SlotPattern::Method, *Offset + Word}, To);
        if (Base.Is != Origin::Argument || Base.In != Role.Self)
          add({SlotPattern::Witness, *Offset + Word}, To);
      }
    }
  }

  const Object &O;
  const RegisterFlow &Flow;
  const Roles &Role;
  bool IsAsCompiled;
  SmallVector<OriginId> OnStack;
  Dispatch Out;
  bool HasLostAll = false, HasLostSpills = false, HasLostVectors = false;
};

} // namespace

Dispatch native::findDispatch(const Object &O, const RegisterFlow *Flow,
                              bool IsAsCompiled) {
  return Flow ? Finder(O, *Flow, IsAsCompiled).run() : callsAnything();
}
