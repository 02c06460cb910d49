#include "report/Costs.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace xlto;

namespace {

struct Advice {
  /// Text that the name of a fact, or the reason of a root or an escape, holds.
  StringLiteral Sign;
  /// Empty if there is nothing to be done.
  StringLiteral Remedy;
};

} // namespace

static constexpr StringLiteral CloseTheProgram =
    "Build the program's own libraries as bitcode and link them statically, "
    "export no symbols, and do not call dlopen.";

static constexpr Advice ForFacts[] = {
    {"code may run", CloseTheProgram},
    {"types are looked up by name",
     "Replace _typeByName, NSClassFromString and keyed archiving with a table "
     "of the types that can occur."},
    {"symbols are looked up by name",
     "Call the functions directly, and not through dlsym."},
    {"values are mirrored",
     "print, dump and string interpolation reflect on a value that has no "
     "description. Pass them strings, and do not use Mirror."},
    {"field descriptors are read directly",
     "Do without the code that reads Swift's field descriptors."}};

/// The first match counts.
static constexpr Advice ForReasons[] = {
    {"kept by --xlto-keep", "Narrow the glob, or drop the option."},
    {"crt1.o", ""},
    {"crti.o", ""},
    {"crtn.o", ""},
    {"crtbegin", ""},
    {"crtend", ""},
    {"libswift", ""},
    {"swiftrt.o", ""},
    {"libcompiler_builtins", ""},
    {"libc_nonshared.a", ""},
    {"libgcc", ""},
    {NativeFileReason,
     "If you have its source, compile it with -flto. If not, link with "
     "--gc-sections."},
    {"used by ", "Compile that file with -flto, so that xlto sees which of its "
                 "references can be reached."},
    {"exported", "Export less: drop -rdynamic and --export-dynamic, or use "
                 "-fvisibility=hidden or a version script."},
    {"marked as used",
     "Remove the `used` attribute from what does not need it."},
    {"run at start-up",
     "Make global objects constant, or build them on first use."},
    {"in the section ", "All that lies in a named section stays. Move out what "
                        "need not be there."}};

static const Advice *adviceFor(ArrayRef<Advice> Table, StringRef Text) {
  const Advice *Found = find_if(
      Table, [&](const Advice &Each) { return Text.contains(Each.Sign); });
  return Found == Table.end() ? nullptr : Found;
}

std::vector<Cost> xlto::findCosts(const Graph &G, const Liveness &Live,
                                  const RetainedSizes &Retained) {
  std::vector<Cost> Costs;
  auto IsAdvisedFact = [&](NodeId Id) {
    return G[Id].Kind == NodeKind::Fact && adviceFor(ForFacts, G[Id].Name);
  };
  for (NodeId Id : G.ids())
    if (IsAdvisedFact(Id))
      Costs.push_back({G[Id].Name.str(),
                       adviceFor(ForFacts, G[Id].Name)->Remedy.str(),
                       Retained.OfNode[Id], Id});

  // A reason is shown by the largest thing that it keeps.
  StringMap<size_t> Listed;
  auto Add = [&](const std::string &Why, StringRef Remedy, NodeId Example) {
    auto [Entry, IsNew] = Listed.try_emplace(Why, Costs.size());
    if (IsNew)
      Costs.push_back({Why, Remedy.str(), Retained.OfReason.at(Why), Example});
    NodeId &Largest = Costs[Entry->second].Example;
    if (Retained.OfNode[Example] > Retained.OfNode[Largest])
      Largest = Example;
  };
  for (const Root &R : G.roots())
    if (const Advice *Known = adviceFor(ForReasons, R.Why);
        Known && !Known->Remedy.empty() && !IsAdvisedFact(R.Target))
      Add(R.Why, Known->Remedy, R.Target);
  for (NodeId Id : Live.order()) {
    if (Live.reason(Id).By != Reason::Escape)
      continue;
    // The fact behind an escape has been listed already.
    if (const Escape &E = G.escapes()[Live.reason(Id).Detail];
        !E.When || !IsAdvisedFact(*E.When))
      Add(E.Why,
          "Keep such objects and tables within code that is linked as bitcode.",
          Id);
  }

  // Compilers pin a few words of their own, which no user can do without.
  constexpr uint64_t MinCost = 64;
  erase_if(Costs, [](const Cost &C) { return C.Bytes < MinCost; });
  sort(Costs, [](const Cost &A, const Cost &B) {
    return std::tie(B.Bytes, A.Why) < std::tie(A.Bytes, B.Why);
  });
  return Costs;
}
