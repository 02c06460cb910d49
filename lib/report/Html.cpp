// The page is page/report.html with its scripts inlined, and the report as JSON
// in the form that page/report.js declares. Chains are worked out here, so the
// page only follows links.

#include "report/Formats.h"
#include "solve/Explain.h"
#include "solve/Liveness.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace xlto;

static constexpr StringLiteral Page =
#include "ReportPage.inc"
    ;

static void printWords(json::OStream &J, const Phrase &Words) {
  J.array([&] {
    for (const auto &Word : Words)
      std::visit([&](auto Value) { J.value(Value); }, Word);
  });
}

static void printSymbols(json::OStream &J, const Report &R) {
  constexpr size_t MaxRemovalReasons = 3;
  Liveness Live(R.G);
  std::vector<SmallVector<Reason, 1>> Rules = rulesByConclusion(R.G);
  for (NodeId Id : R.G.ids())
    J.array([&] {
      const Symbol &S = R.Symbols[Id];
      J.value(R.nameOf(Id));
      J.value(S.Module);
      J.value(S.Type);
      J.value(S.Location);
      J.value(R.isThing(Id) ? FateNames[to_underlying(S.Outcome)] : "");
      J.value(S.Outcome == Fate::Removed ? R.G[Id].Size : S.Size);
      J.value(S.Retained);
      J.value(Live.isLive(Id));
      J.array([&] {
        if (Live.isLive(Id))
          return printWords(J, describeRule(R.G, Id, Live.reason(Id)));
        std::vector<Phrase> All = describeRemoval(R.G, Live, Id, Rules[Id]);
        for (const Phrase &Words : ArrayRef(All).take_front(MaxRemovalReasons))
          printWords(J, Words);
      });
      J.array([&] {
        for (NodeId Premise : premisesOf(R.G, Id, Live.reason(Id)))
          J.value(Premise);
      });
      J.value(S.SameAs);
    });
}

static void printData(raw_ostream &OS, const Report &R) {
  json::OStream J(OS);
  J.object([&] {
    J.attribute("program", R.Program);
    J.attribute("fileSize", R.FileSize);
    J.attribute("loadedSize", R.LoadedSize);
    if (R.CompressedSize)
      J.attribute("compressedSize", R.CompressedSize);
    J.attribute("unloadedModule", UnloadedModule);
    J.attribute("largest", largestSubtrees(R));
    J.attributeArray("costs", [&] {
      for (const Cost &C : R.Costs)
        J.value({C.Why, C.Advice, C.Bytes, C.Example, C.IsAtMost,
                 json::Array(C.From)});
    });
    J.attributeArray("remarks", [&] {
      for (const Remark &Said : R.Remarks)
        J.value({Said.Caller, Said.Callee, Said.Text});
    });
    J.attributeArray("symbols", [&] { printSymbols(J, R); });
  });
}

void xlto::printHtml(raw_ostream &OS, const Report &R) {
  std::string Data;
  raw_string_ostream DataStream(Data);
  printData(DataStream, R);
  auto [Before, After] = Page.split("REPORT_DATA");
  OS << Before;
  // With no `<` in it, no name can end the script or open a comment.
  interleave(split(Data, '<'), OS, "\\u003c");
  OS << After;
}
