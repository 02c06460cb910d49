// In WebAssembly's objects each function and most data are apart already. But
// swiftc marks each public symbol as one to keep, and its records and
// reflection data share a segment for each kind. Here the marks are cleared and
// those segments are cut. One new word, with a relocation for each record,
// keeps them.
//
// Soundness: nothing in those segments refers to its neighbours, and every
// other reference is to a symbol, which moves with its bytes.

#include "abi/swift/Dialect.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "link/Rewriter.h"
#include "object/wasm/Editor.h"
#include "support/Cache.h"
#include "world/Linked.h"

using namespace llvm;
using namespace llvm::wasm;
using namespace xlto;
using namespace xlto::native;

static bool isSwifts(const WasmEditor::Segment &S) {
  swift::Section Kind = swift::classifySection(S.Data.Name);
  return swift::holdsRecords(Kind) || Kind == swift::Section::Reflection;
}

/// As in bitcode, what is not a public Swift symbol was pinned by the user.
static void unpin(WasmEditor &Editor, bool IsRuntime) {
  std::vector<bool> IsReleased(Editor.Segments.size());
  for (auto [Index, S] : enumerate(Editor.Segments))
    IsReleased[Index] = isSwifts(S);
  for (WasmSymbolInfo &S : Editor.Symbols) {
    bool IsData = S.Kind == WASM_SYMBOL_TYPE_DATA &&
                  !(S.Flags & (WASM_SYMBOL_UNDEFINED | WASM_SYMBOL_ABSOLUTE));
    bool IsPublic = swift::isMangled(S.Name) &&
                    !(S.Flags & (WASM_SYMBOL_BINDING_LOCAL |
                                 WASM_SYMBOL_VISIBILITY_HIDDEN));
    if (IsData &&
        swift::isNamedByUser(Editor.Segments[S.DataRef.Segment].Data.Name))
      continue;
    if (IsData && (IsRuntime || IsPublic) &&
        Editor.Segments[S.DataRef.Segment].Data.Name.starts_with("."))
      IsReleased[S.DataRef.Segment] = true;
    if (IsData ? IsReleased[S.DataRef.Segment] : IsRuntime || IsPublic)
      S.Flags &= ~WASM_SYMBOL_NO_STRIP;
  }
  for (auto [S, Releases] : zip(Editor.Segments, IsReleased))
    if (Releases)
      S.Data.LinkingFlags &= ~WASM_SEG_FLAG_RETAIN;
}

static void keepAlive(WasmEditor &Editor, StringRef Segment, StringRef Symbol,
                      std::vector<WasmRelocation> Relocations) {
  static constexpr uint8_t Word[FieldSize] = {};
  Editor.Segments.push_back(
      {{.Content = Word, .Name = Segment, .Comdat = UINT32_MAX},
       std::move(Relocations)});
  // A retained segment would count only if something else in its object lives.
  Editor.addSymbolFor(Editor.Segments.size() - 1, Symbol,
                      WASM_SYMBOL_NO_STRIP | WASM_SYMBOL_BINDING_WEAK |
                          WASM_SYMBOL_VISIBILITY_HIDDEN);
}

/// wasm-ld runs the constructors of an archive's member only if something in it
/// lives. So what the marks kept of other languages still stays.
static std::vector<WasmRelocation> foreignUses(const WasmEditor &Editor) {
  std::vector<WasmRelocation> Uses;
  for (auto [Number, S] : enumerate(Editor.Symbols))
    if (S.Flags & WASM_SYMBOL_UNDEFINED && !swift::isMangled(S.Name) &&
        !swift::isNamedLikeRuntime(S.Name) &&
        is_contained({WASM_SYMBOL_TYPE_FUNCTION, WASM_SYMBOL_TYPE_DATA},
                     S.Kind))
      Uses.push_back({static_cast<uint8_t>(S.Kind == WASM_SYMBOL_TYPE_DATA
                                               ? R_WASM_MEMORY_ADDR_I32
                                               : R_WASM_TABLE_INDEX_I32),
                      static_cast<uint32_t>(Number)});
  return Uses;
}

std::string native::rewriteWasm(const Object &O, bool IsRuntime) {
  WasmEditor Editor(O.wasm()->file());
  if (!swift::containsSwift(O))
    return Editor.write();
  Editor.split([](const WasmEditor::Segment &S) -> uint64_t {
    return swift::holdsRecords(swift::classifySection(S.Data.Name)) ? FieldSize
           : isSwifts(S)                                            ? UINT64_MAX
                                                                    : 0;
  });
  unpin(Editor, IsRuntime);

  std::vector<WasmRelocation> Records;
  for (auto [Index, S] : enumerate(Editor.Segments))
    if (swift::holdsRecords(swift::classifySection(S.Data.Name)))
      Records.push_back(
          {R_WASM_MEMORY_ADDR_I32,
           Editor.addSymbolFor(Index, ".L", WASM_SYMBOL_BINDING_LOCAL)});
  std::string Digest = digestOf(O.bytes());
  std::string OfRecords = "__xlto_records." + Digest;
  std::string OfUses = "__xlto_uses." + Digest;
  if (!Records.empty())
    keepAlive(Editor, RecordKeeper, OfRecords, std::move(Records));
  if (!IsRuntime)
    keepAlive(Editor, ".rodata.xlto_uses", OfUses, foreignUses(Editor));
  return Editor.write();
}
