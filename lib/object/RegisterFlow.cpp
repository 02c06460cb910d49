// Reaching definitions, over the registers and the words of the frame. A copy,
// a spill and a reload pass a set of origins on, and paths that meet unite
// their sets.
//
//   mov 0x18(%rdx),%rax      a: a load, 0x18 past the argument in rdx
//   mov %rax,-0x30(%rbp)     the frame's word has {a}
//   call g
//   call *-0x30(%rbp)        the target is {a}
//
// Each symbol starts a function, and code that nothing branches to starts with
// `Many` everywhere. A jump to a sum may reach each case of the section.
//
// Soundness: a set is never missing an origin that reached it through registers
// and the frame. A word of the frame may belong to a variable if some address
// below it is taken. Then others may read it, so it counts as stored, and each
// call may write it, which adds `Left`. A set that grows too large is `Many`.

#include "object/RegisterFlow.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include <map>
#include <set>

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

/// Merged tails unite a few words. Only dead registers gather many more.
static constexpr size_t MaxOrigins = 24;
/// For the table of each word of the frame at each block, in a real function.
static constexpr size_t MaxStates = size_t{1} << 24;
static constexpr unsigned MaxFrameBits = 30;

OriginSets::Id OriginSets::intern(ArrayRef<OriginId> Members) {
  auto Known = Ids.find(Members);
  if (Known != Ids.end())
    return Known->second;
  All.push_back(Members.copy(Storage));
  return Ids[All.back()] = All.size() - 1;
}

OriginSets::Id OriginSets::unite(Id A, Id B) {
  if (A == B || All[B].empty())
    return A;
  auto [Entry, IsNew] = Unions.try_emplace({A, B});
  if (IsNew) {
    SmallVector<OriginId, 2 * MaxOrigins> Both;
    std::set_union(All[A].begin(), All[A].end(), All[B].begin(), All[B].end(),
                   std::back_inserter(Both));
    Entry->second = Both.size() > MaxOrigins || Both.front() == Many
                        ? intern({Many})
                        : intern(Both);
  }
  return Entry->second;
}

namespace xlto::native {

class FlowBuilder {
public:
  FlowBuilder(const Listing &Code, const Roles &Role,
              RegisterFlow::CalleeTest IsConventional, RegisterFlow &Out)
      : Code(Code), Steps(Code.Steps), Role(Role),
        IsConventional(IsConventional), Out(Out), Places(Steps.size()) {}

  bool run() {
    findBlocks();
    measureFrames();
    if (Blocks.size() * Words.size() > MaxStates)
      return false;
    propagate();
    return true;
  }

private:
  using SetId = OriginSets::Id;
  /// The registers, and then the words of the frame.
  using State = std::vector<SetId>;
  static constexpr OriginId Many = OriginSets::Many, Computed = 1, Changed = 2,
                            Left = 3, FirstArgument = 4;
  static constexpr OriginId FirstOwn = FirstArgument + MaxRegisters;

  using Step = Listing::Step;
  /// How far each register points from the stack at the entry, if that is
  /// known.
  using Depth = std::array<std::optional<int32_t>, MaxRegisters>;
  /// Of the address in a step.
  struct Place {
    /// Where in the frame it is, if that is known.
    std::optional<int64_t> InFrame;
    bool IsOnStack = false;
  };
  struct Block {
    unsigned First, End = 0;
    /// An orphan may be a function, or be entered in some way that is not seen.
    bool IsEntry = false, IsOrphan = false;
    SmallVector<unsigned, 2> Next;
    std::optional<Depth> Starts;
    State In;
  };

  void findBlocks() {
    constexpr unsigned None = UINT_MAX;
    std::vector<unsigned> BlockOf(Steps.size(), None);
    for (unsigned Case : Code.Cases)
      BlockOf[Case] = 0;
    for (auto [Number, S] : enumerate(Steps)) {
      for (unsigned To : S.Targets)
        BlockOf[To] = 0;
      if ((S.IsBranch || S.IsBarrier) && Number + 1 < Steps.size())
        BlockOf[Number + 1] = 0;
    }
    for (unsigned Number : seq(Steps.size())) {
      if (BlockOf[Number] != None || Steps[Number].IsEntry) {
        BlockOf[Number] = Blocks.size();
        Blocks.push_back({.First = Number, .IsEntry = Steps[Number].IsEntry});
      }
      Blocks.back().End = Number + 1;
    }

    // One block stands between the jumps and the cases, to keep this linear.
    unsigned Switch = Blocks.size();
    Blocks.push_back({.First = 0});
    for (unsigned Case : Code.Cases)
      Blocks.back().Next.push_back(BlockOf[Case]);
    for (auto [Number, B] : enumerate(drop_end(Blocks))) {
      const Step &Last = Steps[B.End - 1];
      for (unsigned To : Last.Targets)
        B.Next.push_back(BlockOf[To]);
      if (Last.IsBranch && Last.Does.Is != Move::Other && !Code.Cases.empty())
        B.Next.push_back(Switch);
      if (!Last.IsBarrier && Number + 1 < Switch)
        B.Next.push_back(Number + 1);
    }
  }

  bool isPadding(const Block &B) const {
    return all_of(Steps.slice(B.First, B.End - B.First),
                  std::mem_fn(&Step::IsPadding));
  }

  void measure(unsigned Number, Depth &D) {
    const Move &M = Steps[Number].Does;
    Place &At = Places[Number] = {.IsOnStack = M.Base == Role.Stack};
    if (M.Base != NoRegister && D[M.Base])
      At = {*D[M.Base] + M.Offset, true};
    std::optional<int32_t> Stack = D[Role.Stack];
    Registers Lost = Steps[Number].IsCall ? ~Role.Preserved : M.Written;
    if (Lost.any())
      for (Register R : seq(MaxRegisters))
        if (Lost[R])
          D[R].reset();
    if (M.Is == Move::Sum && M.Index == NoRegister && !M.IsConditional &&
        At.InFrame && isInt<MaxFrameBits>(*At.InFrame))
      D[M.Value] = *At.InFrame;
    if (Stack && (M.Is == Move::Push || M.Is == Move::PushLoaded))
      D[Role.Stack] = *Stack - ElfWordSize;
    if (Stack && M.Is == Move::Pop && M.Value != Role.Stack)
      D[Role.Stack] = *Stack + ElfWordSize;
  }

  void measureFrom(unsigned Entry) {
    SmallVector<unsigned> Work;
    auto Reach = [&](unsigned Number, Depth D) {
      std::optional<Depth> &Old = Blocks[Number].Starts;
      for (Register R : seq(Old ? MaxRegisters : Register{0}))
        if ((*Old)[R] != D[R])
          D[R].reset();
      if (std::exchange(Old, D) != D)
        Work.push_back(Number);
    };
    Depth Start;
    Start[Role.Stack] = 0;
    Reach(Entry, Start);
    while (!Work.empty()) {
      Block &B = Blocks[Work.pop_back_val()];
      Depth D = *B.Starts;
      for (unsigned Number : seq(B.First, std::max(B.First, B.End)))
        measure(Number, D);
      // A tail call leaves with no frame, and is no jump through a table. A
      // function follows another only after a call that never returns.
      for (unsigned Next : B.Next)
        if (!Blocks[Next].IsEntry &&
            !(Next + 1 == Blocks.size() && D[Role.Stack] == 0 && HasFrame))
          Reach(Next, D);
    }
  }

  void measureFrames() {
    HasFrame = any_of(Steps, [&](const Step &S) {
      return S.Does.Is == Move::Push || S.Does.Value == Role.Stack;
    });
    for (auto [Number, B] : enumerate(Blocks))
      if (B.IsEntry)
        measureFrom(Number);
    bool IsOneFunction = count_if(Blocks, std::mem_fn(&Block::IsEntry)) == 1;
    for (auto [Number, B] : enumerate(drop_end(Blocks)))
      if (!B.Starts && !isPadding(B)) {
        B.IsEntry = B.IsOrphan = true;
        measureFrom(Number);
        // Each trap after a call that never returns is one.
        IsOneFunction &= B.End == B.First + 1;
      }
    for (auto [S, At] : zip(Steps, Places)) {
      const Move &M = S.Does;
      if (!At.InFrame)
        continue;
      if (M.Is == Move::Store && M.Index == NoRegister)
        Words.try_emplace(*At.InFrame, MaxRegisters + Words.size());
      if (M.Is == Move::Load && M.Index == NoRegister && IsOneFunction)
        Reloaded.insert(*At.InFrame);
      // Alone, the stack pointer is the address of what has just been put
      // there.
      bool Exposes = M.Is == Move::Sum
                         ? M.Value != Role.Stack && M.Value != Role.Frame
                         : M.Index != NoRegister;
      if (Exposes)
        Exposed = std::min(Exposed, *At.InFrame);
    }
  }

  SetId intern(ArrayRef<OriginId> Members) { return Sets.intern(Members); }
  SetId unite(SetId A, SetId B) { return Sets.unite(A, B); }

  Origins in(const State &Now, Register R) const {
    return R == NoRegister ? Origins() : Sets[Now[R]];
  }

  SetId make(unsigned Number, Origin::Kind Is, const State &Now) {
    const Step &S = Steps[Number];
    const Place &At = Places[Number];
    Origin &New = Out.All[FirstOwn + Number];
    New.Is = Is;
    if (At.IsOnStack && Is == Origin::Sum)
      New.Is = Origin::StackAddress;
    if (At.IsOnStack && Is == Origin::Load)
      New.Is = At.InFrame && S.Does.Index == NoRegister ? Origin::Local
                                                        : Origin::Stacked;
    New.Symbol = S.Symbol;
    if (Is != Origin::Result && !At.IsOnStack) {
      New.Base = in(Now, S.Does.Base);
      New.Index = in(Now, S.Does.Index);
    }
    New.Scale = S.Does.Scale;
    New.Offset = At.InFrame.value_or(S.Does.Offset);
    return intern({FirstOwn + Number});
  }

  SetId load(unsigned Number, const State &Now) {
    const Step &S = Steps[Number];
    const Place &At = Places[Number];
    SetId Own = make(Number, Origin::Load, Now);
    auto Word = At.InFrame && S.Does.Index == NoRegister
                    ? Words.find(*At.InFrame)
                    : Words.end();
    if (Word == Words.end())
      return Own;
    // Each load of what another function wrote is a word of its own.
    SetId Held = Now[Word->second];
    if (Sets[Held].empty() || !is_contained(Sets[Held], Left))
      return Held;
    SmallVector<OriginId> Rest(Sets[Held]);
    erase(Rest, Left);
    Out.All[FirstOwn + Number].Base = Sets[intern(Rest)];
    return unite(Own, intern(Rest));
  }

  void noteStored(SetId Stored, bool AsArgument) {
    if (!IsLastRound)
      return;
    for (OriginId Id : Sets[Stored]) {
      Out.All[Id].IsStored = true;
      Out.All[Id].IsPassedOnStack |= AsArgument;
    }
  }

  void noteVectorized(SetId Moved) {
    noteStored(Moved, /*AsArgument=*/false);
    if (IsLastRound)
      for (OriginId Id : Sets[Moved])
        Out.All[Id].IsVectorized = true;
  }

  void store(unsigned Number, SetId Stored, int64_t Bytes, State &Now) {
    const Move &M = Steps[Number].Does;
    const Place &At = Places[Number];
    bool IsExact = At.InFrame && M.Index == NoRegister;
    // A caller never reads an argument back.
    bool MayBeArgument =
        IsExact ? *At.InFrame >= 0 ||
                      (M.Base == Role.Stack && !Reloaded.contains(*At.InFrame))
                : M.Base == Role.Stack;
    if (!IsExact || *At.InFrame >= Exposed || MayBeArgument)
      noteStored(Stored, MayBeArgument);
    if (!IsExact) {
      // Paths that share a spill may each have their own slot for it.
      if (M.Index == NoRegister && M.Base != Role.Stack &&
          any_of(in(Now, M.Base), [&](OriginId Id) {
            return Out.All[Id].Is == Origin::StackAddress;
          }))
        for (auto [Offset, Word] : Words)
          Now[Word] = unite(Now[Word], Stored);
      return;
    }
    for (auto Word = Words.upper_bound(*At.InFrame - ElfWordSize);
         Word != Words.end() && Word->first < *At.InFrame + Bytes; ++Word)
      Now[Word->second] =
          M.Is == Move::Store && Word->first == *At.InFrame
              ? Stored
              : unite(Now[Word->second],
                      intern({M.BytesRead && Word->first == *At.InFrame
                                  ? Changed
                                  : Computed}));
  }

  void transfer(unsigned Number, SetId Target, State &Now) {
    const Step &S = Steps[Number];
    if (IsLastRound && (S.IsCall || Target || S.Symbol)) {
      Transfer &T =
          Out.Transfers.emplace_back(Transfer{Sets[Target], S.Symbol});
      for (Register Each : Role.Arguments)
        T.Arguments.push_back(Sets[Now[Each]]);
      T.Self = Sets[Now[Role.Self]];
    }
    if (!S.IsCall)
      return;
    SetId Garbage = intern({Left});
    // As with `preserve_most`, and the function that finds a thread's variable.
    bool MayKeepMore = !S.Callee.empty() && !IsConventional(S.Callee);
    SetId Before = MayKeepMore ? Now[Role.Result] : 0;
    for (Register R : seq(MaxRegisters))
      if (!Role.Preserved[R])
        Now[R] = MayKeepMore ? unite(Now[R], Garbage) : Garbage;
    if (S.Does.Is != Move::GoLoaded)
      Now[Role.Result] = unite(make(Number, Origin::Result, Now), Before);
    for (auto Word = Words.lower_bound(Exposed); Word != Words.end(); ++Word)
      Now[Word->second] = unite(Now[Word->second], Garbage);
  }

  void apply(unsigned Number, State &Now) {
    const Step &S = Steps[Number];
    const Place &At = Places[Number];
    const Move &M = S.Does;
    SetId Held = M.Value == NoRegister ? 0 : Now[M.Value];
    auto Set = [&](SetId New) {
      Now[M.Value] = M.IsConditional ? unite(Held, New) : New;
    };
    if (M.BytesRead || M.BytesWritten)
      for (OriginId Id : in(Now, M.Base))
        if (Out.All[Id].Is == Origin::Argument)
          Out.Dereferenced.set(Out.All[Id].In);
    switch (M.Is) {
    case Move::Sum:
      return Set(M.Base != NoRegister && M.Index == NoRegister && !M.Offset &&
                         !At.IsOnStack
                     ? Now[M.Base]
                     : make(Number, Origin::Sum, Now));
    case Move::Load:
      return Set(load(Number, Now));
    case Move::Store:
      return store(Number, Held, ElfWordSize, Now);
    case Move::Push:
      return noteStored(Held, /*AsArgument=*/true);
    case Move::PushLoaded:
      return noteStored(load(Number, Now), /*AsArgument=*/true);
    case Move::Pop:
      return Set(intern({Left}));
    case Move::Vectorize:
      return noteVectorized(Held);
    case Move::Go:
      return transfer(Number, Held, Now);
    case Move::GoLoaded:
      return transfer(Number, load(Number, Now), Now);
    case Move::Other:
      break;
    }
    if (S.IsCall || S.IsBranch)
      return transfer(Number, 0, Now);
    if (M.BytesRead > ElfWordSize) {
      make(Number, Origin::Load, Now);
      Out.All[FirstOwn + Number].WideBytes = M.BytesRead;
      Out.All[FirstOwn + Number].IsStored = true;
      Out.All[FirstOwn + Number].IsVectorized = true;
      for (auto Word = Words.lower_bound(At.InFrame.value_or(INT64_MAX));
           Word != Words.end() && Word->first < *At.InFrame + M.BytesRead;
           ++Word)
        noteVectorized(Now[Word->second]);
    } else if (M.BytesRead >= FieldSize && M.BytesRead < ElfWordSize)
      Out.All[FirstOwn + Number].Is = Origin::Read;
    if (M.BytesWritten)
      store(Number, 0, M.BytesWritten, Now);
    if (M.Written.any())
      for (Register R : seq(MaxRegisters))
        if (M.Written[R])
          Now[R] = M.BytesRead > ElfWordSize ? intern({Computed})
                                             : intern({FirstOwn + Number});
  }

  State runBlock(const Block &B) {
    State Now = B.In;
    for (unsigned Number : seq(B.First, std::max(B.First, B.End)))
      apply(Number, Now);
    return Now;
  }

  /// The address of a case is the sum of its table and its entry.
  bool mayGoToCase(const Step &Jump, const State &Now) const {
    return any_of(in(Now, Jump.Does.Value), [&](OriginId Id) {
      return is_contained({Origin::Many, Origin::Sum, Origin::Stacked},
                          Out.All[Id].Is);
    });
  }

  void propagate() {
    Out.All.resize(FirstOwn + Steps.size());
    Out.All[Many].Is = Origin::Many;
    Out.All[Changed].Is = Origin::Changed;
    Out.All[Left].Is = Origin::Left;
    State Start(MaxRegisters + Words.size(), intern({Left}));
    for (Register R : seq(MaxRegisters)) {
      Out.All[FirstArgument + R] = {.Is = Origin::Argument, .In = R};
      Start[R] = intern({FirstArgument + R});
    }

    std::set<unsigned> Work;
    for (auto [Number, B] : enumerate(Blocks))
      if (B.IsEntry && !B.IsOrphan) {
        B.In = Start;
        Work.insert(Number);
      }
    propagateFrom(Work);
    for (auto [Number, B] : enumerate(Blocks))
      if (B.IsOrphan || (B.In.empty() && !isPadding(B))) {
        B.In = State(Start.size(), intern({Many}));
        propagateFrom({static_cast<unsigned>(Number)});
      }
    IsLastRound = true;
    for (const Block &B : Blocks)
      if (!B.In.empty())
        runBlock(B);
  }

  void propagateFrom(std::set<unsigned> Work) {
    while (!Work.empty()) {
      const Block &B = Blocks[Work.extract(Work.begin()).value()];
      State Now = runBlock(B);
      for (unsigned Next : B.Next) {
        if (Next + 1 == Blocks.size() && !mayGoToCase(Steps[B.End - 1], Now))
          continue;
        State &In = Blocks[Next].In;
        bool HasGrown = In.empty();
        if (HasGrown)
          In = Now;
        for (auto [Old, New] : zip(In, Now))
          if (Old != New) {
            SetId Both = unite(Old, New);
            HasGrown |= std::exchange(Old, Both) != Both;
          }
        if (HasGrown)
          Work.insert(Next);
      }
    }
  }

  const Listing &Code;
  ArrayRef<Step> Steps;
  const Roles &Role;
  RegisterFlow::CalleeTest IsConventional;
  RegisterFlow &Out;
  std::vector<Place> Places;
  std::vector<Block> Blocks;
  /// Each word of the frame that is stored to, and its place in a state.
  std::map<int64_t, unsigned> Words;
  /// Those that are loaded, unless the frames of several functions are mixed.
  DenseSet<int64_t> Reloaded;
  /// The lowest offset in the frame whose address is taken.
  int64_t Exposed = INT64_MAX;
  OriginSets &Sets = Out.Sets;
  bool HasFrame = false, IsLastRound = false;
};

} // namespace xlto::native

std::unique_ptr<RegisterFlow> RegisterFlow::of(const Listing &Code,
                                               const Roles &Role,
                                               CalleeTest IsConventional) {
  auto Flow = std::make_unique<RegisterFlow>();
  return FlowBuilder(Code, Role, IsConventional, *Flow).run() ? std::move(Flow)
                                                              : nullptr;
}
