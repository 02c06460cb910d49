// Writes an object for WebAssembly again, with other segments and symbols. Code
// and all other sections stay as they are, and symbols keep their numbers.

#ifndef XLTO_OBJECT_WASM_EDITOR_H
#define XLTO_OBJECT_WASM_EDITOR_H

#include "object/wasm/View.h"

namespace xlto::native {

class WasmEditor {
public:
  struct Segment {
    llvm::wasm::WasmDataSegment Data;
    /// Their offsets count from the segment's start.
    std::vector<llvm::wasm::WasmRelocation> Relocations;
  };

  /// `File` is one that `WasmView` reads. It gets `NullSymbol`.
  explicit WasmEditor(const llvm::object::WasmObjectFile &File);

  /// Cuts each segment at both ends of its symbols, unless another lies across.
  /// `StepIn` gives the most that a piece with no symbol may have, or zero to
  /// leave the segment whole.
  void split(llvm::function_ref<uint64_t(const Segment &)> StepIn);
  /// Returns the number of a new symbol for all of the segment.
  uint32_t addSymbolFor(unsigned Index, llvm::StringRef Name, uint32_t Flags);

  std::string write() const;

  std::vector<Segment> Segments;
  std::vector<llvm::wasm::WasmSymbolInfo> Symbols;

private:
  std::string data(std::vector<llvm::wasm::WasmRelocation> &Relocations) const;
  std::string symbolTable() const;
  std::string comdats() const;
  std::string linking() const;

  const llvm::object::WasmObjectFile &File;
};

} // namespace xlto::native

#endif
