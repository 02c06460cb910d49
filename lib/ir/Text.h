// The text form of a graph (.xir). Printing and parsing lose nothing.

#ifndef XLTO_IR_TEXT_H
#define XLTO_IR_TEXT_H

#include "ir/Graph.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto {

inline constexpr unsigned XirVersion = 1;

llvm::StringRef keywordOf(NodeKind Kind);

/// Whether a name can hold this character without quotes.
inline bool isBareNameChar(char C) {
  return llvm::isAlnum(C) || C == '_' || C == '.' || C == '$';
}

/// Prints `@name` or `#name`, in quotes if it needs them.
void printName(llvm::raw_ostream &OS, const Node &N);

void printGraph(llvm::raw_ostream &OS, const Graph &G);

/// An error names the buffer, the line and the column.
llvm::Expected<Graph> parseGraph(llvm::MemoryBufferRef Buffer);

} // namespace xlto

#endif
