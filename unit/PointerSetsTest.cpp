#include "flow/pointers/PointerSets.h"
#include "llvm/ADT/Sequence.h"
#include "gtest/gtest.h"
#include <map>
#include <random>

using namespace llvm;
using namespace xlto::flow;

static constexpr int64_t Word = 8;

static bool contains(Offsets All, int64_t Offset) {
  return All.Stride ? (Offset - All.Start) % All.Stride == 0
                    : Offset == All.Start;
}

static void solve(PointerSets &Sets) {
  Sets.solve([](ObjectId) {}, [](uint32_t, ObjectId) {});
}

TEST(PointerSets, SpansOverlapIfTheyShareAByte) {
  for (unsigned Seed = 0; Seed < 3000; ++Seed) {
    std::mt19937 Random(Seed);
    auto Below = [&](int64_t Limit) {
      return static_cast<int64_t>(Random()) % Limit;
    };
    Span A{Offsets::of(Below(40) - 20, Below(2) * Below(20)), 1 + Below(8)};
    Span B{Offsets::of(Below(40) - 20, Below(2) * Below(20)), 1 + Below(8)};
    auto Covers = [](const Span &S, int64_t Byte) {
      return any_of(seq(S.Width),
                    [&](int64_t Back) { return contains(S.At, Byte - Back); });
    };
    bool Shares = any_of(seq<int64_t>(-400, 400), [&](int64_t Byte) {
      return Covers(A, Byte) && Covers(B, Byte);
    });
    ASSERT_EQ(A.overlaps(B), Shares) << "seed " << Seed;
  }
}

TEST(PointerSets, KeepsTheFieldsOfAnArrayApart) {
  PointerSets Sets;
  ObjectId Table = Sets.addObject(/*IsConstant=*/true);
  SmallVector<ObjectId> Functions;
  for (int64_t Index : seq(4)) {
    VariableId Address = Sets.addVariable();
    Sets.point(Address, {Functions.emplace_back(Sets.addObject(true))});
    Sets.addField(Table, {{Index * Word}, Word}, Address);
  }
  VariableId Second = Sets.addVariable();
  VariableId Loaded = Sets.addVariable();
  Sets.point(Second, {Table, Offsets::of(Word, 2 * Word)});
  Sets.load(Second, Word, Loaded);
  solve(Sets);
  ASSERT_EQ(Sets.pointers(Loaded).size(), 2U);
  EXPECT_EQ(Sets.pointers(Loaded)[0].Object, Functions[1]);
  EXPECT_EQ(Sets.pointers(Loaded)[1].Object, Functions[3]);
}

namespace {

struct Statement {
  enum Kind : uint8_t { Point, Copy, Load, Store, Move, Lose, Import } Is;
  VariableId A, B;
  ObjectId Object;
  int64_t Words;
};

/// Runs statements, with native code that keeps and returns what it is given.
class Machine {
public:
  using Place = std::pair<ObjectId, int64_t>;

  void run(const Statement &S, std::mt19937 &Random) {
    std::optional<Place> &A = Values[S.A];
    std::optional<Place> B = Values[S.B];
    auto After = [](Place P, int64_t Words) {
      return Place(P.first, P.second + Words * Word);
    };
    if (S.Is == Statement::Point) {
      A = Place(S.Object, S.Words * Word);
    } else if (S.Is == Statement::Import && !Native.empty()) {
      // Native code may also follow what it has.
      A = Native[Random() % Native.size()];
      if (auto Next = Memory[After(*A, S.Words)]; Next && Random() % 2)
        A = Next;
    } else if (!B) {
      return;
    } else if (S.Is == Statement::Copy) {
      A = After(*B, S.Words);
    } else if (S.Is == Statement::Load) {
      A = Memory[*B];
    } else if (S.Is == Statement::Lose) {
      Native.push_back(*B);
    } else if (S.Is == Statement::Store && A) {
      Memory[*A] = B;
    } else if (S.Is == Statement::Move && A) {
      auto Before = Memory;
      for (int64_t Index : seq(S.Words ? S.Words : 5))
        Memory[After(*A, Index)] = Before[After(*B, Index)];
    }
  }

  std::optional<Place> valueOf(VariableId V) { return Values[V]; }

private:
  std::map<VariableId, std::optional<Place>> Values;
  std::map<Place, std::optional<Place>> Memory;
  std::vector<Place> Native;
};

} // namespace

static void constrain(PointerSets &Sets, const Statement &S) {
  switch (S.Is) {
  case Statement::Point:
    return Sets.point(S.A, {S.Object, {S.Words * Word}});
  case Statement::Copy:
    return Sets.copy(S.B, S.A, {S.Words * Word});
  case Statement::Load:
    return Sets.load(S.B, Word, S.A);
  case Statement::Store:
    return Sets.store(S.A, Word, S.B);
  case Statement::Move:
    return Sets.copyMemory(S.A, S.B, S.Words * Word);
  case Statement::Lose:
    return Sets.lose(S.B);
  case Statement::Import:
    return Sets.copy(PointerSets::Anything, S.A);
  }
}

TEST(PointerSets, PredictsEveryPointerOfARandomRun) {
  size_t NumExact = 0;
  size_t NumLost = 0;
  for (unsigned Seed = 0; Seed < 400; ++Seed) {
    std::mt19937 Random(Seed);
    // Some programs are large enough to saturate.
    unsigned Scale = Seed % 10 ? 1 : 12;
    PointerSets Sets;
    SmallVector<VariableId> Variables(8);
    SmallVector<ObjectId> Objects(size_t{4} * Scale);
    std::ranges::generate(Variables, [&] { return Sets.addVariable(); });
    std::ranges::generate(Objects, [&] { return Sets.addObject(false); });
    auto Pick = [&](auto &From) { return From[Random() % From.size()]; };
    std::discrete_distribution<> Kinds{8.0 * Scale, 3, 5, 5, 3, 1, 1};
    std::vector<Statement> Program(size_t{24} * Scale);
    for (Statement &S : Program) {
      S = {static_cast<Statement::Kind>(Kinds(Random)), Pick(Variables),
           Pick(Variables), Pick(Objects), static_cast<int64_t>(Random() % 3)};
      constrain(Sets, S);
    }
    solve(Sets);

    Machine Run;
    for (unsigned Step = 0; Step < 500; ++Step) {
      Statement S = Pick(Program);
      Run.run(S, Random);
      std::optional<Machine::Place> Value = Run.valueOf(S.A);
      if (!Value)
        continue;
      bool IsExact = any_of(Sets.pointers(S.A), [&](Pointer P) {
        return P.Object == Value->first && contains(P.At, Value->second);
      });
      bool IsOpen = any_of(Sets.pointers(S.A), [](Pointer P) {
        return P.Object == PointerSets::Elsewhere;
      });
      ASSERT_TRUE(IsExact || (IsOpen && Sets.isLost(Value->first)))
          << "seed " << Seed;
      ++(IsExact ? NumExact : NumLost);
    }
  }
  EXPECT_GT(NumExact, 20000U);
  EXPECT_GT(NumLost, 5000U);
}
