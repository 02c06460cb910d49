// Functions are found from symbols and from unwind entries. Some have neither,
// and each of those starts where the code before it cannot go on. Every
// instruction is decoded. A distance to another function that has no relocation
// gets one, or else the two stay in one piece with all that lies between them.
//
//   a: call c     a distance of four bytes, which gets a relocation
//      ret        a is a piece
//   b: jne c      a distance of one byte, which cannot have one
//      jmp a      nor can this, but a last jump can grow
//   c: ret        b and c are one piece, so it cannot here, and a joins them
//
// Where all instructions have one size, calls and plain jumps get relocations,
// and lld adds a thunk to one that no longer reaches. A compressed jump table
// counts from a label in its function, and so needs nothing.
//
// Soundness: code can reach other code only by falling into it, by a distance
// in an instruction, or by a relocation. Each byte must be an instruction of
// some function or padding, and each relocation into the section must lead to
// the start of a function or be an entry of a jump table. Otherwise nothing is
// cut.

#include "object/CodeSplitter.h"
#include "llvm/ADT/BitVector.h"
#include <map>

using namespace llvm;
using namespace xlto::native;

namespace {

class Splitter {
public:
  Splitter(const Object &O, unsigned Index)
      : O(O), Index(Index), Code(O.contentsOf(O.sections()[Index])),
        IsBoundary(Code.size() + 1), IsRelocated(Code.size() + 1) {}

  Expected<SectionSplit> run() {
    if (Error Failure = findFunctions())
      return Failure;
    for (const Relocation &R : O.relocationsOf(Index))
      IsRelocated[std::min<uint64_t>(R.r_offset, Code.size())] = true;
    for (unsigned Number : seq(Functions.size()))
      if (Error Failure = decode(Number))
        return Failure;
    if (Error Failure = readJumpTables())
      return Failure;
    if (Error Failure = readRelocations())
      return Failure;

    while (joinWhatCannotGrow())
      ;
    for (SectionSplit::Link &Each : Result.Links)
      Each.From = Result.pieceAt(Each.Field);
    for (auto [Number, F] : enumerate(Functions))
      if (leavesItsPiece(F)) {
        unsigned From = Result.pieceAt(F.Start);
        SectionSplit::Piece &P = Result.Pieces[From];
        uint64_t End =
            F.ShortJump->Field + O.machine().habits().LongJump.size();
        P.Widens = F.ShortJump->Field;
        P.Size = End - P.Start;
        Result.Links.push_back({From, End - FieldSize, F.ShortJump->Target});
      }
    return std::move(Result);
  }

private:
  struct Function {
    uint64_t Start;
    uint64_t End;
    /// Whether the compiler said where it ends. A final call never returns.
    bool HasSize = true;
    /// The last function that must keep its distance from this one.
    unsigned JoinedUpTo = 0;
    /// Its last instruction, if that is a short jump to another function.
    std::optional<SectionSplit::Link> ShortJump;
  };

  static Error refuse(const Twine &Why, uint64_t At) {
    return createStringError(Why + " at offset " + Twine(At));
  }

  unsigned functionAt(uint64_t At) const {
    return partition_point(Functions,
                           [&](const Function &F) { return F.Start <= At; }) -
           Functions.begin() - 1;
  }

  bool startsFunction(uint64_t At) const {
    return Functions[functionAt(At)].Start == At;
  }

  void join(unsigned A, unsigned B) {
    unsigned &UpTo = Functions[std::min(A, B)].JoinedUpTo;
    UpTo = std::max({UpTo, A, B});
  }

  bool leavesItsPiece(const Function &F) const {
    return F.ShortJump &&
           Result.pieceAt(F.Start) != Result.pieceAt(F.ShortJump->Target);
  }

  /// Lists the pieces. Returns whether it has joined some of them since.
  bool joinWhatCannotGrow() {
    Result.Pieces.clear();
    unsigned JoinedUpTo = 0;
    for (auto [Number, F] : enumerate(Functions)) {
      assert((!Number || Functions[Number - 1].End <= F.Start) &&
             "no byte is in two functions");
      if (Number == 0 || Number > JoinedUpTo)
        Result.Pieces.push_back({F.Start, 0});
      JoinedUpTo = std::max(JoinedUpTo, F.JoinedUpTo);
      Result.Pieces.back().Size = F.End - Result.Pieces.back().Start;
    }
    bool HasJoined = false;
    for (auto [Number, F] : enumerate(drop_end(Functions)))
      if (leavesItsPiece(F) &&
          Result.pieceAt(F.Start) ==
              Result.pieceAt(Functions[Number + 1].Start)) {
        join(Number, functionAt(F.ShortJump->Target));
        HasJoined = true;
      }
    return HasJoined;
  }

  Error findFunctions() {
    std::map<uint64_t, uint64_t> Sizes{{0, 0}};
    auto Add = [&](uint64_t Start, uint64_t Size) {
      Sizes[Start] = std::max(Sizes[Start], Size);
    };
    for (auto [Number, S] : enumerate(O.symbols()))
      if (O.sectionOf(Number) == Index && S.getType() != ELF::STT_SECTION) {
        if ((S.getType() != ELF::STT_FUNC && S.getType() != ELF::STT_NOTYPE) ||
            O.machine().marksData(O.nameOf(S)))
          return refuse("it holds data", S.st_value);
        if (!O.machine().isMark(O.nameOf(S)))
          Add(S.st_value, S.st_size);
      }
    // An unwind entry has the function's address, and then its size.
    for (auto [Number, S] : enumerate(O.sections()))
      if (O.nameOf(S) == ".eh_frame")
        for (const Relocation &R : O.relocationsOf(Number)) {
          if (O.sectionOf(symbolOf(R)) != Index)
            continue;
          StringRef Size = O.contentsOf(S).substr(R.r_offset + FieldSize);
          if (O.kindOf(R) != RelocationKind::Distance ||
              Size.size() < FieldSize)
            return refuse("an unwind entry is of an unknown form", R.r_offset);
          Add(O.symbols()[symbolOf(R)].st_value + R.r_addend,
              support::endian::read32le(Size.data()));
        }

    for (auto [Start, Size] : Sizes) {
      if (Start > Code.size() || Size > Code.size() - Start ||
          (!Functions.empty() && Start < Functions.back().End))
        return refuse("functions overlap", Start);
      addUnnamedFunctionsUpTo(Start);
      Functions.push_back({Start, Start + Size});
    }
    addUnnamedFunctionsUpTo(Code.size());
    return Error::success();
  }

  void addUnnamedFunctionsUpTo(uint64_t Limit) {
    bool IsOpen = false;
    for (uint64_t At = Functions.empty() ? Limit : Functions.back().End;
         At < Limit;) {
      std::optional<Decoded> I = O.machine().decode(Code.take_front(Limit), At);
      if (!I)
        return;
      if (!I->IsPadding) {
        if (!IsOpen && Functions.back().Start != At)
          Functions.push_back({At, At});
        Functions.back().End = At + I->Size;
        Functions.back().HasSize = false;
        IsOpen = !I->IsBarrier;
      }
      At += I->Size;
    }
  }

  Error decode(unsigned Number) {
    Function &F = Functions[Number];
    bool IsLast = Number + 1 == Functions.size();
    uint64_t Limit = IsLast ? Code.size() : Functions[Number + 1].Start;
    bool FallsThrough = true, FollowsCall = false;
    for (uint64_t At = F.Start; At < Limit;) {
      bool IsInside = At < F.End;
      std::optional<Decoded> I =
          O.machine().decode(Code.take_front(IsInside ? F.End : Limit), At);
      if (!I || !(IsInside || I->IsPadding))
        return refuse("bytes belong to no instruction of a function", At);
      uint64_t End = At + I->Size;
      bool HasRelocation = IsRelocated.find_first_in(At, End) >= 0;
      if (!IsInside && HasRelocation)
        return refuse("padding has a relocation", At);
      IsBoundary[At] = IsInside;
      // Even a call that never returns has its arguments taken off the stack.
      bool EndsCall = FollowsCall && I->Does.front().Is == Move::Sum &&
                      I->Does.front().Value == O.machine().roles().Stack;
      FollowsCall = I->IsCall;
      if (IsInside && !I->IsPadding && !EndsCall)
        FallsThrough = !I->IsBarrier && !(I->IsCall && F.HasSize);
      if (I->FindsPage && !HasRelocation)
        return refuse("a page is found with no relocation", At);
      if (I->Target && !HasRelocation &&
          (*I->Target < F.Start || *I->Target >= F.End)) {
        if (*I->Target >= Code.size())
          return refuse("an instruction points out of the section", At);
        // A branch that is never taken may point just past its function.
        if (I->FieldType && startsFunction(*I->Target))
          Result.Links.push_back({0, End - FieldSize, *I->Target, std::nullopt,
                                  I->FieldType, I->FieldBits});
        else if (I->IsBranch && I->IsBarrier && End == F.End &&
                 startsFunction(*I->Target))
          F.ShortJump = {0, At, *I->Target};
        else
          join(Number, functionAt(*I->Target));
      }
      At = End;
    }
    if (FallsThrough && !IsLast)
      join(Number, Number + 1);
    return Error::success();
  }

  Error readJumpTables() {
    for (const JumpTable &Table : findJumpTables(O)) {
      if (Table.CodeSection != Index)
        continue;
      unsigned Owner = functionAt(Table.User);
      const Function &F = Functions[Owner];
      bool HasEnded = false;
      // These could also be pointers that only follow the table.
      SmallVector<unsigned> Doubtful;
      for (const Relocation *Entry : Table.Entries) {
        // A case that cannot happen may point just past the function.
        uint64_t Case = Entry->r_addend - (Entry->r_offset - Table.Start);
        HasEnded |= Case <= F.Start || Case > F.End ||
                    (Case < F.End && !IsBoundary[Case]);
        if (HasEnded && Entry != Table.Entries.front() && startsFunction(Case))
          return refuse("a table of functions is used", Table.User);
        if (HasEnded)
          continue;
        Result.Meant[Entry] = F.Start;
        if (startsFunction(Entry->r_addend))
          Doubtful.push_back(functionAt(Entry->r_addend));
        else
          Doubtful.clear();
      }
      for (unsigned Other : Doubtful)
        join(Owner, Other);
    }
    return Error::success();
  }

  Error readRelocations() {
    for (auto [Number, S] : enumerate(O.sections()))
      for (const Relocation &R : O.relocationsOf(Number)) {
        if (O.sectionOf(symbolOf(R)) != Index || Result.Meant.contains(&R))
          continue;
        if (!isLoaded(S))
          return createStringError(O.nameOf(S) + " describes it as a whole");
        const Symbol &Base = O.symbols()[symbolOf(R)];
        uint64_t Offset = isCode(S) ? O.addendInCode(R) : addendOf(R);
        if (Base.getType() != ELF::STT_SECTION) {
          if (Offset > Base.st_size && Offset >= FieldSize)
            return refuse("a relocation points past its symbol", Base.st_value);
          continue;
        }
        // The low bits of a pointer in data may hold a tag.
        if (!isCode(S) && !startsFunction(Offset))
          Offset &= ~uint64_t(1);
        bool MayStartFunction = Offset < Code.size() && IsBoundary[Offset] &&
                                !Functions[functionAt(Offset)].HasSize &&
                                O.kindOf(R) != RelocationKind::Distance;
        if (!startsFunction(Offset) && !MayStartFunction)
          return refuse("a relocation points into a function", Offset);
        Result.Meant[&R] = Offset;
      }
    return Error::success();
  }

  const Object &O;
  unsigned Index;
  StringRef Code;
  std::vector<Function> Functions;
  BitVector IsBoundary;
  BitVector IsRelocated;
  SectionSplit Result;
};

} // namespace

Expected<SectionSplit> xlto::native::splitCode(const Object &O,
                                               unsigned SectionIndex) {
  return Splitter(O, SectionIndex).run();
}
