// The input is a .xir file. What parses is printed, parsed again and solved.

#include "fuzz/Fuzz.h"
#include "ir/Text.h"
#include "solve/Explain.h"
#include "solve/Liveness.h"
#include "solve/Retained.h"

using namespace llvm;
using namespace xlto;

void xlto::fuzz(StringRef Input) {
  std::optional<Graph> G = parseAndReprint(Input, parseGraph, printGraph);
  if (!G)
    return;

  Liveness Live(*G);
  auto Rules = rulesByConclusion(*G);
  RetainedSizes Retained =
      findRetainedSizes(*G, Live, std::vector<uint64_t>(G->size(), 1));
  auto NameOf = [&](NodeId Id) { return (*G)[Id].Name.str(); };
  for (NodeId Id : G->ids()) {
    require(Retained.OfNode[Id] ==
                Live.order().size() - Liveness(*G, Id).order().size(),
            "a node retains what dies without it");
    if (Live.isLive(Id))
      explainAll(nulls(), *G, Id, Rules, NameOf);
    else
      describeRemoval(*G, Live, Id, Rules[Id]);
  }
}
