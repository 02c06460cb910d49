// The small IR: a program reduced to what decides reachability. It has no
// instructions and knows no language. docs/ir.md defines it.

#ifndef XLTO_IR_GRAPH_H
#define XLTO_IR_GRAPH_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Allocator.h"
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace xlto {

using NodeId = uint32_t;

enum class NodeKind : uint8_t {
  Function,
  Data,
  Table,
  /// Something that may be true of a run, and takes no bytes.
  Fact,
  /// What a dynamic call asks of a table. A live selector is a called one.
  Selector,
};

/// If the table lives and `Selector` is called, `Target` lives.
struct Slot {
  NodeId Selector;
  NodeId Target;
};

/// Holds once all of its nodes live.
using Condition = llvm::SmallVector<NodeId, 2>;

struct Node {
  llvm::StringRef Name;
  NodeKind Kind = NodeKind::Data;
  uint64_t Size = 0;
  /// What lives if this does: references, and calls of selectors.
  llvm::SmallVector<NodeId, 4> Uses;
  llvm::SmallVector<Slot, 0> Slots;
  /// The node lives if any one of these holds.
  llvm::SmallVector<Condition, 0> Conditions;
};

struct Root {
  NodeId Target;
  std::string Why;
};

/// Unknown code may call any slot of `Table`, always or once `When` lives.
struct Escape {
  NodeId Table;
  std::optional<NodeId> When;
  std::string Why;
};

class Graph {
public:
  Graph() = default;
  // Nodes point into the name maps, so a copy would dangle.
  Graph(const Graph &) = delete;
  Graph(Graph &&) noexcept = default;
  Graph &operator=(Graph &&) noexcept = default;

  /// Adds a node. A name that is taken gets a numeric suffix.
  NodeId add(NodeKind Kind, const llvm::Twine &Name, uint64_t Size = 0);

  std::optional<NodeId> find(llvm::StringRef Name) const;
  std::optional<NodeId> findSelector(llvm::StringRef Name) const;

  void addUse(NodeId User, NodeId Used) { Nodes[User].Uses.push_back(Used); }
  /// Data that gets a slot becomes a table.
  void addSlot(NodeId Table, Slot S) {
    Nodes[Table].Kind = NodeKind::Table;
    Nodes[Table].Slots.push_back(S);
  }
  void addCondition(NodeId Id, Condition All) {
    assert(!All.empty() && "the solver would never count it down");
    Nodes[Id].Conditions.push_back(std::move(All));
  }
  void addRoot(NodeId Id, std::string Why) {
    Roots.push_back({Id, std::move(Why)});
  }
  void addEscape(Escape E) { Escapes.push_back(std::move(E)); }

  const Node &operator[](NodeId Id) const { return Nodes[Id]; }
  NodeId size() const { return static_cast<NodeId>(Nodes.size()); }
  auto ids() const { return llvm::seq<NodeId>(size()); }
  llvm::ArrayRef<Root> roots() const { return Roots; }
  llvm::ArrayRef<Escape> escapes() const { return Escapes; }

private:
  std::vector<Node> Nodes;
  std::vector<Root> Roots;
  std::vector<Escape> Escapes;
  using Scope = llvm::StringMap<NodeId, llvm::BumpPtrAllocator>;
  Scope Names;
  Scope SelectorNames;
};

} // namespace xlto

#endif
