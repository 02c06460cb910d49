#include "ParseModule.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Dialect.h"
#include "abi/swift/MangledName.h"
#include "abi/swift/Symbols.h"
#include "flow/swift/Shape.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

TEST(SwiftSignature, IgnoresWhatAnOverrideMayChange) {
  ParsedModule M(R"(
    declare swiftcc i64 @base(ptr, ptr swiftself, ptr swifterror)
    declare swiftcc ptr @override(i64, ptr swiftself)
    declare swiftcc ptr @other(double, ptr swiftself)
    declare swiftcc void @witness(ptr swiftself, ptr swifterror, ptr, ptr)
    declare swiftcc void @typedThrow(ptr swiftself, ptr swifterror, ptr)
  )");
  auto Of = [&](StringRef Name) { return Signature(*M->getFunction(Name)); };
  EXPECT_EQ(Of("base").text(), Of("override").text());
  EXPECT_NE(Of("base").text(), Of("other").text());
  EXPECT_TRUE(Of("witness").isWitness());
  EXPECT_FALSE(Of("typedThrow").isWitness());
}

TEST(SwiftMangledName, ReadsReferencesThatHoldZeroBytes) {
  ParsedModule M(R"(
    @box = external global i32
    @got = constant ptr @box
    @name = constant <{ i8, i32, [5 x i8] }> <{ i8 2,
      i32 trunc (i64 sub (i64 ptrtoint (ptr @got to i64),
        i64 ptrtoint (ptr getelementptr (i8, ptr @name, i64 1) to i64)) to i32),
      [5 x i8] c"ySiG\00" }>
    @unfinished = constant [2 x i8] c"Si"
  )");
  MangledName Name = MangledName::read(M.at("name")).value_or(MangledName{});
  EXPECT_EQ(Name.Text, "\1ySiG");
  EXPECT_EQ(Name.nominal(), M.at("box").Base);
  Name.Text += "Sg";
  EXPECT_EQ(Name.nominal(), nullptr) << "an optional of it";
  EXPECT_FALSE(MangledName::read(M.at("unfinished")));
}

TEST(SwiftMangledName, TellsAModuleFromATupleLabel) {
  EXPECT_TRUE(MangledName{"Say3Lib3CatVG"}.spellsDeclarationOf("Lib"));
  EXPECT_FALSE(MangledName{"Si3Lib_SS4namet"}.spellsDeclarationOf("Lib"));
}

TEST(SwiftShapes, JoinIsTheSameInBothOrders) {
  Nominal Base;
  Nominal Derived;
  Derived.Superclass = &Base;
  Shape Wide{.Is = Shape::Instance, .Type = &Base};
  Shape Narrow{.Is = Shape::Instance, .IsExact = true, .Type = &Derived};

  Shapes WideFirst(Wide);
  EXPECT_FALSE(WideFirst.join(Narrow));
  Shapes NarrowFirst(Narrow);
  EXPECT_TRUE(NarrowFirst.join(Wide));
  for (const Shapes *Joined : {&WideFirst, &NarrowFirst}) {
    ASSERT_EQ(Joined->members().size(), 1U);
    EXPECT_EQ(Joined->members().front().Type, &Base);
  }
}

TEST(SwiftShapes, ALargeSetBecomesAnything) {
  Nominal Class;
  Shapes All;
  for (int64_t Offset = 0; Offset <= Shapes::Limit; ++Offset) {
    EXPECT_FALSE(All.isAnything());
    All.join(Shape{.Is = Shape::Instance, .Offset = Offset, .Type = &Class});
  }
  EXPECT_TRUE(All.isAnything());
}

TEST(SwiftDialect, FindsAForeignConventionWithoutReadingTheModule) {
  for (Attribute::AttrKind Kind :
       {Attribute::SwiftSelf, Attribute::SanitizeAllocToken}) {
    ParsedModule M("declare void @f(ptr dereferenceable(104)) nounwind");
    M->getFunction("f")->addParamAttr(0, Kind);
    std::string Bytes;
    raw_string_ostream OS(Bytes);
    WriteBitcodeToFile(*M, OS);
    auto Parts = cantFail(getBitcodeModuleList({Bytes, "f.bc"}));
    bool IsForeign = Kind != Attribute::SwiftSelf;
    EXPECT_EQ(mayHaveForeignConvention(Parts.front()), IsForeign);
    EXPECT_EQ(errorToBool(checkConventions(*M)), IsForeign);
  }
}
