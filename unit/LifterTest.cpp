#include "ParseModule.h"
#include "lift/Lift.h"
#include "llvm/IR/Instructions.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;

// A round that took `revived` to be dead would not read it, and so lose `leaf`.
TEST(Lifter, StartsOverIfARewriteRevivesCode) {
  ParsedModule M(R"(
    define internal void @leaf() { ret void }
    define internal void @revived() { call void @leaf() ret void }
    define internal void @replaced() { ret void }
    define void @main() { call void @replaced() ret void }
  )");
  World Outside;
  Outside.Visible["main"] = {Cause::Entry};

  Lifter Lift(*M, Outside);
  auto Lives = [&](StringRef Name) {
    return Lift.solve(/*WithTables=*/true).Solved.isLive(*M->getFunction(Name));
  };
  EXPECT_FALSE(Lives("leaf"));

  cast<CallInst>(M->getFunction("main")->front().front())
      .setCalledFunction(M->getFunction("revived"));
  EXPECT_TRUE(Lives("leaf"));
  EXPECT_FALSE(Lives("replaced"));
}
