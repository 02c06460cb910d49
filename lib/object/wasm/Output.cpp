// wasm-ld's map has a line for each function and each piece of data, even if
// the module is stripped. What is left of a section is the section's own, so
// the sizes add up to the file.

#include "object/Output.h"
#include "object/wasm/View.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include <map>

using namespace llvm;
using namespace xlto;

namespace {

class Measurer {
public:
  explicit Measurer(const OutputHints &Hints) : Hints(Hints) {}

  OutputLayout run(const object::WasmObjectFile &File) {
    Out.FileSize = File.getData().size();
    StringMap<uint64_t> Unclaimed;
    for (object::SectionRef Each : File.sections())
      if (File.getWasmSection(Each).Type != wasm::WASM_SEC_CUSTOM)
        Unclaimed[cantFail(Each.getName())] = Each.getSize();
    readMap(Unclaimed);
    for (object::SectionRef Each : File.sections()) {
      StringRef Name = cantFail(Each.getName());
      bool IsLoaded = File.getWasmSection(Each).Type != wasm::WASM_SEC_CUSTOM;
      add({.Name = Name.str(), .IsCode = Each.isText(), .IsLoaded = IsLoaded},
          IsLoaded ? Unclaimed[Name] : Each.getSize());
      Out.LoadedSize += IsLoaded ? Each.getSize() : 0;
    }
    add({.Name = "headers", .IsLoaded = false}, Out.FileSize - Total);
    return std::move(Out);
  }

private:
  void add(OutputPiece Piece, uint64_t Size) {
    auto [Entry, IsNew] = Known.try_emplace(
        {Piece.Name, Piece.Origin, Piece.IsSymbol}, Out.Pieces.size());
    if (IsNew)
      Out.Pieces.push_back(std::move(Piece));
    Out.Pieces[Entry->second].Size += Size;
    Total += Size;
  }

  /// A segment of data is named for its kind, and most often its symbol too.
  OutputPiece pieceFor(StringRef Chunk, StringRef Segment,
                       StringRef Origin) const {
    bool IsCode = Segment.empty();
    StringRef Name = Chunk;
    bool IsNamed = IsCode || Name.consume_front((Segment + ".").str());
    Name.consume_front(".L");
    if (Hints.Former && Hints.Former->contains(Name))
      Name = Hints.Former->at(Name);
    bool IsSymbol = IsCode || (IsNamed && Hints.IsKnownSymbol(Name));
    return {(IsSymbol ? Name : Segment).str(), Origin.str(), IsSymbol, IsCode};
  }

  /// After three numbers, a section or a segment follows at once, an input's
  /// chunk after one indent, and a symbol after two. A section has no address.
  void readMap(StringMap<uint64_t> &Unclaimed) {
    constexpr StringLiteral Indent = "        ";
    StringRef Section, Segment;
    for (StringRef Line : split(Hints.Map, '\n')) {
      Line = Line.ltrim(' ');
      bool HasAddress = !Line.consume_front("-");
      uint64_t Last = 0;
      if (!all_of(seq(2 + HasAddress),
                  [&](int) {
                    Line = Line.ltrim(' ');
                    return !Line.consumeInteger(16, Last);
                  }) ||
          !Line.consume_front(" "))
        continue;
      if (!Line.consume_front(Indent)) {
        Segment = HasAddress ? Line : "";
        Section = HasAddress ? Section : Line;
      } else if (auto [Path, Chunk] = Line.split(":(");
                 !Line.starts_with(Indent) && !Chunk.empty()) {
        // Swift names a string for its text, which may go on in the next line.
        Chunk.consume_back(")");
        uint64_t Size =
            Segment == ".bss" ? 0 : std::min(Last, Unclaimed[Section]);
        Unclaimed[Section] -= Size;
        add(pieceFor(Chunk, Segment, originOfMapped(Path)), Size);
        Out.HasSymbolTable = true;
      }
    }
  }

  const OutputHints &Hints;
  std::map<std::tuple<std::string, std::string, bool>, size_t> Known;
  uint64_t Total = 0;
  OutputLayout Out;
};

} // namespace

Expected<OutputLayout> xlto::measureWasm(StringRef Path,
                                         const OutputHints &Hints) {
  auto Bytes = MemoryBuffer::getFile(Path);
  if (!Bytes)
    return createFileError(Path, Bytes.getError());
  auto File = object::ObjectFile::createWasmObjectFile(**Bytes);
  if (!File)
    return createFileError(Path, File.takeError());
  OutputLayout Out = Measurer(Hints).run(**File);
  // The same stream has 18 bytes around it in gzip's format, and 6 in zlib's.
  constexpr uint64_t LongerFrame = 18 - 6;
  SmallVector<uint8_t, 0> Compressed;
  compression::zlib::compress(arrayRefFromStringRef((*Bytes)->getBuffer()),
                              Compressed);
  Out.CompressedSize = Compressed.size() + LongerFrame;
  return Out;
}
