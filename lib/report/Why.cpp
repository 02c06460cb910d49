#include "report/Why.h"
#include "ir/Text.h"
#include "solve/Explain.h"

using namespace llvm;
using namespace xlto;

Error xlto::printWhy(raw_ostream &OS, const Graph &G, const Liveness &Live,
                     const NamePattern &Pattern, ReadableNames &Names,
                     ArrayRef<StringRef> Dropped) {
  std::vector<StringRef> All = Dropped;
  for (NodeId Id : G.ids())
    All.push_back(G[Id].Name);
  Names.add(All);

  auto NameOf = [&](NodeId Id) {
    const Node &N = G[Id];
    std::string Text;
    raw_string_ostream Out(Text);
    if (N.Kind == NodeKind::Selector)
      printName(Out, N);
    else if (N.Kind == NodeKind::Fact)
      Out << '"' << N.Name << '"';
    else
      Out << Names.of(N.Name);
    return Text;
  };

  bool Matched = false;
  for (NodeId Id : G.ids()) {
    bool IsThing =
        G[Id].Kind != NodeKind::Selector && G[Id].Kind != NodeKind::Fact;
    // A glob is for things; the rest are found by their exact name.
    if (IsThing ? !Pattern.matches(G[Id].Name, Names)
                : Pattern.text() != G[Id].Name)
      continue;
    Matched = true;
    if (Live.isLive(Id))
      explain(OS, G, Live, Id, NameOf);
    else
      OS << NameOf(Id) << (IsThing ? " was removed\n" : " is never reached\n");
  }
  for (StringRef Name : Dropped)
    if (Pattern.matches(Name, Names)) {
      Matched = true;
      OS << Names.of(Name) << " was removed\n";
    }
  if (!Matched)
    return createStringError("'" + Pattern.text() +
                             "' matches no symbol in the bitcode");
  return Error::success();
}
