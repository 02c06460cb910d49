// Symbols are matched by their readable names, since the hashes and the numbers
// in mangled ones change from build to build.

#include "report/Formats.h"
#include "solve/Explain.h"
#include "solve/Liveness.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace xlto;

static constexpr size_t ListLength = 10;

/// Drops the number that makes a private name unique, in the forms that
/// demanglers give it: `.12`, ` (.12)` and ` with unmangled suffix ".12"`.
static StringRef stableName(StringRef Readable) {
  auto [Stem, Number] = Readable.rsplit('.');
  Number = Number.rtrim(")\"");
  if (Number.empty() || !all_of(Number, isDigit) ||
      Readable.starts_with("string \""))
    return Readable;
  Stem.consume_back(" (");
  Stem.consume_back(" with unmangled suffix \"");
  return Stem;
}

static std::string formatChange(int64_t Bytes) {
  return (Bytes < 0 ? "-" : "+") + formatBytes(std::abs(Bytes));
}

namespace {

struct Change {
  int64_t Bytes = 0;
  /// What has this name in the new link.
  NodeId Id = 0;
};

using Changes = MapVector<StringRef, Change>;

class Differ {
public:
  Differ(raw_ostream &OS, const Report &Old, const Report &New)
      : OS(OS), New(New), Live(New.G) {
    add(Old, -1);
    add(New, 1);
    Liveness LiveBefore(Old.G);
    for (NodeId Id : LiveBefore.order())
      LivedBefore.insert(stableName(Old.Symbols[Id].Readable));
  }

  void print() {
    printLargest("Modules that grew", Modules, 1);
    printLargest("Modules that shrank", Modules, -1);
    printLargest("Escapes that cost more", Escapes, 1,
                 [&](NodeId Id) { note() << New.Costs[Id].Advice << '\n'; });
    printLargest("Symbols that grew", Symbols, 1,
                 [&](NodeId Id) { printCause(Id); });
    printLargest("Symbols that shrank", Symbols, -1);
  }

private:
  void add(const Report &R, int64_t Sign) {
    auto Count = [&](Change &Sum, uint64_t Bytes, NodeId Id) {
      Sum.Bytes += Sign * static_cast<int64_t>(Bytes);
      Sum.Id = Id;
    };
    for (NodeId Id : R.G.ids())
      if (const Symbol &S = R.Symbols[Id];
          S.Size && S.Module != UnloadedModule) {
        Count(Symbols[stableName(S.Readable)], S.Size, Id);
        Count(Modules[S.Module.empty() ? "(other)" : StringRef(S.Module)],
              S.Size, Id);
      }
    for (auto [Index, C] : enumerate(R.Costs))
      Count(Escapes[C.Why], C.Bytes, Index);
  }

  raw_ostream &note() {
    constexpr unsigned Indent = 16;
    return OS.indent(Indent);
  }

  void printLargest(StringRef Title, const Changes &All, int64_t Sign,
                    function_ref<void(NodeId)> Explain = nullptr) {
    std::vector<std::pair<StringRef, Change>> Chosen;
    copy_if(All, std::back_inserter(Chosen),
            [&](const auto &Each) { return Each.second.Bytes * Sign > 0; });
    sort(Chosen, [&](const auto &A, const auto &B) {
      return std::pair(B.second.Bytes * Sign, A.first) <
             std::pair(A.second.Bytes * Sign, B.first);
    });
    if (!Chosen.empty())
      OS << '\n' << Title << '\n';
    int64_t Rest = 0;
    for (auto [Index, Each] : enumerate(Chosen)) {
      if (Index >= ListLength) {
        Rest += Each.second.Bytes;
        continue;
      }
      OS << formatv("{0,12}  {1}\n", formatChange(Each.second.Bytes),
                    Each.first);
      if (Explain)
        Explain(Each.second.Id);
    }
    if (Rest)
      OS << formatv("{0,12}  {1} more\n", formatChange(Rest),
                    Chosen.size() - ListLength);
  }

  bool isNew(NodeId Id) const {
    return !LivedBefore.contains(stableName(New.Symbols[Id].Readable));
  }

  /// Follows the chain for as long as it is new. Its end is what changed.
  void printCause(NodeId Id) {
    if (!isNew(Id)) {
      note() << "it was there before, and is larger\n";
      return;
    }
    StringRef Lead = "new: ";
    while (Live.isLive(Id)) {
      const Reason &Rule = Live.reason(Id);
      printPhrase(note() << std::exchange(Lead, "     "),
                  describeRule(New.G, Id, Rule),
                  [&](NodeId Each) { return placedNameOf(New, Each); });
      OS << '\n';
      Condition Premises = premisesOf(New.G, Id, Rule);
      auto *Next = find_if(Premises, [&](NodeId Each) { return isNew(Each); });
      if (Next == Premises.end())
        return;
      Id = *Next;
    }
  }

  raw_ostream &OS;
  const Report &New;
  Liveness Live;
  StringSet<> LivedBefore;
  Changes Modules;
  Changes Escapes;
  Changes Symbols;
};

} // namespace

void xlto::printDiff(raw_ostream &OS, const Report &Old, const Report &New) {
  auto Growth = static_cast<int64_t>(New.LoadedSize - Old.LoadedSize);
  OS << New.Program << ": code and data went from "
     << formatBytes(Old.LoadedSize) << " to " << formatBytes(New.LoadedSize)
     << ", " << formatChange(Growth);
  if (Old.LoadedSize)
    OS << formatv(" ({0}{1:f1}%)", Growth < 0 ? "" : "+",
                  100.0 * Growth / Old.LoadedSize);
  OS << '\n';
  Differ(OS, Old, New).print();
}

Expected<uint64_t> xlto::parseLimit(StringRef Text, uint64_t Base) {
  constexpr double KiB = 1024;
  constexpr double MaxLimit = 1e18;
  StringRef Number =
      Text.trim().take_while([](char C) { return isDigit(C) || C == '.'; });
  double Unit =
      StringSwitch<double>(Text.trim().drop_front(Number.size()).trim())
          .CasesLower({"", "b"}, 1)
          .CasesLower({"k", "kb", "kib"}, KiB)
          .CasesLower({"m", "mb", "mib"}, KiB * KiB)
          .Case("%", Base / 100.0)
          .Default(-1);
  double Value = 0;
  if (Unit < 0 || Number.getAsDouble(Value))
    return createStringError(
        "expected a size such as 2000, 10K or 1.5M, or a percentage, not '" +
        Text + "'");
  return static_cast<uint64_t>(std::min(Value * Unit, MaxLimit));
}
