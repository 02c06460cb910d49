#include "ir/Text.h"
#include "report/Formats.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace xlto;

static void printIds(json::OStream &J, ArrayRef<NodeId> Ids) {
  J.array([&] {
    for (NodeId Id : Ids)
      J.value(Id);
  });
}

/// What is empty or zero is left out.
static void printSymbol(json::OStream &J, const Node &N, const Symbol &S) {
  auto Text = [&](StringRef Key, StringRef Value) {
    if (!Value.empty())
      J.attribute(Key, Value);
  };
  auto Number = [&](StringRef Key, uint64_t Value) {
    if (Value)
      J.attribute(Key, Value);
  };
  J.attribute("name", S.Readable);
  if (N.Name != S.Readable)
    Text("mangled",
         json::isUTF8(N.Name) ? N.Name.str() : json::fixUTF8(N.Name));
  Text("kind", keywordOf(N.Kind));
  if (S.Outcome != Fate::Unknown)
    Text("fate", FateNames[to_underlying(S.Outcome)]);
  Text("module", S.Module);
  Text("type", S.Type);
  Text("location", S.Location);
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

void xlto::printJson(raw_ostream &OS, const Report &R) {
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
    J.attribute("program", R.Program);
    J.attribute("fileSize", R.FileSize);
    J.attribute("loadedSize", R.LoadedSize);
    Objects("costs", R.Costs, [&](const Cost &C) {
      J.attribute("why", C.Why);
      J.attribute("advice", C.Advice);
      J.attribute("retained", C.Bytes);
      J.attribute("example", C.Example);
    });
    Objects("symbols", R.G.ids(),
            [&](NodeId Id) { printSymbol(J, R.G[Id], R.Symbols[Id]); });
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
