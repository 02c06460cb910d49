#include "ir/Text.h"
#include "RandomGraph.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;

static std::string print(const Graph &G) {
  std::string Text;
  raw_string_ostream OS(Text);
  printGraph(OS, G);
  return Text;
}

/// The graph printed again, or the error.
static std::string reprint(StringRef Text) {
  Expected<Graph> G = parseGraph({Text, "in.xir"});
  return G ? print(*G) : toString(G.takeError());
}

TEST(Text, RoundTripLosesNothing) {
  for (unsigned Seed = 0; Seed < 1000; ++Seed) {
    Graph G = randomGraph(Seed);
    std::string Text = print(G);
    Expected<Graph> Parsed = parseGraph({Text, "in.xir"});
    ASSERT_TRUE(static_cast<bool>(Parsed)) << toString(Parsed.takeError());
    ASSERT_EQ(print(*Parsed), Text) << "seed " << Seed;
    ASSERT_EQ(Parsed->size(), G.size());
    for (NodeId Id : G.ids()) {
      const Node &Read = (*Parsed)[Id];
      ASSERT_EQ(Read.Name, G[Id].Name);
      ASSERT_EQ(Read.Kind, G[Id].Kind);
      ASSERT_EQ(Read.Size, G[Id].Size);
      ASSERT_EQ(Read.Uses, G[Id].Uses);
      ASSERT_EQ(Read.Conditions, G[Id].Conditions);
      ASSERT_EQ(Read.Slots.size(), G[Id].Slots.size());
    }
  }
}

TEST(Text, EveryPrefixParsesOrNamesItsLine) {
  std::string Text = print(randomGraph(3));
  for (size_t Length = 0; Length < Text.size(); ++Length) {
    std::string Result = reprint(Text.substr(0, Length));
    ASSERT_TRUE(Result.starts_with("xir 1\n") || Result.starts_with("in.xir:"))
        << Result;
  }
}

TEST(Text, ReadsFilesAsEditorsSaveThem) {
  std::string Clean = "xir 1\nfunc @a {\n  ref @a\n}\nroot @a \"why\"\n";
  EXPECT_EQ(
      reprint("\xEF\xBB\xBFxir 1\r\n\r\n; note\r\nfunc\t@a { ref @a, } \r\n"
              "root @a \"why\""),
      Clean);
}

TEST(Text, ErrorsNameThePlaceAndTheCause) {
  EXPECT_EQ(reprint("func @a\nfunc @b { ref @c }"),
            "in.xir:2:15: @c is not defined");
  EXPECT_EQ(reprint("func @a\ndata @a"), "in.xir:2:6: @a is defined twice");
  EXPECT_EQ(reprint("func @a { #s -> @a }"),
            "in.xir:1:11: only a table can have slots");
  EXPECT_EQ(reprint("func @a size 99999999999999999999"),
            "in.xir:1:14: expected a number below 2^64");
  EXPECT_EQ(reprint("func @\"a\nfunc @b"),
            "in.xir:1:6: the closing quote is missing");
  EXPECT_EQ(reprint("xir 2"), "in.xir:1:5: unsupported format version 2; this "
                              "xlto reads version 1");
}
