// Two things hide where code goes. Outlined code follows no calling convention,
// so it is put back where it is called:
//
//   f:  bl OUTLINED_FUNCTION_0               f:  ldr x8, [x20]
//       blr x9                   is read as      ldr x9, [x8, #0x58]
//   OUTLINED_FUNCTION_0:                         blr x9
//       ldr x8, [x20]; ldr x9, [x8, #0x58]; ret
//
// A compressed jump table has no relocation and no size, so it is read up to
// the next thing that has a name or a user, or until an entry leaves the
// function.
//
// Soundness: putting a straight run of code in the place of its call changes
// nothing, so a wrong guess that some code is outlined is harmless. If it is
// not certain which table a jump uses, it takes each one that the function
// names.

#include "object/Listing.h"

using namespace llvm;
using namespace xlto::native;

/// LLVM may outline from outlined code, if it is asked to run again.
static constexpr unsigned MaxNesting = 4;
/// Real code grows by a fraction, and has no `switch` with more cases.
static constexpr size_t MaxGrowth = 256, MaxCases = size_t{1} << 20;

Listings::Listings(const Object &O) : O(O) {
  for (JumpTable &Each : findJumpTables(O))
    Tables.emplace(Each.CodeSection, std::move(Each));
  for (auto [Index, S] : enumerate(O.symbols())) {
    Place At{O.sectionOf(Index), S.st_value};
    if (S.getType() == ELF::STT_OBJECT && O.machine().habits().Outlines)
      Starts.insert(At);
    if (S.getType() != ELF::STT_FUNC || !At.first)
      continue;
    Functions.try_emplace(At, Function{O.nameOf(S), S.st_size});
    IsStripped &= S.getBinding() != ELF::STB_LOCAL;
  }
  for (auto [Index, S] : enumerate(O.sections()))
    if (isCode(S))
      for (const Relocation &R : O.relocationsOf(Index))
        if (O.kindOf(R) == RelocationKind::PageOffset)
          Starts.emplace(O.sectionOf(symbolOf(R)),
                         O.symbols()[symbolOf(R)].st_value + addendOf(R));
}

bool Listings::isOutlined(unsigned Section) const {
  auto Own = functionsIn(Section);
  return hasSingleElement(Own) &&
         Own.begin()->second.Name.starts_with(OutlinedPrefix) &&
         Own.begin()->second.Size == O.sections()[Section].sh_size;
}

namespace xlto::native {

class Lister {
public:
  Lister(const Listings &All, unsigned Section)
      : All(All), O(All.O), Section(Section),
        Code(O.contentsOf(O.sections()[Section])) {}

  std::optional<Listing> run() {
    if (!decode(Section, 0, Code.size(), Own) || Own.empty())
      return std::nullopt;
    for (Instruction &I : Own) {
      I.FirstStep = Out.Steps.size();
      if (!addSteps(I, 0))
        return std::nullopt;
      // Even a call to code that does nothing may be the target of a branch.
      if (Out.Steps.size() == I.FirstStep)
        Out.Steps.emplace_back();
    }
    Out.Steps.front().IsEntry = true;
    for (const auto &[At, F] : All.functionsIn(Section))
      Out.Steps[stepAt(At.second)].IsEntry = true;
    for (const Instruction &I : Own)
      if (I.To && I.To->first == Section && !I.IsSpliced && !addTarget(I))
        return std::nullopt;
    for (const auto &[In, Table] : make_range(All.Tables.equal_range(Section)))
      for (const Relocation *Entry : Table.Entries)
        Out.Cases.push_back(
            stepAt(Entry->r_addend - (Entry->r_offset - Table.Start)));
    return addSwitches() ? std::optional(std::move(Out)) : std::nullopt;
  }

private:
  using Place = Listings::Place;
  struct Instruction : Decoded {
    uint64_t At;
    const Relocation *Symbol = nullptr;
    /// What it names, if that is in the object.
    std::optional<Place> To;
    unsigned FirstStep = 0;
    bool IsSpliced = false;
  };
  using Instructions = std::vector<Instruction>;

  static size_t numberAt(const Instructions &List, uint64_t At) {
    return partition_point(List,
                           [&](const Instruction &I) { return I.At <= At; }) -
           List.begin() - 1;
  }
  unsigned stepAt(uint64_t At) const {
    return Own[numberAt(Own, At)].FirstStep;
  }

  bool decode(unsigned In, uint64_t Start, uint64_t End, Instructions &List,
              bool IsOneRun = false) const {
    StringRef Bytes = O.contentsOf(O.sections()[In]).take_front(End);
    End = Start;
    while (End < Bytes.size()) {
      std::optional<Decoded> Next = O.machine().decode(Bytes, End);
      if (!Next || (IsOneRun && Next->IsBranch && !Next->IsBarrier))
        return false;
      Instruction &I = List.emplace_back(Instruction{std::move(*Next), End});
      if (I.Target && I.Does.front().Is != Move::GoLoaded)
        I.To = {In, *I.Target};
      End += I.Size;
      if (IsOneRun && I.IsBarrier)
        break;
    }
    for (const Relocation &R : O.relocationsOf(In)) {
      if (R.r_offset < Start || R.r_offset >= End)
        continue;
      Instruction &I = List[numberAt(List, R.r_offset)];
      I.Symbol = &R;
      I.To.reset();
      if (unsigned Home = O.sectionOf(symbolOf(R));
          Home && I.Does.front().Is != Move::GoLoaded)
        I.To = {Home, O.symbols()[symbolOf(R)].st_value + O.addendInCode(R)};
      // The relocation has the whole address.
      if (O.kindOf(R) == RelocationKind::PageOffset)
        I.Does.front().Base = NoRegister;
    }
    return true;
  }

  const Listings::Function *functionAt(const Instruction &I) const {
    auto Found = I.To ? All.Functions.find(*I.To) : All.Functions.end();
    return Found == All.Functions.end() ? nullptr : &Found->second;
  }

  /// Returns false if the code is outlined, and cannot be read.
  bool addSteps(Instruction &I, unsigned Nesting) {
    const Listings::Function *Callee =
        I.IsCall || (I.IsBranch && I.IsBarrier) ? functionAt(I) : nullptr;
    bool IsNamed = Callee && Callee->Name.starts_with(OutlinedPrefix);
    bool MayBeOutlined = !Callee && I.To && All.IsStripped &&
                         O.machine().habits().Outlines &&
                         (I.IsCall || (I.IsBranch && I.To->first != Section));
    Instructions Run;
    if ((IsNamed || MayBeOutlined) && Nesting < MaxNesting &&
        decode(I.To->first, I.To->second,
               IsNamed ? I.To->second + Callee->Size : UINT64_MAX, Run,
               /*IsOneRun=*/true) &&
        !Run.empty())
      return splice(I, Run, Nesting);

    for (const Move &Each : I.Does)
      Out.Steps.push_back({Each, I.Symbol});
    Listing::Step &Last = Out.Steps.back();
    if (Callee)
      Last.Callee = Callee->Name;
    else if (I.Symbol)
      Last.Callee = O.nameOf(O.symbols()[symbolOf(*I.Symbol)]);
    Last.IsCall = I.IsCall;
    Last.IsBranch = I.IsBranch;
    Last.IsBarrier = I.IsBarrier;
    Last.IsPadding = I.IsPadding;
    return !IsNamed;
  }

  bool splice(Instruction &Call, Instructions &Run, unsigned Nesting) {
    Call.IsSpliced = true;
    Out.Borrowed.push_back(Call.To->first);
    Instruction &Last = Run.back();
    if (Call.IsCall && Last.IsReturn) {
      Run.pop_back();
    } else if (Call.IsCall && Last.IsBranch) {
      Last.IsCall = true;
      Last.IsBranch = Last.IsBarrier = false;
    }
    return Out.Steps.size() / MaxGrowth <= Own.size() &&
           all_of(Run,
                  [&](Instruction &I) { return addSteps(I, Nesting + 1); });
  }

  /// Returns false if it takes the address of a label, for some other kind of
  /// jump.
  bool addTarget(const Instruction &I) {
    if (I.FindsLabel && !I.Symbol)
      return O.machine().switchAt(Code, I.At).has_value();
    unsigned To = stepAt(I.To->second);
    if (I.IsBranch)
      Out.Steps[I.FirstStep].Targets.push_back(To);
    else
      Out.Steps[To].IsEntry = true;
    return true;
  }

  /// The function that holds the offset, or else all between its neighbours.
  std::pair<uint64_t, uint64_t> boundsAt(uint64_t At) const {
    auto After = All.Functions.upper_bound({Section, At});
    auto Inside = All.functionsIn(Section);
    return {After == Inside.begin() ? 0 : std::prev(After)->first.second,
            After == Inside.end() ? Code.size() : After->first.second};
  }

  bool mayBeTable(const Listing::Step &S) const {
    return S.Symbol && S.Does.Is == Move::Sum &&
           O.kindOf(*S.Symbol) == RelocationKind::PageOffset &&
           O.symbols()[symbolOf(*S.Symbol)].getType() == ELF::STT_SECTION &&
           !isCode(O.sections()[O.sectionOf(symbolOf(*S.Symbol))]);
  }

  /// The address that the same block has put in the register, or else each that
  /// the function takes.
  SmallVector<const Relocation *> tablesFor(const Instruction &First,
                                            Register Table,
                                            const std::vector<bool> &IsTarget) {
    for (unsigned Step = First.FirstStep; Step && !IsTarget[Step];) {
      const Listing::Step &S = Out.Steps[--Step];
      if (S.Does.Written[Table] && mayBeTable(S))
        return {S.Symbol};
      if (S.Does.Written[Table] || S.IsCall || S.IsBranch || S.IsBarrier)
        break;
    }
    SmallVector<const Relocation *> Taken;
    auto [Start, End] = boundsAt(First.At);
    for (const Listing::Step &S :
         ArrayRef(Out.Steps)
             .take_front(End < Code.size() ? stepAt(End) : Out.Steps.size())
             .drop_front(stepAt(Start)))
      if (mayBeTable(S))
        Taken.push_back(S.Symbol);
    return Taken;
  }

  void addCases(const Switch &Jump, const Relocation &Table, uint64_t At,
                SmallVectorImpl<unsigned> &Cases) {
    Place From{O.sectionOf(symbolOf(Table)), addendOf(Table)};
    StringRef Entries = O.contentsOf(O.sections()[From.first]);
    if (auto Next = All.Starts.upper_bound(From);
        Next != All.Starts.end() && Next->first == From.first)
      Entries = Entries.take_front(Next->second);
    auto [Start, End] = boundsAt(At);
    for (Entries = Entries.substr(From.second);
         Entries.size() >= Jump.EntryBytes && ++NumCases < MaxCases;
         Entries = Entries.drop_front(Jump.EntryBytes)) {
      uint32_t Entry = 0;
      for (uint8_t Byte : reverse(Entries.take_front(Jump.EntryBytes)))
        Entry = Entry << CHAR_BIT | Byte;
      uint64_t Case =
          Jump.Origin + int64_t{static_cast<int32_t>(Entry)} * Jump.Scale;
      // A case that cannot happen may point just past the function.
      if (Case < Start || Case > End)
        break;
      if (Case < End)
        Cases.push_back(stepAt(Case));
    }
  }

  bool addSwitches() {
    std::vector<bool> IsTarget;
    for (const Instruction &I : Own) {
      std::optional<Switch> Jump =
          I.FindsLabel ? O.machine().switchAt(Code, I.At) : std::nullopt;
      if (!Jump)
        continue;
      if (IsTarget.empty()) {
        IsTarget.resize(Out.Steps.size());
        for (const Listing::Step &S : Out.Steps)
          for (unsigned To : S.Targets)
            IsTarget[To] = true;
      }
      SmallVector<unsigned> Cases;
      for (const Relocation *Table : tablesFor(I, Jump->Table, IsTarget))
        addCases(*Jump, *Table, I.At, Cases);
      auto Rest = MutableArrayRef(Out.Steps).drop_front(I.FirstStep);
      auto *Last = find_if(Rest, std::mem_fn(&Listing::Step::IsBarrier));
      if (Cases.empty() || NumCases >= MaxCases || Last == Rest.end())
        return false;
      // Several may share their last jump.
      if (Last->Does.Is == Move::Go)
        append_range(Last->Targets, Cases);
      else
        append_range(Out.Cases, Cases);
    }
    return true;
  }

  const Listings &All;
  const Object &O;
  unsigned Section;
  StringRef Code;
  Instructions Own;
  Listing Out;
  size_t NumCases = 0;
};

} // namespace xlto::native

std::optional<Listing> Listings::of(unsigned Section) const {
  return Lister(*this, Section).run();
}
