#include "ir/Graph.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/Twine.h"

using namespace llvm;
using namespace xlto;

NodeId Graph::add(NodeKind Kind, const Twine &Name, uint64_t Size) {
  Scope &Taken = Kind == NodeKind::Selector ? SelectorNames : Names;
  NodeId Id = size();
  SmallString<128> Unique;
  Name.toVector(Unique);
  auto Entry = Taken.try_emplace(Unique, Id);
  while (!Entry.second) {
    ("." + Twine(Id)).toVector(Unique);
    Entry = Taken.try_emplace(Unique, Id);
  }
  Node &Added = Nodes.emplace_back();
  Added.Name = Entry.first->getKey();
  Added.Kind = Kind;
  Added.Size = Size;
  return Id;
}

static std::optional<NodeId> findIn(const auto &Scope, StringRef Name) {
  auto Entry = Scope.find(Name);
  if (Entry == Scope.end())
    return std::nullopt;
  return Entry->second;
}

std::optional<NodeId> Graph::find(StringRef Name) const {
  return findIn(Names, Name);
}

std::optional<NodeId> Graph::findSelector(StringRef Name) const {
  return findIn(SelectorNames, Name);
}
