// Descriptors that nest deeply, lead in circles or claim too much.

#include "ParseModule.h"
#include "abi/swift/Fields.h"
#include "abi/swift/model/ValueLayout.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

namespace {

/// Writes descriptors, and then reads them. A name is a mangled one, with
/// `{Symbol}` for a reference.
class SwiftLimits : public testing::Test {
protected:
  /// Each word is a number, or `@` and the symbol that it is the distance to.
  void addWords(StringRef Symbol, const Twine &Words) {
    std::string Text = Words.str();
    Fields Parts;
    for (StringRef Word : split(Text, ' '))
      Parts.emplace_back(Word.starts_with("@") ? "" : "i32", Word);
    addGlobal(Symbol, Parts);
  }

  std::string addName(StringRef Name) {
    Fields Parts;
    while (!Name.empty()) {
      if (Name.consume_front("{")) {
        Parts.emplace_back("i8", "1");
        Parts.emplace_back("", ("@" + Name.split('}').first).str());
        Name = Name.split('}').second;
      } else {
        Parts.emplace_back("i8", utostr(Name.front()));
        Name = Name.drop_front();
      }
    }
    Parts.emplace_back("i8", "0");
    std::string Symbol = "name" + utostr(NumNames++);
    addGlobal(Symbol, Parts);
    return "@" + Symbol;
  }

  /// One that the runtime lays out. If it has a parent, it has one parameter.
  void addStruct(StringRef Symbol, ArrayRef<std::string> FieldTypes,
                 StringRef Parent = "") {
    std::string List = "0 0 0 " + utostr(FieldTypes.size());
    for (StringRef Type : FieldTypes)
      List += " 0 " + addName(Type) + " 0";
    addWords(Symbol.str() + ".fields", List);
    addWords(Symbol,
             formatv("{0} {1} 0 0 @{2}.fields {3} 2 0 0 1 1 128",
                     0x10051 | (Parent.empty() ? 0 : 0x80),
                     Parent.empty() ? "0" : Parent, Symbol, FieldTypes.size()));
  }

  void addClass(StringRef Symbol, StringRef Superclass) {
    addWords(Symbol, "80 0 0 0 0 " +
                         (Superclass.empty() ? "0" : addName(Superclass)) +
                         " 0 0 0 0 0");
  }

  /// Each of `s1` to `sN` has `Width` fields of the one before it.
  void addTower(unsigned Height, unsigned Width) {
    addStruct("s1", {});
    for (unsigned Level = 2; Level <= Height; ++Level)
      addStruct("s" + utostr(Level),
                std::vector(Width, "{s" + utostr(Level - 1) + "}"));
  }

  /// `c0` is a root class, and `cN` has N ancestors.
  void addClasses(unsigned Count) {
    addClass("c0", "");
    for (unsigned Level = 1; Level <= Count; ++Level)
      addClass("c" + utostr(Level), "{c" + utostr(Level - 1) + "}");
  }

  void read() {
    Module &Whole = *M.emplace(Source);
    Library.emplace("", Whole, nullptr);
    Model.emplace(Data.emplace(Whole, *Library), P.emplace(Whole),
                  /*IsClosedWorld=*/true);
    Layouts.emplace(*Model);
  }

  const ConcreteType *named(StringRef Name) {
    return Model->named(M->at(Name.drop_front()));
  }
  const TypeDecl *declOf(StringRef Symbol) {
    return Model->declarations().type(M->at(Symbol));
  }
  const ConcreteType *typeOf(const Twine &Symbol) {
    return Model->nominal(declOf(Symbol.str()), {});
  }

  std::string Source;
  std::optional<ParsedModule> M;
  std::optional<StandardLibrary> Library;
  std::optional<Reader> Data;
  std::optional<Program> P;
  std::optional<TypeModel> Model;
  std::optional<ValueLayouts> Layouts;

private:
  /// The type and the value of each. A distance has no type.
  using Fields = std::vector<std::pair<StringRef, std::string>>;

  void addGlobal(StringRef Symbol, const Fields &Parts) {
    SmallVector<std::string> Types, Values;
    unsigned Offset = 0;
    for (const auto &[Type, Value] : Parts) {
      Types.emplace_back(Type.empty() ? "i32" : Type);
      std::string Distance =
          formatv("trunc (i64 sub (i64 ptrtoint (ptr {0} to i64), i64 ptrtoint "
                  "(ptr getelementptr (i8, ptr @{1}, i64 {2}) to i64)) to i32)",
                  Value, Symbol, Offset);
      Values.push_back(Types.back() + " " + (Type.empty() ? Distance : Value));
      Offset += Type == "i8" ? 1 : 4;
    }
    Source += "@" + Symbol.str() + " = constant <{" + join(Types, ",") +
              "}> <{" + join(Values, ",") + "}>\n";
  }

  unsigned NumNames = 0;
};

} // namespace

static std::string repeat(StringRef Text, unsigned Count) {
  return join(std::vector(Count, Text), "");
}

TEST_F(SwiftLimits, TypesNestTwelveDeep) {
  auto Nest = [&](unsigned Depth) {
    return addName("yt" + repeat("_ypt", Depth - 1));
  };
  std::string Within = Nest(12), Past = Nest(13);
  read();
  ASSERT_TRUE(named(Within));
  EXPECT_EQ(named(Within)->Depth, 12U);
  EXPECT_FALSE(named(Past));
}

TEST_F(SwiftLimits, ANameRepeatsItsPartsOnlySoOften) {
  addStruct("s", {});
  std::string Within = addName("{s}_A1000At");
  std::string Past = addName("{s}_A1000a1000At");
  std::string Huge = addName("{s}_A99999999999999999999At");
  std::string Label = addName("yp1025" + repeat("a", 1025) + "_ypt");
  read();
  ASSERT_TRUE(named(Within));
  EXPECT_EQ(named(Within)->Arguments.size(), 1001U);
  EXPECT_FALSE(named(Past));
  EXPECT_FALSE(named(Huge));
  EXPECT_FALSE(named(Label));
}

TEST_F(SwiftLimits, SuperclassesEnd) {
  addClasses(257);
  addClass("a", "{b}");
  addClass("b", "{a}");
  read();
  EXPECT_EQ(Model->superclassOf(*typeOf("c256")), typeOf("c255"));
  EXPECT_FALSE(Model->superclassOf(*typeOf("c257")));
  EXPECT_FALSE(Model->superclassOf(*typeOf("a")));
}

TEST_F(SwiftLimits, OnlyAClassIsASuperclass) {
  addStruct("s", {});
  addClass("ofStruct", "{s}");
  addClass("ofTuple", "yt");
  read();
  EXPECT_FALSE(Model->superclassOf(*typeOf("ofStruct")));
  EXPECT_FALSE(Model->superclassOf(*typeOf("ofTuple")));
}

TEST_F(SwiftLimits, ATypeMayBeItsOwnParent) {
  addStruct("s", {}, "@s");
  read();
  ASSERT_TRUE(declOf("s"));
  EXPECT_EQ(declOf("s")->FirstAtDepth.size(), 1U);
  EXPECT_EQ(qualifiedName(*M->at("s").Base), "s");
}

TEST_F(SwiftLimits, AListFitsInItsDescriptor) {
  addWords("fields", "0 0 0 -1");
  addWords("s", "81 0 0 0 @fields -1 2");
  addWords("fine", "67 0 0 0 1 0 1 0");
  addWords("signature", "67 0 0 -1 0 0");
  addWords("requirements", "67 0 0 0 2 0 1 0");
  addWords("witnesses", "@fine @s 0 65536 -1");
  read();
  Declarations &Decls = Model->declarations();
  EXPECT_FALSE(declOf("s")->Fields);
  EXPECT_TRUE(Decls.protocol(M->at("fine")));
  EXPECT_FALSE(Decls.protocol(M->at("signature")));
  EXPECT_FALSE(Decls.protocol(M->at("requirements")));
  EXPECT_FALSE(Decls.conformance(M->at("witnesses")));
}

TEST_F(SwiftLimits, AGenericSignatureFitsInItsDescriptor) {
  addWords("fine", "209 0 0 0 0 0 2 0 0 65537 1 128 5 0 0");
  addWords("cut", "209 0 0 0 0 0 2 0 0 131073 1 128 5 0 0");
  read();
  EXPECT_TRUE(declOf("fine"));
  EXPECT_FALSE(declOf("cut"));
}

// `s` has no parameter, yet requires `t: P`. Along a chain of such types, each
// table would search for all the earlier ones again.
TEST_F(SwiftLimits, APlainTypeWithRequirementsGetsNoTable) {
  addWords("p", "67 0 0 0 0 0");
  addStruct("t", {});
  addWords("s", "209 0 0 0 0 0 2 0 0 65536 1 128 " + addName("{t}") + " @p");
  addWords("s.p", "@p @s 0 0");
  addWords("t.p", "@p @t 0 0");
  addWords("record", "@t.p");
  Source += R"(, section "swift5_protocol_conformances")";
  read();
  ASSERT_TRUE(typeOf("s"));
  Declarations &Decls = Model->declarations();
  EXPECT_TRUE(Model->table(Decls.conformance(M->at("t.p")), nullptr));
  EXPECT_FALSE(Model->table(Decls.conformance(M->at("s.p")), nullptr));
}

TEST_F(SwiftLimits, ValueWitnessesMustMakeSense) {
  auto Add = [&](const std::string &Name, uint64_t Size, unsigned Mask) {
    addWords(Name + "Mn", "81 0 0 0 0 0 2");
    Source += formatv(R"(
      @{0}WV = constant {{[8 x ptr], i64, i64, i32, i32}
          {{[8 x ptr] zeroinitializer, i64 {1}, i64 {1}, i32 {2}, i32 0}
      @{0}Mf = constant {{ptr, ptr, i64, ptr}
          {{ptr null, ptr @{0}WV, i64 512, ptr @{0}Mn}
    )",
                      Name, Size, Mask);
  };
  Add("$s4fine", MaxObjectSize - 8, 7);
  Add("$s4huge", MaxObjectSize, 7);
  Add("$s3odd", 8, 6);
  std::string Two = addName("{$s4fineMn}_AAt");
  read();
  EXPECT_TRUE(Layouts->of(typeOf("$s4fineMn")));
  EXPECT_FALSE(Layouts->of(typeOf("$s4hugeMn")));
  EXPECT_FALSE(Layouts->of(typeOf("$s3oddMn")));
  ASSERT_TRUE(named(Two));
  EXPECT_FALSE(Layouts->of(named(Two)));
}

TEST_F(SwiftLimits, AFieldLiesWithinAnObject) {
  auto Add = [&](const std::string &Name, int64_t Offset) {
    addWords(Name + "MF", "0 0 0 1 0 " + addName("{" + Name + "Mn}") + " 0");
    addWords(Name + "Mn", "80 0 0 0 @" + Name + "MF 0 0 8 1 1 7");
    Source += formatv(R"(
      @{0}Mf = constant {{[8 x ptr], ptr, ptr, i64}
          {{[8 x ptr] zeroinitializer, ptr @{0}Mn, ptr null, i64 {1}}
    )",
                      Name, Offset);
  };
  Add("$s4fine", 16);
  Add("$s4huge", MaxObjectSize);
  read();
  FieldLayouts Stored(*P);
  auto ClassAt = [&](StringRef Descriptor, int64_t Offset) {
    return Stored.contentAt(*P->nominal(M->at(Descriptor).Base), Offset).Class;
  };
  EXPECT_TRUE(ClassAt("$s4fineMn", 16));
  EXPECT_FALSE(ClassAt("$s4hugeMn", MaxObjectSize));
}

TEST_F(SwiftLimits, ALayoutIsOnlySoDeep) {
  addTower(129, 1);
  read();
  EXPECT_TRUE(Layouts->of(typeOf("s128")));
  EXPECT_FALSE(Layouts->of(typeOf("s129")));
}

TEST_F(SwiftLimits, ADeepLayoutIsRefusedOnTheWayDown) {
  addTower(1000, 1);
  read();
  EXPECT_FALSE(Layouts->of(typeOf("s1000")));
  EXPECT_TRUE(Layouts->of(typeOf("s100")));
}

TEST_F(SwiftLimits, ALayoutHasOnlySoManyParts) {
  addTower(17, 2);
  read();
  EXPECT_TRUE(Layouts->of(typeOf("s16")));
  EXPECT_FALSE(Layouts->of(typeOf("s17")));
}

// `sN<T>` has eight fields `sN-1<(T, X)>`, each with its own `X`.
TEST_F(SwiftLimits, EverMoreTypesEnd) {
  addWords("module", "0 0 0");
  addStruct("s0", {}, "@module");
  for (unsigned Level = 1; Level <= 10; ++Level) {
    std::vector<std::string> FieldTypes;
    for (char Label : StringRef("abcdefgh"))
      FieldTypes.push_back("{s" + utostr(Level - 1) + "}yx_yt1" + Label + "tG");
    addStruct("s" + utostr(Level), FieldTypes, "@module");
  }
  std::string Small = addName("{s3}yytG"), Huge = addName("{s10}yytG");
  read();
  EXPECT_TRUE(Layouts->of(named(Small)));
  ASSERT_TRUE(named(Huge));
  EXPECT_FALSE(Layouts->of(named(Huge)));
}

TEST(Descent, BoundsDepthAndSteps) {
  Descent Nesting(/*MaxDepth=*/2);
  for (unsigned Question = 0; Question < 2; ++Question) {
    ASSERT_FALSE(Nesting.isExhausted());
    auto Outer = Nesting.step();
    unsigned Steps = 1;
    for (; !Nesting.isExhausted(); ++Steps) {
      auto Inner = Nesting.step();
      ASSERT_TRUE(Nesting.isExhausted());
    }
    EXPECT_EQ(Steps, Descent::MaxSteps);
  }
}
