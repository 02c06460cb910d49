// Long chains and deep nests, on a stack that recursion would overflow.

#include "ParseModule.h"
#include "abi/swift/Convention.h"
#include "flow/pointers/PointerFlow.h"
#include "flow/swift/Flow.h"
#include "image/References.h"
#include "ir/Text.h"
#include "lift/tables/FrontEnd.h"
#include "lift/tables/Signatures.h"
#include "report/Formats.h"
#include "solve/Explain.h"
#include "solve/Retained.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/thread.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;

static constexpr unsigned Deep = 3000;

static void onSmallStack(function_ref<void()> Run) {
  constexpr unsigned Bytes = 64 * 1024;
  llvm::thread(std::optional(Bytes), Run).join();
}

TEST(Depth, AChainOfReferencesIsSolvedAndExplained) {
  std::string Text = "root @0 \"\" func @" + utostr(Deep);
  for (unsigned Link = 0; Link < Deep; ++Link)
    Text += formatv(" func @{0} {{ ref @{1} }", Link, Link + 1);
  onSmallStack([&] {
    Graph G = cantFail(parseGraph({Text, ""}));
    Liveness Live(G);
    EXPECT_EQ(findRetainedSizes(G, Live, std::vector<uint64_t>(G.size(), 1))
                  .OfNode[*G.find("0")],
              Deep + 1);
    std::string Chain;
    raw_string_ostream OS(Chain);
    explain(OS, G, Live, 0, [](NodeId) { return std::string(); });
    EXPECT_EQ(StringRef(Chain).count("referenced by"), Deep);
  });
}

TEST(Depth, AnExpressionThatSharesItsPartsIsWalkedOnce) {
  ParsedModule M("@a = external global i8");
  Constant *Sum = ConstantExpr::getPtrToInt(M.at("a").Base,
                                            Type::getInt64Ty(M->getContext()));
  Constant *One = ConstantInt::get(Sum->getType(), 1);
  for (unsigned Level = 0; Level < Deep; ++Level)
    Sum = ConstantExpr::getSub(ConstantExpr::getSub(One, Sum), Sum);
  std::vector<Address> Found;
  onSmallStack([&] {
    forEachAddress(Sum, M->getDataLayout(),
                   [&](Address At) { Found.push_back(At); });
  });
  EXPECT_EQ(Found, std::vector(2, M.at("a")));
}

/// `{G, {G, ... Last}}`
static Constant *nestOf(GlobalValue *G, Constant *Last) {
  Constant *Nest = Last;
  for (unsigned Level = 0; Level < Deep; ++Level) {
    Nest = ConstantStruct::getAnon({G, Nest});
    // LLVM itself recurses into a type whose layout it has not yet cached.
    G->getDataLayout().getTypeAllocSize(Nest->getType());
  }
  return Nest;
}

TEST(Depth, NestedStructsAreWalked) {
  ParsedModule M("@a = global i8 0");
  GlobalVariable *G = M->getNamedGlobal("a");
  G->replaceInitializer(nestOf(G, G));
  int64_t Last = 0;
  onSmallStack([&] {
    forEachField(*G, [&](int64_t Offset, Constant *) { Last = Offset; });
  });
  EXPECT_EQ(Last, 8 * Deep);
}

TEST(Depth, NestedStructsHaveSignatures) {
  ParsedModule M("@a = global i8 0");
  GlobalVariable *G = M->getNamedGlobal("a");
  auto *Type = FunctionType::get(nestOf(G, G)->getType(), /*isVarArg=*/false);
  Function *F = Function::Create(Type, GlobalValue::ExternalLinkage, "f", *M);
  F->setCallingConv(CallingConv::Swift);
  onSmallStack([&] {
    EXPECT_EQ(swift::Signature(*F).text(), "()" + std::string(Deep + 1, 'i'));
    EXPECT_EQ(
        StringRef(tables::signatureOf(*Type, M->getDataLayout())).count("word"),
        Deep + 1);
  });
}

TEST(Depth, APointerInNestedStructsIsLost) {
  ParsedModule M(R"(
    @a = internal global i8 0
    @b = internal global i8 0
    @unused = internal global i8 0
    declare void @outside(...)
    define void @main() { call void (...) @outside(i8 0) ret void }
  )");
  GlobalValue *Innermost = M.at("b").Base;
  cast<CallInst>(M->getFunction("main")->front().front())
      .setArgOperand(0, nestOf(M.at("a").Base, Innermost));
  onSmallStack([&] {
    flow::PointerFlow Pointers(
        *M, {}, [](const GlobalValue &G) { return G.getName() == "main"; },
        [](const GlobalValue &) { return true; });
    EXPECT_TRUE(Pointers.isLost(*Innermost));
    EXPECT_FALSE(Pointers.isLost(*M.at("unused").Base));
  });
}

TEST(Depth, ATableIsFoundThroughAChainOfAliases) {
  std::string Text = R"(
    declare void @method()
    @vtable.0 = private unnamed_addr constant {ptr, i64, i64, ptr}
        {ptr null, i64 8, i64 8, ptr @method}
  )";
  for (unsigned Link = 0; Link < Deep; ++Link)
    Text += formatv("@vtable.{0} = private alias i8, ptr @vtable.{1}\n",
                    Link + 1, Link);
  ParsedModule M(Text + "@user = global ptr @vtable." + utostr(Deep));
  onSmallStack(
      [&] { EXPECT_EQ(tables::findDispatchTables(*M, World()).size(), 1U); });
}

// Each function is passed to the one before it, and the first is then lost.
TEST(Depth, AChainOfClosuresIsGivenUp) {
  std::string Text = "declare void @outside(ptr)\n"
                     "define internal swiftcc void @lose(ptr %f) {\n"
                     "  call void @outside(ptr %f) ret void }\n";
  std::string Calls;
  for (unsigned Link = 0; Link <= Deep; ++Link) {
    Text += formatv("define internal swiftcc void @f{0}(ptr) {{ ret void }\n",
                    Link);
    if (Link < Deep)
      Calls += formatv("call swiftcc void @f{0}(ptr @f{1})\n", Link, Link + 1);
  }
  ParsedModule M(Text + "define void @main() {" + Calls +
                 "call swiftcc void @lose(ptr @f0) ret void }");
  swift::Program P(*M);
  auto Always = [](const auto &) { return true; };
  auto Never = [](const auto &) { return false; };
  onSmallStack([&] {
    swift::Flow Values(*M, P, {Always, Never, Always});
    EXPECT_TRUE(
        Values.of(M->getFunction("f" + utostr(Deep))->getArg(0)).isAnything());
  });
}

static std::string problemWith(const Twine &Fields) {
  std::string Text = (R"({"format": "xlto-report", "version": 1,
                          "symbols": [{"kind": "func"}], )" +
                      Fields + "}")
                         .str();
  return toString(parseJson({Text, "in"}).takeError());
}

TEST(Depth, JsonIsRefusedPastItsLimits) {
  auto Nest = [](size_t Depth) {
    return "\"a\": " + std::string(Depth, '[') + std::string(Depth, ']');
  };
  EXPECT_EQ(problemWith(Nest(1000)), "");
  EXPECT_TRUE(StringRef(problemWith(Nest(1025))).contains("too deep"));
  EXPECT_EQ(problemWith(R"("loadedSize": 4611686018427387903)"), "");
  EXPECT_EQ(problemWith(R"("loadedSize": 4611686018427387904)"),
            "in: the report is damaged: \"loadedSize\" has no valid value");
}
