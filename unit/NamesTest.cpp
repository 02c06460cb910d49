#include "report/Names.h"
#include "report/Scope.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;

static std::string readable(StringRef Name) {
  ReadableNames Names;
  Names.add(Name);
  return Names.of(Name).str();
}

static std::string scope(StringRef Mangled, StringRef Readable = "") {
  Scope Found =
      scopeOf(Mangled, Readable.empty() ? readable(Mangled) : Readable.str());
  return Found.Module + "|" + Found.Type;
}

static constexpr StringLiteral RustMethod =
    "_ZN51_$LT$app..net..Peer$u20$as$u20$core..fmt..Debug$GT$3fmt"
    "17h0123456789abcdefE";

TEST(Names, RustLosesItsEscapesAndItsHash) {
  EXPECT_EQ(readable(RustMethod), "<app::net::Peer as core::fmt::Debug>::fmt");
  EXPECT_EQ(readable("_ZN3app7gr$uf6$17h0123456789abcdefE.llvm.7"), "app::grö");
}

TEST(Names, PlainNamesHaveNoArguments) {
  EXPECT_EQ(plainName("std::vector<int, A<int>>::at(unsigned long) const"),
            "std::vector::at");
  EXPECT_EQ(plainName("(anonymous namespace)::Key::operator<(Key const&)"),
            "Key::operator<");
  EXPECT_EQ(plainName("Lib.(Box in _5A).map<A>((A) -> ()) throws -> A"),
            "Lib.Box.map");
  EXPECT_EQ(plainName("Call::operator"), "Call::operator");
}

TEST(Names, ScopesOfCxxAndRust) {
  EXPECT_EQ(scope("_ZN2ns3BoxIiE3getEv"), "|ns::Box");
  EXPECT_EQ(scope("_ZN2ns3BoxclEv"), "|ns::Box");
  EXPECT_EQ(scope("_ZTVN2ns3BoxE"), "|ns::Box");
  EXPECT_EQ(scope("_Z4freev"), "|");
  EXPECT_EQ(scope(RustMethod), "app|net::Peer");
  EXPECT_EQ(scope("_R", "<u8 as core::fmt::Debug>::fmt"), "core|fmt::Debug");
}

TEST(Names, ScopesOfSwift) {
  EXPECT_EQ(scope("$s", "Lib.Outer.Inner.count.getter : Swift.Int"),
            "Lib|Outer.Inner");
  EXPECT_EQ(scope("$s", "Lib.run(Other.Thing) -> ()"), "Lib|");
  EXPECT_EQ(scope("$s", "closure #1 () -> Swift.Int in Lib.S.run() -> ()"),
            "Lib|S");
  EXPECT_EQ(scope("$s", "protocol witness for Swift.Hashable.hash() -> () in "
                        "conformance Lib.S : Swift.Hashable in Lib"),
            "Lib|S");
  EXPECT_EQ(scope("$s", "(extension in Lib):Swift.Array.shuffle() -> ()"),
            "Lib|Array");
}

TEST(Names, SugarAndParametersAreNoModules) {
  EXPECT_EQ(scope("$s", "outlined destroy of [Swift.String : Lib.S]"),
            "Swift|");
  EXPECT_EQ(scope("$s", "outlined copy of A.Element"), "|");
  EXPECT_EQ(scope("$s1A3runyyF", "A.run() -> ()"), "A|");
}

TEST(Names, CxxLosesOnlyItsDefaultArguments) {
  EXPECT_EQ(withoutDefaults("f[abi:cxx11](std::__cxx11::basic_string<char, "
                            "std::char_traits<char>, std::allocator<char>>)"),
            "f(std::string)");
  EXPECT_EQ(withoutDefaults(
                "std::__1::map<int, int, std::__1::less<int>, "
                "std::__1::allocator<std::__1::pair<int const, int>>>::at"),
            "std::map<int, int>::at");
  for (StringRef Same :
       {"f(int, std::allocator<char> const&)",
        "std::set<int, std::greater<int>>", "std::basic_string<wchar_t>",
        "f(std::vector<int>, std::less<"})
    EXPECT_EQ(withoutDefaults(Same), Same);
}

TEST(Names, SwiftsShortNamesGetTheirModule) {
  EXPECT_EQ(withModule("closure #1 in S.run()",
                       "closure #1 () -> () in Lib.S.run() -> ()", "Lib"),
            "closure #1 in Lib.S.run()");
  EXPECT_EQ(withModule("Array.shuffle()",
                       "(extension in Lib):Swift.Array.shuffle() -> ()", "Lib"),
            "Array.shuffle()");
}

TEST(Names, ModulesOfFilesAreTheSameInEachBuild) {
  EXPECT_EQ(moduleOfFile("main-ba37ad.o"), "main.o");
  EXPECT_EQ(moduleOfFile("my-parser.o"), "my-parser.o");
  EXPECT_EQ(moduleOfFile("libstd-1f2e3d4c5b6a7988.rlib"), "std");
  EXPECT_EQ(moduleOfFile("app-1f2e.app.77-cgu.0.rcgu.o"), "app");
  EXPECT_EQ(moduleOfFile("libz.a"), "libz.a");
}

// Each parameter is a pair of the one before it.
TEST(Names, ANameThatKeepsDoublingStaysMangled) {
  auto Pairs = [](StringRef Earlier) {
    std::string Name = "_Z1f1PIiiE";
    for (char Index : Earlier)
      Name += std::string("S_IS") + Index + "_S" + Index + "_E";
    return Name;
  };
  EXPECT_EQ(readable(Pairs("0")),
            "f(P<int, int>, P<P<int, int>, P<int, int>>)");
  std::string Huge = Pairs("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  EXPECT_EQ(readable(Huge), Huge);
}

TEST(Names, ALongNameStaysMangled) {
  size_t Stars = MaxMangledLength - strlen("_Z1fi");
  EXPECT_EQ(readable("_Z1f" + std::string(Stars, 'P') + "i"),
            "f(int" + std::string(Stars, '*') + ")");
  std::string Long = "_Z1f" + std::string(Stars + 1, 'P') + "i";
  EXPECT_EQ(readable(Long), Long);
}

TEST(Names, RustCastsAreFollowedOnlySoFar) {
  auto Casts = [](size_t Count) {
    std::string Name = "<";
    while (Count--)
      Name += "u8 as ";
    return Name + "core::fmt::Debug>::fmt";
  };
  EXPECT_EQ(scope("_R", Casts(16)), "core|fmt::Debug");
  EXPECT_EQ(scope("_R", Casts(17)), "u8|");
}
