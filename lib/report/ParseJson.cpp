// This uses simdjson. LLVM's own parser gives every object a hash table of some
// kilobytes, and a saved link has an object for each symbol.

#include "ir/Text.h"
#include "report/Formats.h"
#include "llvm/Support/MathExtras.h"
#include <simdjson.h>

using namespace llvm;
using namespace xlto;

using Element = simdjson::dom::element;
using Field = simdjson::simdjson_result<Element>;

namespace {

/// Notes the first thing that is wrong, and goes on with harmless values.
class Reader {
public:
  Report Out;
  std::string Problem;

  void read(Element Top) {
    Out.Program = get<std::string_view>(Top, "program");
    Out.FileSize = get<uint64_t>(Top, "fileSize");
    Out.LoadedSize = size(Top, "loadedSize");
    Out.CompressedSize = size(Top, "compressedSize");
    forEach(Top, "symbols", [&](Element S) { readSymbol(S); });
    if (!Out.G.size())
      fail("symbols");
    NodeId Id = 0;
    forEach(Top, "symbols", [&](Element S) { readRules(S, Id++); });
    forEach(Top, "roots", [&](Element R) {
      Out.G.addRoot(id(R["symbol"], "symbol"), text(R, "why"));
    });
    forEach(Top, "escapes", [&](Element E) {
      Out.G.addEscape(
          {id(E["table"], "table"), optionalId(E, "when"), text(E, "why")});
    });
    forEach(Top, "costs", [&](Element C) {
      Out.Costs.push_back({text(C, "why"), text(C, "advice"),
                           size(C, "retained"), id(C["example"], "example"),
                           get<bool>(C, "atMost")});
      forEach(C, "from", [&](Element Place) {
        std::string_view Text;
        if (Place.get(Text))
          fail("from");
        Out.Costs.back().From.emplace_back(Text);
      });
    });
    forEach(Top, "remarks", [&](Element R) {
      Out.Remarks.push_back({id(R["caller"], "caller"), optionalId(R, "callee"),
                             get<bool>(R, "missed"), text(R, "text")});
    });
  }

private:
  void fail(StringRef Key) {
    if (Problem.empty())
      Problem = ("\"" + Key + "\" has no valid value").str();
  }

  /// A field that is left out is empty or zero.
  template <typename T> T get(Element Object, std::string_view Key) {
    T Value{};
    if (auto Failure = Object[Key].get(Value);
        Failure && Failure != simdjson::NO_SUCH_FIELD)
      fail(Key);
    return Value;
  }
  std::string text(Element Object, std::string_view Key) {
    return std::string(get<std::string_view>(Object, Key));
  }

  /// These are added up, and subtracted from those of another report.
  uint64_t size(Element Object, std::string_view Key) {
    constexpr uint64_t MaxTotal = uint64_t{1} << 62;
    uint64_t Bytes = get<uint64_t>(Object, Key);
    TotalSize = SaturatingAdd(TotalSize, Bytes);
    if (TotalSize >= MaxTotal)
      fail(Key);
    return Bytes;
  }

  NodeId id(Field Value, StringRef Key) {
    uint64_t Id = 0;
    if (Value.get(Id) || Id >= Out.G.size()) {
      fail(Key);
      return 0;
    }
    return Id;
  }
  std::optional<NodeId> optionalId(Element Object, std::string_view Key) {
    if (Object[Key].error())
      return std::nullopt;
    return id(Object[Key], Key);
  }

  void forEachIn(Field List, StringRef Key, function_ref<void(Element)> Visit) {
    simdjson::dom::array Items;
    if (auto Failure = List.get(Items)) {
      if (Failure != simdjson::NO_SUCH_FIELD)
        fail(Key);
      return;
    }
    for (Element Item : Items)
      if (Problem.empty())
        Visit(Item);
  }
  void forEach(Element Object, const char *Key,
               function_ref<void(Element)> Visit) {
    forEachIn(Object[Key], Key, Visit);
  }

  void readSymbol(Element S) {
    Symbol &Made = Out.Symbols.emplace_back(
        Symbol{text(S, "name"), text(S, "module"), text(S, "type"),
               text(S, "location"), Fate::Unknown, size(S, "size"),
               get<uint64_t>(S, "retained")});
    Made.Short = text(S, "short");
    if (StringRef Name = get<std::string_view>(S, "fate"); !Name.empty()) {
      if (const auto *Found = find(FateNames, Name);
          Found != std::end(FateNames))
        Made.Outcome = static_cast<Fate>(Found - FateNames);
      else
        fail("fate");
    }

    StringRef Keyword = get<std::string_view>(S, "kind");
    auto Kind = NodeKind::Function;
    while (Kind != NodeKind::Selector && keywordOf(Kind) != Keyword)
      Kind = static_cast<NodeKind>(to_underlying(Kind) + 1);
    if (keywordOf(Kind) != Keyword)
      fail("kind");
    StringRef Mangled = get<std::string_view>(S, "mangled");
    Out.G.add(Kind, Mangled.empty() ? StringRef(Made.Readable) : Mangled,
              get<uint64_t>(S, "estimate"));
  }

  void readRules(Element S, NodeId Id) {
    Out.Symbols[Id].SameAs = optionalId(S, "sameAs");
    forEach(S, "uses",
            [&](Element Used) { Out.G.addUse(Id, id(Element(Used), "uses")); });
    forEach(S, "slots", [&](Element Pair) {
      Out.G.addSlot(Id, {id(Pair.at(0), "slots"), id(Pair.at(1), "slots")});
    });
    forEach(S, "when", [&](Element Premises) {
      Condition All;
      forEachIn(Element(Premises), "when", [&](Element Premise) {
        All.push_back(id(Element(Premise), "when"));
      });
      if (All.empty())
        fail("when");
      else
        Out.G.addCondition(Id, std::move(All));
    });
  }

  uint64_t TotalSize = 0;
};

} // namespace

Expected<Report> xlto::parseJson(MemoryBufferRef File) {
  auto Fail = [&](const Twine &Why) {
    return createStringError(File.getBufferIdentifier() + ": " + Why);
  };
  StringRef Text = File.getBuffer();

  simdjson::dom::parser Parser;
  Element Top;
  if (auto Failure = Parser.parse(Text.data(), Text.size()).get(Top))
    return Fail(Twine("not valid JSON: ") + simdjson::error_message(Failure));

  std::string_view Format;
  uint64_t Version = 0;
  if (Top["format"].get(Format) || StringRef(Format) != ReportFormat ||
      Top["version"].get(Version))
    return Fail("not a report of xlto; --xlto-report=FILE.json writes one");
  if (Version > ReportVersion)
    return Fail("the report has version " + Twine(Version) +
                ", and this xlto reads up to " + Twine(ReportVersion));

  Reader Read;
  Read.read(Top);
  if (!Read.Problem.empty())
    return Fail("the report is damaged: " + Read.Problem);
  return std::move(Read.Out);
}
