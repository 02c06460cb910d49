#include "ParseModule.h"
#include "image/References.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;

static constexpr StringLiteral Table = R"(
  @a = external global i64
  @b = external global i64
  @inner = alias i8, getelementptr (i8, ptr @t, i64 8)
  @weak = weak constant i32 5
  @t = constant { i16, i32, { ptr, i32, i32 } } {
    i16 7,
    i32 add (i32 trunc (i64 sub (i64 ptrtoint (ptr @a to i64),
      i64 ptrtoint (ptr getelementptr (i8, ptr @t, i64 4) to i64)) to i32), i32 1),
    { ptr, i32, i32 } {
      ptr @inner,
      i32 trunc (i64 sub (i64 ptrtoint (ptr @a to i64),
        i64 ptrtoint (ptr @t to i64)) to i32),
      i32 9 } }
)";

TEST(ConstantData, ReadsFieldsByOffset) {
  ParsedModule M(Table);
  EXPECT_EQ(readInteger(M.at("t"), 2), 7U);
  EXPECT_EQ(readInteger(M.at("t", 20), 4), 9U);
  EXPECT_EQ(readRelativePointer(M.at("t", 4)), M.at("a", 1));
  EXPECT_EQ(readPointer(M.at("t", 8)), M.at("t", 8));
}

TEST(ConstantData, RefusesWhatItCannotKnow) {
  ParsedModule M(Table);
  EXPECT_FALSE(readInteger(M.at("t", 4), 4)) << "an address";
  EXPECT_FALSE(readInteger(M.at("t", 22), 4)) << "past the end";
  EXPECT_FALSE(readInteger(M.at("t", -4), 4)) << "before the start";
  EXPECT_FALSE(readInteger(M.at("weak"), 4)) << "can be replaced";
  EXPECT_FALSE(readRelativePointer(M.at("t", 16))) << "from another field";
}

TEST(ConstantData, RetargetsOnlyTheChosenFields) {
  ParsedModule M(Table);
  GlobalValue *B = M.at("b").Base;
  retargetFields(*M->getNamedGlobal("t"), {{4, B}, {8, B}, {16, nullptr}});
  EXPECT_EQ(readRelativePointer(M.at("t", 4)), M.at("b"));
  EXPECT_EQ(readPointer(M.at("t", 8)), M.at("b"));
  EXPECT_EQ(readInteger(M.at("t", 16), 4), 0U);
  EXPECT_EQ(readInteger(M.at("t", 20), 4), 9U);
}

TEST(ConstantData, ATaggedPointerIsNoAddressButStillAReference) {
  ParsedModule M(R"(
    @a = external global i8
    @p = constant ptr getelementptr (i8, ptr @a, i64 9223372036854775807)
  )");
  EXPECT_FALSE(readPointer(M.at("p")));
  Address Mentioned;
  forEachAddress(M->getNamedGlobal("p")->getInitializer(), M->getDataLayout(),
                 [&](Address At) { Mentioned = At; });
  EXPECT_EQ(Mentioned, M.at("a"));
}
