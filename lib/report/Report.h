// A link, saved: its graph, with what each node is called, where it came from
// and what became of it. Every answer that xlto gives is read from this.

#ifndef XLTO_REPORT_REPORT_H
#define XLTO_REPORT_REPORT_H

#include "world/Cause.h"

namespace xlto {

enum class Fate : uint8_t {
  /// It is no symbol, or the output has not been looked at.
  Unknown,
  Kept,
  /// It lives, but LLVM inlined it or optimized it away.
  Inlined,
  /// It lies in a shared library.
  Imported,
  Removed,
};

/// In the order of `Fate`.
inline constexpr llvm::StringLiteral FateNames[] = {
    "unknown", "kept", "inlined", "imported", "removed"};

/// The module of debug information, symbol tables and the like.
inline constexpr llvm::StringLiteral UnloadedModule = "(not loaded)";

struct Symbol {
  std::string Readable;
  std::string Module;
  std::string Type;
  /// "file:line", if there is debug information.
  std::string Location;
  Fate Outcome = Fate::Unknown;
  /// Bytes of the output file. The graph's own size is an estimate.
  uint64_t Size = 0;
  uint64_t Retained = 0;
  /// The owner of its bytes, if it is an alias or was folded.
  std::optional<NodeId> SameAs;
  /// Swift's simplified name, if it has one.
  std::string Short;
};

/// What a pass said about a call.
struct Remark {
  NodeId Caller;
  std::optional<NodeId> Callee;
  bool IsMissed;
  std::string Text;
};

/// Something that the user could change, and the bytes that this would save.
struct Cost {
  std::string Why;
  std::string Advice;
  uint64_t Bytes;
  /// Its chain shows the cause.
  NodeId Example;
  bool IsAtMost = false;
  /// Where the program causes it.
  std::vector<std::string> From;
};

struct Report {
  std::string Program;
  uint64_t FileSize = 0;
  /// The sections that are loaded: code and data.
  uint64_t LoadedSize = 0;
  /// Of the file with gzip. Only WebAssembly has one.
  uint64_t CompressedSize = 0;
  CausedGraph G;
  /// One for each node.
  std::vector<Symbol> Symbols;
  std::vector<Remark> Remarks;
  /// The largest first.
  std::vector<Cost> Costs;

  /// Whether the node can have bytes, as facts and selectors cannot.
  bool isThing(NodeId Id) const {
    return G[Id].Kind != NodeKind::Selector && G[Id].Kind != NodeKind::Fact;
  }
  /// The short name, as a chain shows it.
  std::string nameOf(NodeId Id) const;
};

/// As in "512 B" and "12.3 KiB".
std::string formatBytes(uint64_t Bytes);

} // namespace xlto

#endif
