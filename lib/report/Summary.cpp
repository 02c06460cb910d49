#include "report/Formats.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace xlto;

static constexpr size_t ListLength = 10;

std::vector<NodeId> xlto::largestSubtrees(const Report &R) {
  std::vector<NodeId> Ids;
  for (NodeId Id : R.G.ids())
    if (const Symbol &S = R.Symbols[Id];
        R.isThing(Id) && S.Retained && S.Module != UnloadedModule)
      Ids.push_back(Id);
  sort(Ids, [&](NodeId A, NodeId B) {
    return std::pair(R.Symbols[B].Retained, A) <
           std::pair(R.Symbols[A].Retained, B);
  });
  Ids.resize(std::min(Ids.size(), ListLength));
  return Ids;
}

static void printRow(raw_ostream &OS, uint64_t Bytes, const Twine &Text) {
  OS << formatv("{0,12}  ", formatBytes(Bytes)) << Text << '\n';
}

static void printModules(raw_ostream &OS, const Report &R) {
  MapVector<StringRef, uint64_t> Sizes;
  for (const Symbol &S : R.Symbols)
    if (S.Size && S.Module != UnloadedModule)
      Sizes[S.Module.empty() ? "(other)" : StringRef(S.Module)] += S.Size;
  auto Modules = Sizes.takeVector();
  sort(Modules, [](const auto &A, const auto &B) {
    return std::tie(B.second, A.first) < std::tie(A.second, B.first);
  });
  OS << "\nModules\n";
  uint64_t Rest = 0;
  for (auto [Index, Module] : enumerate(Modules)) {
    if (Index < ListLength)
      printRow(OS, Module.second, Module.first);
    else
      Rest += Module.second;
  }
  if (Rest)
    printRow(OS, Rest, Twine(Modules.size() - ListLength) + " more");
}

static void printCosts(raw_ostream &OS, const Report &R) {
  constexpr unsigned Indent = 14;
  constexpr size_t MaxCosts = 5;
  if (R.Costs.empty())
    return;
  OS << "\nEscapes (what would go without each)\n";
  for (const Cost &C : ArrayRef(R.Costs).take_front(MaxCosts)) {
    printRow(OS, C.Bytes, C.Why);
    if (R.isThing(C.Example))
      OS.indent(Indent) << "The largest: " << R.nameOf(C.Example) << '\n';
    OS.indent(Indent) << C.Advice << '\n';
  }
}

void xlto::printSummary(raw_ostream &OS, const Report &R) {
  auto Count = [&](Fate Outcome) {
    return count_if(R.Symbols, [&](const Symbol &S) {
      return S.Outcome == Outcome && S.Module != UnloadedModule;
    });
  };
  OS << R.Program << ": " << formatBytes(R.LoadedSize)
     << " of code and data, in a file of " << formatBytes(R.FileSize) << '\n'
     << "Symbols: " << Count(Fate::Kept) << " kept, " << Count(Fate::Inlined)
     << " inlined or optimized away, " << Count(Fate::Removed) << " removed\n";
  printModules(OS, R);
  OS << "\nLargest retained sizes (what would go if this went)\n";
  for (NodeId Id : largestSubtrees(R))
    printRow(OS, R.Symbols[Id].Retained, R.nameOf(Id));
  printCosts(OS, R);
}
