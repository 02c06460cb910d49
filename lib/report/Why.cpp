#include "report/Formats.h"
#include "report/Scope.h"
#include "solve/Explain.h"
#include "solve/Liveness.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace llvm;
using namespace xlto;

std::string xlto::placedNameOf(const Report &R, NodeId Id) {
  const std::string &Location = R.Symbols[Id].Location;
  return R.nameOf(Id) + (Location.empty() ? "" : " [" + Location + "]");
}

namespace {

class Answerer {
public:
  Answerer(raw_ostream &OS, const Report &R, bool All)
      : OS(OS), R(R), All(All), Live(R.G), Rules(rulesByConclusion(R.G)) {
    // What was not done is what the user can act on, so that comes first.
    for (bool IsMissed : {true, false})
      for (const Remark &Said : R.Remarks)
        if (Said.IsMissed == IsMissed) {
          RemarksOf[Said.Caller].push_back(&Said);
          if (Said.Callee && Said.Callee != Said.Caller)
            RemarksOf[*Said.Callee].push_back(&Said);
        }
  }

  void answer(NodeId Id, bool IsOverloaded) {
    std::string Subject = IsOverloaded ? R.Symbols[Id].Readable : R.nameOf(Id);
    auto NameOf = [&](NodeId Each) { return placedNameOf(R, Each); };
    // The subject's own place comes last, so that its verdict follows its name.
    auto NameInChain = [&](NodeId Each) {
      return Each == Id ? Subject : NameOf(Each);
    };
    if (!Live.isLive(Id)) {
      OS << Subject << verdictOnDead(Id) << '\n';
      printSome(describeRemoval(R.G, Live, Id, Rules[Id]), "    ",
                [&](const Phrase &Words) { printPhrase(OS, Words, NameOf); });
    } else if (All) {
      explainAll(OS, R.G, Id, Rules, NameInChain);
    } else {
      explain(OS, R.G, Live, Id, NameInChain);
    }
    if (!R.Symbols[Id].Location.empty())
      OS << "  defined at " << R.Symbols[Id].Location << '\n';
    printSize(R.Symbols[Id]);
    printSome(RemarksOf.lookup(Id),
              "  note: ", [&](const Remark *Said) { OS << Said->Text; });
  }

private:
  StringRef verdictOnDead(NodeId Id) const {
    if (!R.isThing(Id))
      return " is never reached";
    return R.Symbols[Id].Outcome == Fate::Kept
               ? " is unreachable, but no pass removed it"
               : " was removed";
  }

  void printSize(const Symbol &S) {
    if (S.SameAs)
      OS << "  shares the bytes of " << R.nameOf(*S.SameAs);
    else if (S.Outcome == Fate::Kept)
      OS << "  takes " << formatBytes(S.Size);
    else if (S.Outcome == Fate::Inlined)
      OS << "  was inlined or optimized away";
    else if (S.Outcome == Fate::Imported)
      OS << "  is defined outside the program";
    else if (S.Retained)
      OS << "  takes no bytes";
    else
      return;
    if (S.Retained)
      OS << ", and retains " << formatBytes(S.Retained);
    OS << '\n';
  }

  template <typename List, typename Printer>
  void printSome(const List &Items, StringRef Lead, Printer Print) {
    constexpr size_t Few = 5;
    size_t Count = All ? Items.size() : std::min(Few, Items.size());
    for (const auto &Item : ArrayRef(Items).take_front(Count)) {
      OS << Lead;
      Print(Item);
      OS << '\n';
    }
    if (Count < Items.size())
      OS << Lead << "and " << Items.size() - Count
         << " more, which `xlto why --all` shows\n";
  }

  raw_ostream &OS;
  const Report &R;
  bool All;
  Liveness Live;
  std::vector<SmallVector<Reason, 1>> Rules;
  DenseMap<NodeId, std::vector<const Remark *>> RemarksOf;
};

} // namespace

bool xlto::printWhy(raw_ostream &OS, const Report &R,
                    const NamePattern &Pattern, bool All) {
  std::vector<NodeId> Matches;
  StringMap<unsigned> Namesakes;
  for (NodeId Id : R.G.ids()) {
    StringRef Name = R.G[Id].Name;
    const Symbol &S = R.Symbols[Id];
    // A glob is for things; the rest are found by their exact name.
    if (R.isThing(Id) ? Pattern.matches(Name, S.Readable) ||
                            (!S.Short.empty() && Pattern.matches(Name, S.Short))
                      : is_contained<StringRef>({Name, S.Readable, S.Short},
                                                Pattern.text())) {
      Matches.push_back(Id);
      Namesakes[S.Short] += !S.Short.empty();
    }
  }
  if (Matches.empty())
    return false;
  Answerer Answers(OS, R, All);
  for (NodeId Id : Matches)
    Answers.answer(Id, Namesakes[R.Symbols[Id].Short] > 1);
  return true;
}

/// The end of `Name`, with as many components as `Query` has.
static StringRef tailLike(StringRef Name, StringRef Query) {
  auto IsSeparator = [](char C) { return C == '.' || C == ':'; };
  size_t Left = count_if(Query, IsSeparator);
  size_t Start = Name.size();
  while (Start && (!IsSeparator(Name[Start - 1]) || Left--))
    --Start;
  return Name.drop_front(Start);
}

std::string xlto::suggestNames(const Report &R, const NamePattern &Pattern) {
  constexpr size_t MaxSuggestions = 3;
  std::string Query = plainName(Pattern.text().trim('*'));
  unsigned Limit = 1 + Query.size() / 5;
  std::set<std::tuple<unsigned, size_t, std::string>> Nearest;
  for (NodeId Id : R.G.ids()) {
    if (!R.isThing(Id) || Query.empty())
      continue;
    std::string Name = plainName(R.Symbols[Id].Readable);
    unsigned Distance = tailLike(Name, Query)
                            .edit_distance_insensitive(
                                Query, /*AllowReplacements=*/true, Limit);
    if (Distance > Limit && !StringRef(Name).contains(Query))
      continue;
    Nearest.emplace(std::min(Distance, Limit + 1), Name.size(), Name);
    if (Nearest.size() > MaxSuggestions)
      Nearest.erase(std::prev(Nearest.end()));
  }
  if (Nearest.empty())
    return "";
  auto Quote = [](const auto &Each) { return "'" + std::get<2>(Each) + "'"; };
  return "; did you mean " + join(map_range(Nearest, Quote), " or ") + "?";
}
