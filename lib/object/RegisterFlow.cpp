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

namespace xlto::native {

class FlowBuilder {
public:
  FlowBuilder(const Object &O, unsigned Section, RegisterFlow &Out)
      : O(O), Section(Section), Role(O.machine().roles()), Out(Out) {}

  bool run(ArrayRef<JumpTable> Tables, ArrayRef<uint64_t> Entries) {
    if (!decode())
      return false;
    findBlocks(Tables, Entries);
    measureFrames();
    if (Blocks.size() * Words.size() > MaxStates)
      return false;
    propagate();
    return true;
  }

private:
  using SetId = uint32_t;
  /// The registers, and then the words of the frame.
  using State = std::vector<SetId>;
  static constexpr OriginId Many = 0, Computed = 1, Changed = 2, Left = 3,
                            FirstArgument = 4;
  static constexpr OriginId FirstOwn = FirstArgument + MaxRegisters;

  /// How far the stack and frame pointers are from the stack at the entry.
  struct Depth {
    std::optional<int64_t> Stack, Frame;
    bool operator==(const Depth &) const = default;
  };
  struct Step {
    uint64_t At;
    Decoded I;
    const Relocation *Symbol = nullptr;
    /// Where in the frame its address is, if that is known.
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

  bool decode() {
    StringRef Code = O.contentsOf(O.sections()[Section]);
    for (uint64_t At = 0; At < Code.size(); At += Steps.back().I.Size) {
      std::optional<Decoded> I = O.machine().decode(Code, At);
      if (!I)
        return false;
      Steps.push_back({At, *I});
    }
    for (const Relocation &R : O.relocationsOf(Section))
      if (R.r_offset < Code.size())
        Steps[stepAt(R.r_offset)].Symbol = &R;
    return !Steps.empty();
  }

  unsigned stepAt(uint64_t At) const {
    return partition_point(Steps, [&](const Step &S) { return S.At <= At; }) -
           Steps.begin() - 1;
  }

  std::optional<uint64_t> localTargetOf(const Step &S) const {
    if (S.I.Does.Is == Move::GoLoaded)
      return std::nullopt;
    if (!S.Symbol)
      return S.I.Target;
    const Symbol &Base = O.symbols()[symbolOf(*S.Symbol)];
    return O.sectionOf(symbolOf(*S.Symbol)) == Section
               ? std::optional(Base.st_value + O.addendInCode(*S.Symbol))
               : std::nullopt;
  }

  void findBlocks(ArrayRef<JumpTable> Tables, ArrayRef<uint64_t> Entries) {
    constexpr unsigned None = UINT_MAX;
    std::vector<unsigned> BlockOf(Steps.size(), None);
    std::vector<bool> IsEntry(Steps.size());
    SmallVector<unsigned> Cases;
    for (const JumpTable &Table : Tables)
      for (const Relocation *Entry : Table.Entries)
        Cases.push_back(
            stepAt(Entry->r_addend - (Entry->r_offset - Table.Start)));
    for (unsigned Case : Cases)
      BlockOf[Case] = 0;
    IsEntry[0] = true;
    for (uint64_t At : Entries)
      IsEntry[stepAt(At)] = true;
    for (auto [Number, S] : enumerate(Steps)) {
      if (std::optional<uint64_t> To = localTargetOf(S); To && S.I.IsBranch)
        BlockOf[stepAt(*To)] = 0;
      else if (To)
        IsEntry[stepAt(*To)] = true;
      if ((S.I.IsBranch || S.I.IsBarrier) && Number + 1 < Steps.size())
        BlockOf[Number + 1] = 0;
    }
    for (unsigned Number : seq(Steps.size())) {
      if (BlockOf[Number] != None || IsEntry[Number]) {
        BlockOf[Number] = Blocks.size();
        Blocks.push_back({.First = Number, .IsEntry = IsEntry[Number]});
      }
      Blocks.back().End = Number + 1;
    }

    // One block stands between the jumps and the cases, to keep this linear.
    unsigned Switch = Blocks.size();
    Blocks.push_back({.First = 0});
    for (unsigned Case : Cases)
      Blocks.back().Next.push_back(BlockOf[Case]);
    for (auto [Number, B] : enumerate(drop_end(Blocks))) {
      const Step &Last = Steps[B.End - 1];
      if (std::optional<uint64_t> To = localTargetOf(Last);
          To && Last.I.IsBranch)
        B.Next.push_back(BlockOf[stepAt(*To)]);
      else if (Last.I.IsBranch && Last.I.Does.Is != Move::Other &&
               !Cases.empty())
        B.Next.push_back(Switch);
      if (!Last.I.IsBarrier && Number + 1 < Switch)
        B.Next.push_back(Number + 1);
    }
  }

  bool isPadding(const Block &B) const {
    return all_of(ArrayRef(Steps).slice(B.First, B.End - B.First),
                  [](const Step &S) { return S.I.IsPadding; });
  }

  void measure(Step &S, Depth &D) const {
    const Move &M = S.I.Does;
    std::optional<int64_t> From = M.Base == Role.Stack   ? D.Stack
                                  : M.Base == Role.Frame ? D.Frame
                                                         : std::nullopt;
    S.InFrame = From ? std::optional(*From + M.Offset) : std::nullopt;
    S.IsOnStack = From || M.Base == Role.Stack;
    std::optional<int64_t> Sum =
        M.Is == Move::Sum && M.Index == NoRegister && !M.IsConditional
            ? S.InFrame
            : std::nullopt;
    if (M.Written[Role.Frame])
      D.Frame = Sum;
    if (M.Is == Move::Push || M.Is == Move::PushLoaded || M.Is == Move::Pop) {
      if (D.Stack)
        *D.Stack += M.Is == Move::Pop ? ObjectWordSize : -ObjectWordSize;
    } else if (M.Written[Role.Stack] && !S.I.IsCall) {
      D.Stack = Sum;
    }
  }

  void measureFrom(unsigned Entry) {
    SmallVector<unsigned> Work;
    auto Reach = [&](unsigned Number, Depth D) {
      std::optional<Depth> &Old = Blocks[Number].Starts;
      if (Old && Old->Stack != D.Stack)
        D.Stack.reset();
      if (Old && Old->Frame != D.Frame)
        D.Frame.reset();
      if (std::exchange(Old, D) != D)
        Work.push_back(Number);
    };
    Reach(Entry, {.Stack = 0});
    while (!Work.empty()) {
      Block &B = Blocks[Work.pop_back_val()];
      Depth D = *B.Starts;
      for (unsigned Number : seq(B.First, std::max(B.First, B.End)))
        measure(Steps[Number], D);
      // A tail call leaves with no frame, and is no jump through a table. A
      // function follows another only after a call that never returns.
      for (unsigned Next : B.Next)
        if (!Blocks[Next].IsEntry &&
            !(Next + 1 == Blocks.size() && D.Stack == 0 && HasFrame))
          Reach(Next, D);
    }
  }

  void measureFrames() {
    HasFrame = any_of(Steps, [&](const Step &S) {
      return S.I.Does.Is == Move::Push || S.I.Does.Value == Role.Stack;
    });
    for (auto [Number, B] : enumerate(Blocks))
      if (B.IsEntry)
        measureFrom(Number);
    for (auto [Number, B] : enumerate(drop_end(Blocks)))
      if (!B.Starts && !isPadding(B)) {
        B.IsEntry = B.IsOrphan = true;
        measureFrom(Number);
      }
    for (const Step &S : Steps) {
      const Move &M = S.I.Does;
      if (M.Is == Move::Store && S.InFrame && M.Index == NoRegister)
        Words.try_emplace(*S.InFrame, MaxRegisters + Words.size());
      // Alone, the stack pointer is the address of what has just been put
      // there.
      bool Exposes = M.Is == Move::Sum
                         ? M.Value != Role.Stack && M.Value != Role.Frame
                         : M.Index != NoRegister;
      if (Exposes && S.InFrame)
        Exposed = std::min(Exposed, *S.InFrame);
    }
  }

  SetId intern(ArrayRef<OriginId> Members) {
    auto Known = SetIds.find(Members);
    if (Known != SetIds.end())
      return Known->second;
    Sets.push_back(Members.copy(Out.Sets));
    return SetIds[Sets.back()] = Sets.size() - 1;
  }

  SetId unite(SetId A, SetId B) {
    if (A == B || Sets[B].empty())
      return A;
    auto [Entry, IsNew] = Unions.try_emplace({A, B});
    if (IsNew) {
      SmallVector<OriginId, 2 * MaxOrigins> Both;
      std::set_union(Sets[A].begin(), Sets[A].end(), Sets[B].begin(),
                     Sets[B].end(), std::back_inserter(Both));
      Entry->second = Both.size() > MaxOrigins || Both.front() == Many
                          ? intern({Many})
                          : intern(Both);
    }
    return Entry->second;
  }

  Origins in(const State &Now, Register R) const {
    return R == NoRegister ? Origins() : Sets[Now[R]];
  }

  SetId make(unsigned Number, Origin::Kind Is, const State &Now) {
    const Step &S = Steps[Number];
    Origin &New = Out.All[FirstOwn + Number];
    New.Is = Is;
    if (S.IsOnStack && Is == Origin::Sum)
      New.Is = Origin::StackAddress;
    if (S.IsOnStack && Is == Origin::Load)
      New.Is = S.InFrame && S.I.Does.Index == NoRegister ? Origin::Local
                                                         : Origin::Stacked;
    New.Symbol = S.Symbol;
    if (Is != Origin::Result && !S.IsOnStack) {
      New.Base = in(Now, S.I.Does.Base);
      New.Index = in(Now, S.I.Does.Index);
    }
    New.Scale = S.I.Does.Scale;
    New.Offset = S.InFrame.value_or(S.I.Does.Offset);
    return intern({FirstOwn + Number});
  }

  SetId load(unsigned Number, const State &Now) {
    const Step &S = Steps[Number];
    SetId Own = make(Number, Origin::Load, Now);
    auto Word = S.InFrame && S.I.Does.Index == NoRegister
                    ? Words.find(*S.InFrame)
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

  void store(const Step &S, SetId Stored, int64_t Bytes, State &Now) {
    const Move &M = S.I.Does;
    bool IsExact = S.InFrame && M.Index == NoRegister;
    bool MayBeArgument = M.Base == Role.Stack || (IsExact && *S.InFrame >= 0);
    if (!IsExact || *S.InFrame >= Exposed || MayBeArgument)
      noteStored(Stored, MayBeArgument);
    if (!IsExact)
      return;
    for (auto Word = Words.upper_bound(*S.InFrame - ObjectWordSize);
         Word != Words.end() && Word->first < *S.InFrame + Bytes; ++Word)
      Now[Word->second] =
          M.Is == Move::Store && Word->first == *S.InFrame
              ? Stored
              : unite(Now[Word->second],
                      intern({M.BytesRead && Word->first == *S.InFrame
                                  ? Changed
                                  : Computed}));
  }

  void transfer(unsigned Number, SetId Target, State &Now) {
    const Step &S = Steps[Number];
    if (IsLastRound && (S.I.IsCall || Target || S.Symbol)) {
      Transfer &T = Out.Transfers.emplace_back(
          Transfer{S.At, Sets[Target], S.Symbol, {}});
      for (auto [Each, Held] : zip(T.Registers, Now))
        Each = Sets[Held];
    }
    if (!S.I.IsCall)
      return;
    SetId Garbage = intern({Left});
    for (Register R : seq(MaxRegisters))
      if (!Role.Preserved[R])
        Now[R] = Garbage;
    if (S.I.Does.Is != Move::GoLoaded)
      Now[Role.Result] = make(Number, Origin::Result, Now);
    for (auto Word = Words.lower_bound(Exposed); Word != Words.end(); ++Word)
      Now[Word->second] = unite(Now[Word->second], Garbage);
  }

  void apply(unsigned Number, State &Now) {
    const Step &S = Steps[Number];
    const Move &M = S.I.Does;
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
                         !S.IsOnStack
                     ? Now[M.Base]
                     : make(Number, Origin::Sum, Now));
    case Move::Load:
      return Set(load(Number, Now));
    case Move::Store:
      return store(S, Held, ObjectWordSize, Now);
    case Move::Push:
      return noteStored(Held, /*AsArgument=*/true);
    case Move::PushLoaded:
      return noteStored(load(Number, Now), /*AsArgument=*/true);
    case Move::Pop:
      return Set(intern({Left}));
    case Move::Go:
      return transfer(Number, Held, Now);
    case Move::GoLoaded:
      return transfer(Number, load(Number, Now), Now);
    case Move::Other:
      break;
    }
    if (S.I.IsCall || S.I.IsBranch)
      return transfer(Number, 0, Now);
    if (M.BytesRead > ObjectWordSize) {
      make(Number, Origin::Load, Now);
      Out.All[FirstOwn + Number].WideBytes = M.BytesRead;
      Out.All[FirstOwn + Number].IsStored = true;
    } else if (M.BytesRead >= FieldSize && M.BytesRead < ObjectWordSize)
      Out.All[FirstOwn + Number].Is = Origin::Read;
    if (M.BytesWritten)
      store(S, 0, M.BytesWritten, Now);
    if (M.Written.any())
      for (Register R : seq(MaxRegisters))
        if (M.Written[R])
          Now[R] = M.BytesRead > ObjectWordSize ? intern({Computed})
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
    return any_of(in(Now, Jump.I.Does.Value), [&](OriginId Id) {
      return is_contained({Origin::Many, Origin::Sum, Origin::Stacked},
                          Out.All[Id].Is);
    });
  }

  void propagate() {
    Out.All.resize(FirstOwn + Steps.size());
    Out.All[Many].Is = Origin::Many;
    Out.All[Changed].Is = Origin::Changed;
    Out.All[Left].Is = Origin::Left;
    intern({});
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

  const Object &O;
  unsigned Section;
  const Roles &Role;
  RegisterFlow &Out;
  std::vector<Step> Steps;
  std::vector<Block> Blocks;
  /// Each word of the frame that is stored to, and its place in a state.
  std::map<int64_t, unsigned> Words;
  /// The lowest offset in the frame whose address is taken.
  int64_t Exposed = INT64_MAX;
  std::vector<Origins> Sets;
  DenseMap<Origins, SetId> SetIds;
  DenseMap<std::pair<SetId, SetId>, SetId> Unions;
  bool HasFrame = false, IsLastRound = false;
};

} // namespace xlto::native

std::unique_ptr<RegisterFlow> RegisterFlow::of(const Object &O,
                                               unsigned Section,
                                               ArrayRef<JumpTable> Tables,
                                               ArrayRef<uint64_t> Entries) {
  auto Flow = std::make_unique<RegisterFlow>();
  return FlowBuilder(O, Section, *Flow).run(Tables, Entries) ? std::move(Flow)
                                                             : nullptr;
}
