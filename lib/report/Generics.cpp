// The specializer speaks of the calls that it has weighed. A generic function
// with no such call gets its reason here, from what keeps it alive.

#include "abi/swift/Symbols.h"
#include "report/Recorder.h"
#include "solve/Liveness.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto;

/// The demangler calls the first generic parameter `A`.
static bool mentionsParameter(StringRef Readable) {
  for (size_t At = Readable.find('A', 1); At != StringRef::npos;
       At = Readable.find('A', At + 1))
    if (StringRef(" <([").contains(Readable[At - 1]) &&
        (At + 1 == Readable.size() ||
         StringRef(" >)],.?").contains(Readable[At + 1])))
      return true;
  return false;
}

void Recorder::explainGenerics(StringRef Off) {
  // A method of `Box<A>` need not mention `A`, but its initializer does.
  StringSet<> GenericTypes;
  auto TypeOf = [&](NodeId Id) {
    return Out.Symbols[Id].Module + "." + Out.Symbols[Id].Type;
  };
  for (NodeId Id : Out.G.ids())
    if (!Out.Symbols[Id].Type.empty() &&
        StringRef(Out.Symbols[Id].Readable).contains(TypeOf(Id) + "<A"))
      GenericTypes.insert(TypeOf(Id));
  auto IsGeneric = [&](NodeId Id) {
    StringRef Name = Out.G[Id].Name;
    StringRef Readable = Out.Symbols[Id].Readable;
    return Out.G[Id].Kind == NodeKind::Function &&
           Sources[Id] == Source::Definition && swift::isMangled(Name) &&
           !Name.contains(".specialized") &&
           !Readable.contains("generic specialization <") &&
           (Readable.contains(" -> ") || Readable.contains("ter : ") ||
            Readable.contains("modify : ")) &&
           // A witness calls its own type `A`.
           (mentionsParameter(Readable.starts_with("protocol witness")
                                  ? Out.Symbols[Id].Short
                                  : Readable) ||
            GenericTypes.contains(TypeOf(Id)));
  };

  StringSet<> Explained;
  for (const RawRemark &Said : Remarks)
    if (Said.IsMissed)
      Explained.insert(Said.Callee);
  Liveness Live(Out.G);
  for (NodeId Id : Live.order()) {
    if (!IsGeneric(Id) || Explained.contains(Out.G[Id].Name))
      continue;
    const Reason &Rule = Live.reason(Id);
    std::string Why;
    if (!Off.empty())
      Why = Off;
    else if (Rule.By == Reason::Root)
      Why =
          "its callers are not known (" + Out.G.roots()[Rule.Detail].Why + ")";
    else if (Rule.By != Reason::Use ||
             Out.G[Rule.From].Kind != NodeKind::Function)
      Why = "it is called through a table, or is async";
    else if (IsGeneric(Rule.From))
      Why = "its caller " + Out.nameOf(Rule.From) + " is generic too";
    else
      Why = Out.nameOf(Rule.From) + " makes a closure of it, or passes types "
                                    "that are not known at link time";
    Out.Remarks.push_back(
        {Id, Id, /*IsMissed=*/true, Out.nameOf(Id) + " stays generic: " + Why});
  }
}
