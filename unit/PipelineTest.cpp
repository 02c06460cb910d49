#include "passes/Pipeline.h"
#include "ParseModule.h"
#include "link/Phases.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;

TEST(Pipeline, NamesThePassThatLeftTheModuleInvalid) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  ParsedModule M("define void @f() { ret void }");
  verifyAfter("careful", *M);
  M->getFunction("f")->front().back().eraseFromParent();
  EXPECT_DEATH(verifyAfter("careless", *M), "invalid after the pass careless");
}

using Numbers = Phases<char, int, long>;

static Numbers listen(std::string &Heard) {
  Heard += co_await Numbers::Until<char>() ? "char " : "no char ";
  int *Second = co_await Numbers::Until<int>();
  if (Second && *Second < 0)
    co_return createStringError("negative");
  Heard += Second ? "int " : "no int ";
  Heard += co_await Numbers::Until<long>() ? "long" : "no long";
  co_return Error::success();
}

TEST(Phases, AStopThatIsSkippedYieldsNull) {
  std::string Heard;
  Numbers Steps = listen(Heard);
  char First = 0;
  long Last = 0;
  EXPECT_EQ(toString(Steps.reach(&First)), "");
  EXPECT_EQ(Heard, "char ");
  EXPECT_EQ(toString(Steps.reach(&Last)), "");
  EXPECT_EQ(Heard, "char no int long");
}

TEST(Phases, AnErrorIsGivenOnceAndEndsTheFunction) {
  std::string Heard;
  Numbers Steps = listen(Heard);
  int Second = -1;
  long Last = 0;
  EXPECT_EQ(toString(Steps.reach(&Second)), "negative");
  EXPECT_EQ(toString(Steps.reach(&Last)), "");
  EXPECT_EQ(Heard, "no char ");
}
