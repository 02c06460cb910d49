// Gives the nodes of a report their names, modules and types.

#include "abi/swift/Symbols.h"
#include "report/Recorder.h"
#include "report/Scope.h"
#include "llvm/ADT/StringExtras.h"
#include <future>

using namespace llvm;
using namespace xlto;

void Recorder::nameNewNodes() {
  auto New = seq(std::exchange(NamedCount, Out.G.size()), Out.G.size());
  // What stands for no symbol is a phrase, whose words may be symbols.
  auto WordsOf = [&](NodeId Id) {
    StringRef Name = Out.Symbols[Id].Readable;
    return Out.isThing(Id) && Sources[Id] != Source::Nothing
               ? SmallVector<StringRef>{Name}
               : SmallVector<StringRef>(split(Name, ' '));
  };
  std::vector<StringRef> Mangled;
  for (NodeId Id : New)
    append_range(Mangled, WordsOf(Id));
  std::vector<StringRef> Swift;
  copy_if(Mangled, std::back_inserter(Swift), [](StringRef Name) {
    return swift::isMangled(Name) && !Name.contains('\n');
  });
  // Each form takes a process of its own.
  auto Simplifying = std::async([&] { return Names.simplify(Swift); });
  Names.add(Mangled);
  StringMap<std::string> Simplified;
  for (auto [Name, Line] : zip(Swift, Simplifying.get()))
    Simplified[Name] = std::move(Line);

  for (NodeId Id : New) {
    Symbol &S = Out.Symbols[Id];
    std::string Readable = printable(join(
        map_range(WordsOf(Id), [&](StringRef Word) { return Names.of(Word); }),
        " "));
    if (Out.isThing(Id)) {
      Scope In = scopeOf(S.Readable, Readable);
      if (!In.Module.empty())
        S.Module = std::move(In.Module);
      S.Type = std::move(In.Type);
    }
    auto Shorten = [&](StringRef Word) {
      auto Found = Simplified.find(Word);
      if (Found == Simplified.end())
        return Names.of(Word).str();
      // The suffix tells a copy from its original.
      std::string Text = withModule(Found->second, Names.of(Word),
                                    Out.isThing(Id) && !S.Module.empty()
                                        ? S.Module
                                        : scopeOf(Word, Names.of(Word)).Module);
      return Word.contains('.') &&
                     !StringRef(Text).contains(Word.split('.').second)
                 ? (Text + " (." + Word.split('.').second + ")").str()
                 : Text;
    };
    if (any_of(WordsOf(Id),
               [&](StringRef Word) { return Simplified.contains(Word); }))
      S.Short = printable(join(map_range(WordsOf(Id), Shorten), " "));
    S.Readable = std::move(Readable);
  }
}

/// Private code and data belong with what uses them.
void Recorder::inheritScopes() {
  std::vector<NodeId> Queue;
  for (NodeId Id : Out.G.ids())
    if (!Out.Symbols[Id].Module.empty())
      Queue.push_back(Id);
  // The queue grows on the way.
  size_t Next = 0;
  while (Next < Queue.size()) {
    NodeId User = Queue[Next++];
    auto Inherit = [&](NodeId Used) {
      Symbol &S = Out.Symbols[Used];
      if (!S.Module.empty() || !Out.isThing(Used) ||
          Sources[Used] == Source::Declaration)
        return;
      S.Module = Out.Symbols[User].Module;
      if (S.Type.empty() && Out.G[Used].Kind != NodeKind::Function)
        S.Type = Out.Symbols[User].Type;
      Queue.push_back(Used);
    };
    for_each(Out.G[User].Uses, Inherit);
    for (Slot S : Out.G[User].Slots)
      Inherit(S.Target);
  }
}
