// Why something lives with no reference. Code goes by the kind of a cause, and
// only people read its words. A reason that no code asks about is plain text.

#ifndef XLTO_WORLD_CAUSE_H
#define XLTO_WORLD_CAUSE_H

#include "ir/Graph.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Twine.h"

namespace xlto {

struct Cause {
  enum Kind : uint8_t {
    None,
#define CAUSE(Name, ...) Name,
#include "world/Causes.def"
  };
  Kind Is = None;
  /// The file, section, glob or language that it is about.
  std::string Subject;

  explicit operator bool() const { return Is != None; }
  auto operator<=>(const Cause &) const = default;
};

std::string describe(const Cause &Why);
/// Empty if there is nothing to be done.
llvm::StringRef adviceFor(Cause::Kind Is);
/// Whether the advice may save only some of what the cause keeps.
bool savesAtMost(Cause::Kind Is);

/// A graph holds only words, so the kinds lie beside it.
struct CausedGraph : Graph {
  /// By the index of the root, and by the fact's node.
  llvm::DenseMap<uint32_t, Cause::Kind> OfRoot, OfFact;

  CausedGraph() = default;
  explicit CausedGraph(Graph Plain) : Graph(std::move(Plain)) {}

  using Graph::addRoot;
  void addRoot(NodeId Id, const Cause &Why) {
    addRoot(Id, describe(Why), Why.Is);
  }
  void addRoot(NodeId Id, std::string Words, Cause::Kind Is) {
    OfRoot[roots().size()] = Is;
    addRoot(Id, std::move(Words));
  }
  NodeId addFact(const Cause &What) {
    OfFact[size()] = What.Is;
    return add(NodeKind::Fact, describe(What));
  }
};

} // namespace xlto

#endif
