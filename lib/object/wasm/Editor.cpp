// The format is that of Linking.md, in WebAssembly's tool conventions.

#include "object/wasm/Editor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/LEB128.h"
#include <map>

using namespace llvm;
using namespace llvm::object;
using namespace llvm::wasm;
using namespace xlto::native;

namespace {

struct Writer {
  Writer &number(uint64_t Value) {
    encodeULEB128(Value, OS);
    return *this;
  }
  Writer &signedNumber(int64_t Value) {
    encodeSLEB128(Value, OS);
    return *this;
  }
  Writer &bytes(StringRef Text) {
    OS << Text;
    return *this;
  }
  Writer &counted(StringRef Text) { return number(Text.size()).bytes(Text); }

  std::string Out;
  raw_string_ostream OS{Out};
};

} // namespace

static bool isInSegment(const WasmSymbolInfo &S) {
  return S.Kind == WASM_SYMBOL_TYPE_DATA &&
         !(S.Flags & (WASM_SYMBOL_UNDEFINED | WASM_SYMBOL_ABSOLUTE));
}

WasmEditor::WasmEditor(const WasmObjectFile &File) : File(File) {
  for (SymbolRef Each : File.symbols())
    Symbols.push_back(File.getWasmSymbol(Each).Info);
  if (none_of(Symbols,
              [](const WasmSymbolInfo &S) { return S.Name == NullSymbol; }))
    Symbols.push_back({NullSymbol, WASM_SYMBOL_TYPE_DATA,
                       WASM_SYMBOL_UNDEFINED | WASM_SYMBOL_BINDING_WEAK |
                           WASM_SYMBOL_VISIBILITY_HIDDEN});

  const WasmSection *Data = findSection(File, WASM_SEC_DATA);
  ArrayRef<WasmRelocation> Rest;
  if (Data)
    Rest = Data->Relocations;
  for (const WasmSegment &Each : File.dataSegments()) {
    Segment &New = Segments.emplace_back(Segment{Each.Data});
    for (; !Rest.empty() &&
           Rest.front().Offset < Each.SectionOffset + Each.Data.Content.size();
         Rest = Rest.drop_front())
      New.Relocations.emplace_back(Rest.front()).Offset -= Each.SectionOffset;
  }
}

void WasmEditor::split(function_ref<uint64_t(const Segment &)> StepIn) {
  std::vector<std::multimap<uint64_t, WasmDataReference *>> Named(
      Segments.size());
  for (WasmSymbolInfo &S : Symbols)
    if (isInSegment(S))
      Named[S.DataRef.Segment].emplace(S.DataRef.Offset, &S.DataRef);

  std::vector<Segment> Old = std::exchange(Segments, {});
  for (auto [Whole, Inside] : zip(Old, Named)) {
    uint64_t Step = Whole.Data.Comdat == UINT32_MAX ? StepIn(Whole) : 0;
    uint64_t Size = Whole.Data.Content.size();
    ArrayRef<WasmRelocation> Rest = Whole.Relocations;
    uint64_t Start = 0, Covered = 0;
    auto AddPiece = [&](uint64_t End) {
      Segment &Piece = Segments.emplace_back(Segment{Whole.Data});
      Piece.Data.Content = Whole.Data.Content.slice(Start, End - Start);
      if (Start)
        Piece.Data.Alignment =
            std::min<uint32_t>(Piece.Data.Alignment, countr_zero(Start));
      for (; !Rest.empty() && Rest.front().Offset < End;
           Rest = Rest.drop_front())
        Piece.Relocations.emplace_back(Rest.front()).Offset -= Start;
      Start = End;
    };
    auto CutUpTo = [&](uint64_t End) {
      if (Covered > Start)
        AddPiece(Covered);
      while (Start < End)
        AddPiece(Start + std::min(Step, End - Start));
    };
    for (auto [Offset, Reference] : Inside) {
      if (Step && Offset >= Covered && Offset < Size)
        CutUpTo(Offset);
      // One with no size may mean any byte after it.
      Covered = Reference->Size
                    ? std::clamp(Offset + Reference->Size, Covered, Size)
                    : Size;
      Reference->Segment = Segments.size();
      Reference->Offset -= Start;
    }
    if (Step && Size)
      CutUpTo(Size);
    else
      AddPiece(Size);
  }
}

uint32_t WasmEditor::addSymbolFor(unsigned Index, StringRef Name,
                                  uint32_t Flags) {
  WasmSymbolInfo &S =
      Symbols.emplace_back(WasmSymbolInfo{Name, WASM_SYMBOL_TYPE_DATA, Flags});
  S.DataRef = {Index, 0, Segments[Index].Data.Content.size()};
  return Symbols.size() - 1;
}

std::string WasmEditor::data(std::vector<WasmRelocation> &Relocations) const {
  Writer W;
  W.number(Segments.size());
  for (const Segment &Each : Segments) {
    // lld gives each its address.
    W.number(0)
        .number(WASM_OPCODE_I32_CONST)
        .signedNumber(0)
        .number(WASM_OPCODE_END);
    W.number(Each.Data.Content.size());
    for (const WasmRelocation &R : Each.Relocations)
      Relocations.emplace_back(R).Offset += W.Out.size();
    W.bytes(toStringRef(Each.Data.Content));
  }
  return W.Out;
}

std::string WasmEditor::symbolTable() const {
  Writer W;
  W.number(Symbols.size());
  for (const WasmSymbolInfo &S : Symbols) {
    W.number(S.Kind).number(S.Flags);
    bool IsDefined = !(S.Flags & WASM_SYMBOL_UNDEFINED);
    if (S.Kind != WASM_SYMBOL_TYPE_DATA)
      W.number(S.ElementIndex);
    if (S.Kind == WASM_SYMBOL_TYPE_DATA ||
        (S.Kind != WASM_SYMBOL_TYPE_SECTION &&
         (IsDefined || S.Flags & WASM_SYMBOL_EXPLICIT_NAME)))
      W.counted(S.Name);
    if (S.Kind == WASM_SYMBOL_TYPE_DATA && IsDefined)
      W.number(S.DataRef.Segment)
          .number(S.DataRef.Offset)
          .number(S.DataRef.Size);
  }
  return W.Out;
}

std::string WasmEditor::comdats() const {
  ArrayRef<StringRef> Names = File.linkingData().Comdats;
  std::vector<SmallVector<std::pair<unsigned, uint32_t>, 1>> Members(
      Names.size());
  auto Add = [&](uint32_t Comdat, unsigned Kind, size_t Index) {
    if (Comdat < Members.size())
      Members[Comdat].push_back({Kind, static_cast<uint32_t>(Index)});
  };
  for (auto [Index, Each] : enumerate(Segments))
    Add(Each.Data.Comdat, WASM_COMDAT_DATA, Index);
  for (const WasmFunction &F : File.functions())
    Add(F.Comdat, WASM_COMDAT_FUNCTION, F.Index);
  for (SectionRef Each : File.sections())
    Add(File.getWasmSection(Each).Comdat, WASM_COMDAT_SECTION, Each.getIndex());
  Writer W;
  W.number(Names.size());
  for (auto [Name, Entries] : zip(Names, Members)) {
    W.counted(Name).number(0).number(Entries.size());
    for (auto [Kind, Index] : Entries)
      W.number(Kind).number(Index);
  }
  return W.Out;
}

std::string WasmEditor::linking() const {
  Writer Info, Constructors, W;
  Info.number(Segments.size());
  for (const Segment &Each : Segments)
    Info.counted(Each.Data.Name)
        .number(Each.Data.Alignment)
        .number(Each.Data.LinkingFlags);
  Constructors.number(File.linkingData().InitFunctions.size());
  for (auto [Priority, Symbol] : File.linkingData().InitFunctions)
    Constructors.number(Priority).number(Symbol);
  W.number(File.linkingData().Version);
  W.number(WASM_SYMBOL_TABLE).counted(symbolTable());
  W.number(WASM_SEGMENT_INFO).counted(Info.Out);
  W.number(WASM_INIT_FUNCS).counted(Constructors.Out);
  return W.number(WASM_COMDAT_INFO).counted(comdats()).Out;
}

static std::string listOf(ArrayRef<WasmRelocation> Relocations,
                          unsigned Section) {
  Writer W;
  W.number(Section).number(Relocations.size());
  for (const WasmRelocation &R : Relocations) {
    W.number(R.Type).number(R.Offset).number(R.Index);
    if (relocTypeHasAddend(R.Type))
      W.signedNumber(R.Addend);
  }
  return W.Out;
}

/// Relocations name sections by number, and their lists come after all others
/// that have any. So only the lists move.
std::string WasmEditor::write() const {
  Writer W;
  W.bytes(File.getData().take_front(sizeof(WasmMagic) + sizeof(WasmVersion)));
  auto AddCustom = [&](StringRef Name, StringRef Content) {
    W.number(WASM_SEC_CUSTOM)
        .counted(Writer().counted(Name).bytes(Content).Out);
  };
  std::vector<WasmRelocation> InData;
  for (SectionRef Each : File.sections()) {
    const WasmSection &S = File.getWasmSection(Each);
    if (S.Type == WASM_SEC_DATA) {
      W.number(S.Type).counted(data(InData));
    } else if (S.Type == WASM_SEC_DATACOUNT) {
      W.number(S.Type).counted(Writer().number(Segments.size()).Out);
    } else if (S.Type != WASM_SEC_CUSTOM) {
      W.number(S.Type).counted(toStringRef(S.Content));
    } else if (S.Name == "linking") {
      AddCustom(S.Name, linking());
      for (SectionRef Other : File.sections()) {
        const WasmSection &Target = File.getWasmSection(Other);
        ArrayRef<WasmRelocation> List =
            Target.Type == WASM_SEC_DATA ? InData : Target.Relocations;
        if (!List.empty())
          AddCustom(
              ("reloc." + expectedToOptional(Other.getName()).value_or(""))
                  .str(),
              listOf(List, Other.getIndex()));
      }
    } else if (!S.Name.starts_with("reloc.")) {
      AddCustom(S.Name, toStringRef(S.Content));
    }
  }
  return W.Out;
}
