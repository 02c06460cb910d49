#include "report/Formats.h"
#include "solve/Liveness.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace xlto;

static constexpr size_t ListLength = 10;
static constexpr size_t MaxCandidates = 500;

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
  Ids.resize(std::min(Ids.size(), MaxCandidates));

  // What only passes on to something nearly as large says nothing new.
  Liveness Live(R.G);
  DenseSet<NodeId> Passing;
  for (NodeId Id : Ids) {
    uint64_t Bytes = R.Symbols[Id].Retained;
    NodeId Above = Id;
    for (unsigned Step = 0; Step < MaxCandidates; ++Step) {
      Condition Premises = premisesOf(R.G, Above, Live.reason(Above));
      if (Premises.empty())
        break;
      Above = Premises.front();
      if (uint64_t More = R.Symbols[Above].Retained;
          More >= Bytes + R.Symbols[Above].Size && More - Bytes <= More / 5)
        Passing.insert(Above);
    }
  }
  erase_if(Ids, [&](NodeId Id) { return Passing.contains(Id); });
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
  constexpr size_t MaxCosts = 8;
  if (R.Costs.empty())
    return;
  OS << "\nEscapes and options (what each change would save)\n";
  for (const Cost &C : ArrayRef(R.Costs).take_front(MaxCosts)) {
    printRow(OS, C.Bytes, C.Why + (C.IsAtMost ? " (at most)" : ""));
    if (C.From.empty() && R.isThing(C.Example) &&
        R.Symbols[C.Example].Module != UnloadedModule)
      OS.indent(Indent) << "The largest: " << R.nameOf(C.Example) << '\n';
    for (const std::string &Place : C.From)
      OS.indent(Indent) << "From " << Place << '\n';
    OS.indent(Indent) << C.Advice << '\n';
  }
}

static size_t count(const Report &R, Fate Outcome) {
  return count_if(R.Symbols, [&](const Symbol &S) {
    return S.Outcome == Outcome && S.Module != UnloadedModule;
  });
}

std::string xlto::describeOutcome(const Report &R) {
  size_t Removed = count(R, Fate::Removed);
  std::string Text =
      formatv("removed {0} {1}", Removed, Removed == 1 ? "symbol" : "symbols");
  // A bound may be far from the saving.
  auto Largest = find_if(R.Costs, [](const Cost &C) { return !C.IsAtMost; });
  if (Largest == R.Costs.end())
    Largest = R.Costs.begin();
  if (Largest == R.Costs.end())
    return Text;
  return formatv("{0}; largest saving left: {1}{2} ({3})", Text,
                 Largest->IsAtMost ? "at most " : "",
                 formatBytes(Largest->Bytes), Largest->Why);
}

void xlto::printSummary(raw_ostream &OS, const Report &R) {
  OS << R.Program << ": " << formatBytes(R.LoadedSize)
     << " of code and data, in a file of " << formatBytes(R.FileSize);
  if (R.CompressedSize)
    OS << " (" << formatBytes(R.CompressedSize) << " with gzip)";
  OS << "\nSymbols: " << count(R, Fate::Kept) << " kept, "
     << count(R, Fate::Inlined) << " inlined or optimized away, "
     << count(R, Fate::Removed) << " removed\n";
  printModules(OS, R);
  OS << "\nLargest retained sizes (what would go if this went)\n";
  for (NodeId Id : largestSubtrees(R))
    printRow(OS, R.Symbols[Id].Retained, R.nameOf(Id));
  printCosts(OS, R);
}
