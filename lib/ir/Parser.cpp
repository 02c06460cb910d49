// Reads .xir in two passes over the same grammar: the first declares the nodes
// in the file's order, the second adds the edges. So a name may be used before
// its definition, and a parsed graph prints as it was written.

#include "ir/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Parallel.h"
#include <deque>

using namespace llvm;
using namespace xlto;

namespace {

class Parser {
public:
  explicit Parser(MemoryBufferRef Buffer) : Buffer(Buffer) {}

  Expected<Graph> run() {
    if (!parseFile())
      return createStringError(Problem);
    // Most of the time goes on these cache misses, so they are made to overlap.
    parallelForEach(Mentions, [&](Mention &Each) {
      Each.Known = find(Each.Sigil, Each.Name);
    });
    Declaring = false;
    if (!parseFile())
      return createStringError(Problem);
    return std::move(G);
  }

private:
  struct Mention {
    StringRef Name;
    char Sigil;
    std::optional<NodeId> Known;
  };

  bool parseFile() {
    Rest = Buffer.getBuffer();
    Rest.consume_front("\xEF\xBB\xBF");
    if (eatWord("xir")) {
      uint64_t Version = 0;
      if (!parseNumber(Version))
        return false;
      if (Version != XirVersion)
        return fail("unsupported format version " + Twine(Version) +
                    "; this xlto reads version " + Twine(XirVersion));
    }
    for (skipBlanks(); !Rest.empty(); skipBlanks())
      if (!parseStatement())
        return false;
    return true;
  }

  bool parseStatement() {
    if (eatWord("root"))
      return parseRoot();
    if (eatWord("escape"))
      return parseEscape();
    for (NodeKind Kind : {NodeKind::Function, NodeKind::Data, NodeKind::Table,
                          NodeKind::Fact, NodeKind::Selector})
      if (eatWord(keywordOf(Kind)))
        return parseNode(Kind);
    return fail("expected func, data, table, fact, selector, root or escape");
  }

  bool parseRoot() {
    Root R{};
    if (!parseAnyUse(R.Target) || !parseString(R.Why))
      return false;
    if (!Declaring)
      G.addRoot(R.Target, std::move(R.Why));
    return true;
  }

  bool parseEscape() {
    Escape E{};
    if (!parseUse('@', E.Table))
      return false;
    if (!Declaring && G[E.Table].Kind != NodeKind::Table)
      return fail("only a table can escape");
    if (eatWord("when") && !parseAnyUse(E.When.emplace()))
      return false;
    if (!parseString(E.Why))
      return false;
    if (!Declaring)
      G.addEscape(std::move(E));
    return true;
  }

  bool parseNode(NodeKind Kind) {
    char Sigil = Kind == NodeKind::Selector ? '#' : '@';
    StringRef Name;
    if (!parseName(Sigil, Name))
      return false;
    if (Declaring && find(Sigil, Name))
      return fail(Twine(Sigil) + Name + " is defined twice");
    uint64_t Size = 0;
    if (eatWord("size") && !parseNumber(Size))
      return false;
    NodeId Id = Declaring ? G.add(Kind, Name, Size) : NextNode++;

    while (eatWord("when"))
      if (!parseCondition(Id))
        return false;
    if (!eat("{"))
      return true;
    while (!eat("}")) {
      if (!parseEdge(Id))
        return false;
      eat(",");
    }
    return true;
  }

  bool parseCondition(NodeId Id) {
    Condition All;
    do {
      if (!parseAnyUse(All.emplace_back()))
        return false;
    } while (eat(","));
    if (!Declaring)
      G.addCondition(Id, std::move(All));
    return true;
  }

  bool parseEdge(NodeId Id) {
    bool IsRef = eatWord("ref");
    if (IsRef || eatWord("call")) {
      NodeId Used = 0;
      if (!parseUse(IsRef ? '@' : '#', Used))
        return false;
      if (!Declaring)
        G.addUse(Id, Used);
      return true;
    }
    if (!Rest.starts_with("#"))
      return fail("expected ref, call, a slot or '}'");
    if (G[Id].Kind != NodeKind::Table)
      return fail("only a table can have slots");
    Slot S{};
    if (!parseUse('#', S.Selector))
      return false;
    if (!eat("->"))
      return fail("expected '->'");
    if (!parseUse('@', S.Target))
      return false;
    if (!Declaring)
      G.addSlot(Id, S);
    return true;
  }

  std::optional<NodeId> find(char Sigil, StringRef Name) const {
    return Sigil == '#' ? G.findSelector(Name) : G.find(Name);
  }

  bool parseAnyUse(NodeId &Id) {
    skipBlanks();
    return parseUse(Rest.starts_with("#") ? '#' : '@', Id);
  }

  /// A selector needs no definition; every other node does.
  bool parseUse(char Sigil, NodeId &Id) {
    StringRef Name;
    if (!parseName(Sigil, Name))
      return false;
    if (Declaring) {
      Mentions.push_back({Name, Sigil, std::nullopt});
      return true;
    }
    std::optional<NodeId> Known = Mentions.front().Known;
    Mentions.pop_front();
    if (!Known && Sigil == '@')
      return fail("@" + Name + " is not defined");
    if (!Known)
      Known = G.findSelector(Name);
    Id = Known ? *Known : G.add(NodeKind::Selector, Name);
    return true;
  }

  bool parseName(char Sigil, StringRef &Name) {
    if (!eat(StringRef(&Sigil, 1)))
      return fail("expected a name that starts with '" + Twine(Sigil) + "'");
    if (Rest.consume_front("\"")) {
      std::string Text;
      bool IsClosed = parseQuotedText(Text);
      Name = StringRef(Text).copy(QuotedNames);
      return IsClosed;
    }
    Name = Rest.take_while(isBareNameChar);
    Rest = Rest.drop_front(Name.size());
    return !Name.empty() || fail("expected a name");
  }

  bool parseString(std::string &Text) {
    if (!eat("\""))
      return fail("expected a reason in quotes");
    return parseQuotedText(Text);
  }

  bool parseQuotedText(std::string &Text) {
    while (!Rest.consume_front("\"")) {
      if (Rest.empty() || Rest.front() == '\n')
        return fail("the closing quote is missing");
      if (Rest.consume_front("\\\\")) {
        Text += '\\';
      } else if (Rest.consume_front("\\")) {
        uint8_t Byte = 0;
        if (Rest.size() < 2 || !tryGetHexFromNibbles(Rest[0], Rest[1], Byte))
          return fail("expected two hex digits or '\\' after '\\'");
        Text += static_cast<char>(Byte);
        Rest = Rest.drop_front(2);
      } else {
        Text += Rest.front();
        Rest = Rest.drop_front();
      }
    }
    return true;
  }

  bool parseNumber(uint64_t &Number) {
    StringRef Word = peekWord();
    if (Word.getAsInteger(10, Number))
      return fail("expected a number below 2^64");
    Rest = Rest.drop_front(Word.size());
    return true;
  }

  void skipBlanks() {
    while (!Rest.empty() && (isSpace(Rest.front()) || Rest.front() == ';'))
      Rest = Rest.front() == ';' ? Rest.substr(Rest.find_first_of("\n\r"))
                                 : Rest.drop_front();
    Token = Rest.data();
  }

  StringRef peekWord() {
    skipBlanks();
    return Rest.take_while(isBareNameChar);
  }

  bool eat(StringRef Text) {
    skipBlanks();
    return Rest.consume_front(Text);
  }

  bool eatWord(StringRef Word) {
    skipBlanks();
    return Rest.starts_with(Word) && peekWord() == Word && eat(Word);
  }

  bool fail(const Twine &Message) {
    StringRef Before =
        Buffer.getBuffer().take_front(Token - Buffer.getBufferStart());
    size_t LineStart = Before.rfind('\n') + 1;
    Problem =
        (Buffer.getBufferIdentifier() + ":" + Twine(Before.count('\n') + 1) +
         ":" + Twine(Before.size() - LineStart + 1) + ": " + Message)
            .str();
    return false;
  }

  MemoryBufferRef Buffer;
  StringRef Rest;
  const char *Token = nullptr;
  bool Declaring = true;
  NodeId NextNode = 0;
  std::deque<Mention> Mentions;
  BumpPtrAllocator QuotedNames;
  std::string Problem;
  Graph G;
};

} // namespace

Expected<Graph> xlto::parseGraph(MemoryBufferRef Buffer) {
  return Parser(Buffer).run();
}
