#include "ir/Text.h"
#include "report/Formats.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

static void printIds(json::OStream &J, ArrayRef<NodeId> Ids) {
  J.array([&] {
    for (NodeId Id : Ids)
      J.value(Id);
  });
}

/// swiftc names a string for its text, and so a function that it has
/// specialized for one.
static std::optional<std::string> withoutText(const Node &N, const Symbol &S) {
  if (StringRef(S.Readable).starts_with("string \"") ||
      N.Name.contains(".str."))
    return "a string";
  if (StringRef(S.Readable).contains("Constant Propagated String"))
    return S.Short;
  return std::nullopt;
}

/// What is empty or zero is left out.
static void printSymbol(json::OStream &J, const Node &N, const Symbol &S,
                        bool IsDiscreet) {
  auto Text = [&](StringRef Key, StringRef Value) {
    if (!Value.empty())
      J.attribute(Key, Value);
  };
  auto Number = [&](StringRef Key, uint64_t Value) {
    if (Value)
      J.attribute(Key, Value);
  };
  std::optional<std::string> Discreet =
      IsDiscreet ? withoutText(N, S) : std::nullopt;
  J.attribute("name", Discreet.value_or(S.Readable));
  if (!Discreet && S.Short != S.Readable)
    Text("short", S.Short);
  if (!Discreet && N.Name != S.Readable)
    Text("mangled",
         json::isUTF8(N.Name) ? N.Name.str() : json::fixUTF8(N.Name));
  Text("kind", keywordOf(N.Kind));
  if (S.Outcome != Fate::Unknown)
    Text("fate", FateNames[to_underlying(S.Outcome)]);
  Text("module", S.Module);
  Text("type", S.Type);
  Text("location", IsDiscreet ? sys::path::filename(S.Location) : S.Location);
  Number("size", S.Size);
  Number("retained", S.Retained);
  Number("estimate", N.Size);
  if (S.SameAs)
    J.attribute("sameAs", *S.SameAs);
  if (!N.Uses.empty()) {
    J.attributeBegin("uses");
    printIds(J, N.Uses);
    J.attributeEnd();
  }
  if (!N.Slots.empty())
    J.attributeArray("slots", [&] {
      for (Slot Each : N.Slots)
        printIds(J, {Each.Selector, Each.Target});
    });
  if (!N.Conditions.empty())
    J.attributeArray("when", [&] {
      for (const Condition &All : N.Conditions)
        printIds(J, All);
    });
}

void xlto::printJson(raw_ostream &OS, const Report &R, bool IsDiscreet) {
  json::OStream J(OS);
  auto Objects = [&](StringRef Key, const auto &Items, auto Print) {
    J.attributeArray(Key, [&] {
      for (const auto &Item : Items)
        J.object([&] { Print(Item); });
    });
  };
  J.object([&] {
    J.attribute("format", ReportFormat);
    J.attribute("version", ReportVersion);
    J.attribute("program",
                IsDiscreet ? sys::path::filename(R.Program) : R.Program);
    J.attribute("fileSize", R.FileSize);
    J.attribute("loadedSize", R.LoadedSize);
    if (R.CompressedSize)
      J.attribute("compressedSize", R.CompressedSize);
    Objects("costs", R.Costs, [&](const Cost &C) {
      J.attribute("why", C.Why);
      J.attribute("advice", C.Advice);
      J.attribute("retained", C.Bytes);
      J.attribute("example", C.Example);
      if (C.IsAtMost)
        J.attribute("atMost", true);
      if (!C.From.empty())
        J.attribute("from", C.From);
    });
    Objects("symbols", R.G.ids(), [&](NodeId Id) {
      printSymbol(J, R.G[Id], R.Symbols[Id], IsDiscreet);
    });
    Objects("roots", R.G.roots(), [&](const Root &Each) {
      J.attribute("symbol", Each.Target);
      J.attribute("why", Each.Why);
    });
    Objects("escapes", R.G.escapes(), [&](const Escape &E) {
      J.attribute("table", E.Table);
      if (E.When)
        J.attribute("when", *E.When);
      J.attribute("why", E.Why);
    });
    Objects("remarks", R.Remarks, [&](const Remark &Said) {
      J.attribute("caller", Said.Caller);
      if (Said.Callee)
        J.attribute("callee", *Said.Callee);
      J.attribute("missed", Said.IsMissed);
      J.attribute("text", Said.Text);
    });
  });
  OS << '\n';
}
