// An object for WebAssembly, with the tables that an ELF one would have. Each
// function and each segment of data is a section.

#ifndef XLTO_OBJECT_WASM_VIEW_H
#define XLTO_OBJECT_WASM_VIEW_H

#include "object/Object.h"
#include "llvm/Object/Wasm.h"

namespace xlto::native {

/// Null unless the bytes are a valid object or module.
std::unique_ptr<llvm::object::WasmObjectFile> openWasm(llvm::StringRef Bytes);

/// The section of this type, or null.
const llvm::object::WasmSection *
findSection(const llvm::object::WasmObjectFile &File, uint32_t Type);

/// It is weak, and nothing defines it. A relocation that is cleared gets it, as
/// WebAssembly has none that does nothing.
inline constexpr llvm::StringLiteral NullSymbol = "__xlto_null";

class WasmView {
public:
  static std::optional<Object> read(llvm::StringRef Bytes);

  const llvm::object::WasmObjectFile &file() const { return *File; }
  /// Of a section of code.
  const llvm::wasm::WasmFunction &functionIn(unsigned Section) const {
    return File->functions()[Section - 1];
  }
  /// Null if there is no such function. Imports come first.
  const llvm::wasm::WasmSignature *signatureOf(uint64_t Function) const;

  static bool isCall(const Relocation &R) {
    return R.getType(false) == llvm::wasm::R_WASM_FUNCTION_INDEX_LEB + 1;
  }

  bool hasNull() const { return Null + 1 < Symbols.size(); }
  /// Makes the changes that the view's relocations have had, in another reading
  /// of the same bytes. If `NullSymbol` is missing, it counts as the next.
  void commit(llvm::object::WasmObjectFile &Other) const;

private:
  struct Source {
    bool IsInCode;
    unsigned Index;
  };

  unsigned addSection(const llvm::Twine &Name, uint64_t Flags,
                      llvm::ArrayRef<uint8_t> Contents);
  void addSections();
  bool addSymbols();
  bool addRelocations(uint32_t Type, unsigned First, unsigned End);
  void addConstructors();

  std::unique_ptr<llvm::object::WasmObjectFile> File;
  /// The file, with zeros where data is relocated, as ELF has.
  std::string Contents;
  unsigned FirstSegment = 0;
  uint32_t Null = 0;
  std::vector<uint32_t> FunctionTypes;
  std::vector<Section> Sections;
  std::vector<Symbol> Symbols;
  std::vector<Elf::Word> LargeIndices;
  std::string SectionNames, SymbolNames;
  /// By section, and where those of code and data come from.
  std::vector<Relocation> Relocations;
  std::vector<std::pair<size_t, size_t>> Ranges;
  std::vector<Source> Sources;
};

} // namespace xlto::native

#endif
