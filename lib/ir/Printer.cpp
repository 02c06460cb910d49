#include "ir/Text.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace xlto;

StringRef xlto::keywordOf(NodeKind Kind) {
  switch (Kind) {
  case NodeKind::Function:
    return "func";
  case NodeKind::Data:
    return "data";
  case NodeKind::Table:
    return "table";
  case NodeKind::Fact:
    return "fact";
  case NodeKind::Selector:
    return "selector";
  }
  llvm_unreachable("covered switch");
}

static void printQuoted(raw_ostream &OS, StringRef Text) {
  OS << '"';
  printEscapedString(Text, OS);
  OS << '"';
}

void xlto::printName(raw_ostream &OS, const Node &N) {
  OS << (N.Kind == NodeKind::Selector ? '#' : '@');
  if (!N.Name.empty() && all_of(N.Name, isBareNameChar))
    OS << N.Name;
  else
    printQuoted(OS, N.Name);
}

static void printBody(raw_ostream &OS, const Graph &G, const Node &N) {
  ListSeparator Comma(",");
  OS << " {";
  for (NodeId Used : N.Uses) {
    OS << Comma
       << (G[Used].Kind == NodeKind::Selector ? "\n  call " : "\n  ref ");
    printName(OS, G[Used]);
  }
  for (Slot S : N.Slots) {
    OS << Comma << "\n  ";
    printName(OS, G[S.Selector]);
    OS << " -> ";
    printName(OS, G[S.Target]);
  }
  OS << "\n}";
}

static void printNode(raw_ostream &OS, const Graph &G, const Node &N) {
  OS << keywordOf(N.Kind) << ' ';
  printName(OS, N);
  if (N.Size)
    OS << " size " << N.Size;
  for (const Condition &All : N.Conditions) {
    OS << " when ";
    interleaveComma(All, OS, [&](NodeId Id) { printName(OS, G[Id]); });
  }
  if (!N.Uses.empty() || !N.Slots.empty())
    printBody(OS, G, N);
  OS << '\n';
}

void xlto::printGraph(raw_ostream &OS, const Graph &G) {
  OS << "xir " << XirVersion << '\n';
  for (NodeId Id : G.ids())
    printNode(OS, G, G[Id]);
  for (const Root &R : G.roots()) {
    OS << "root ";
    printName(OS, G[R.Target]);
    OS << ' ';
    printQuoted(OS, R.Why);
    OS << '\n';
  }
  for (const Escape &E : G.escapes()) {
    OS << "escape ";
    printName(OS, G[E.Table]);
    if (E.When) {
      OS << " when ";
      printName(OS, G[*E.When]);
    }
    OS << ' ';
    printQuoted(OS, E.Why);
    OS << '\n';
  }
}
