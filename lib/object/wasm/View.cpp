#include "object/wasm/View.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace llvm::object;
using namespace xlto;
using namespace xlto::native;

std::unique_ptr<WasmObjectFile> native::openWasm(StringRef Bytes) {
  return expectedToOptional(ObjectFile::createWasmObjectFile({Bytes, ""}))
      .value_or(nullptr);
}

const WasmSection *native::findSection(const WasmObjectFile &File,
                                       uint32_t Type) {
  for (SectionRef Each : File.sections())
    if (File.getWasmSection(Each).Type == Type)
      return &File.getWasmSection(Each);
  return nullptr;
}

const wasm::WasmSignature *WasmView::signatureOf(uint64_t Function) const {
  return Function < FunctionTypes.size() &&
                 FunctionTypes[Function] < File->types().size()
             ? &File->types()[FunctionTypes[Function]]
             : nullptr;
}

unsigned WasmView::addSection(const Twine &Name, uint64_t Flags,
                              ArrayRef<uint8_t> Contents) {
  Section S{};
  S.sh_name = SectionNames.size();
  SectionNames += Name.str() + '\0';
  S.sh_type = ELF::SHT_PROGBITS;
  S.sh_flags = Flags;
  S.sh_offset =
      Contents.data() ? Contents.data() - File->getData().bytes_begin() : 0;
  S.sh_size = Contents.size();
  Sections.push_back(S);
  Ranges.emplace_back();
  return Sections.size() - 1;
}

void WasmView::addSections() {
  addSection("", 0, {});
  Sections.front().sh_type = ELF::SHT_NULL;
  for (const wasm::WasmImport &Each : File->imports())
    if (Each.Kind == wasm::WASM_EXTERNAL_FUNCTION)
      FunctionTypes.push_back(Each.SigIndex);
  auto InGroup = [](uint32_t Comdat) {
    return Comdat == UINT32_MAX ? 0 : unsigned{ELF::SHF_GROUP};
  };
  for (const wasm::WasmFunction &F : File->functions()) {
    FunctionTypes.push_back(F.SigIndex);
    addSection(".text.",
               ELF::SHF_ALLOC | ELF::SHF_EXECINSTR | InGroup(F.Comdat), F.Body);
  }
  FirstSegment = Sections.size();
  for (const WasmSegment &Each : File->dataSegments()) {
    uint64_t Flags = ELF::SHF_ALLOC | InGroup(Each.Data.Comdat);
    if (Each.Data.LinkingFlags & wasm::WASM_SEG_FLAG_STRINGS)
      Flags |= ELF::SHF_STRINGS;
    if (Each.Data.LinkingFlags & wasm::WASM_SEG_FLAG_RETAIN)
      Flags |= ELF::SHF_GNU_RETAIN;
    addSection(Each.Data.Name, Flags, Each.Data.Content);
  }
}

bool WasmView::addSymbols() {
  Symbols.emplace_back();
  LargeIndices.emplace_back();
  SymbolNames += '\0';
  for (SymbolRef Each : File->symbols()) {
    const WasmSymbol &Own = File->getWasmSymbol(Each);
    Symbol &S = Symbols.emplace_back();
    Elf::Word &Home = LargeIndices.emplace_back(0);
    if (!Own.isTypeFunction() && !Own.isTypeData())
      continue;
    StringRef Name = Own.Info.Name;
    if (Own.isBindingLocal())
      Name.consume_front(".L");
    S.st_name = SymbolNames.size();
    SymbolNames += Name.str() + '\0';
    S.setBindingAndType(Own.isBindingLocal()  ? ELF::STB_LOCAL
                        : Own.isBindingWeak() ? ELF::STB_WEAK
                                              : ELF::STB_GLOBAL,
                        Own.isTypeData() ? ELF::STT_OBJECT : ELF::STT_FUNC);
    S.setVisibility(Own.isHidden() ? ELF::STV_HIDDEN : ELF::STV_DEFAULT);
    if (Own.isUndefined())
      continue;
    if (Own.Info.Flags & wasm::WASM_SYMBOL_ABSOLUTE) {
      S.st_shndx = ELF::SHN_ABS;
      continue;
    }
    Home = Own.isTypeData()
               ? FirstSegment + Own.Info.DataRef.Segment
               : 1 + Own.Info.ElementIndex - File->getNumImportedFunctions();
    if (Home >= Sections.size())
      return false;
    Section &In = Sections[Home];
    S.st_shndx = ELF::SHN_XINDEX;
    S.st_value = Own.isTypeData() ? Own.Info.DataRef.Offset : 0;
    S.st_size = Own.isTypeData() ? Own.Info.DataRef.Size : uint64_t{In.sh_size};
    if (S.st_value > In.sh_size || S.st_size >= MaxObjectSize)
      return false;
    // lld looks for the mark only among the symbols that others can see.
    if (!Own.isBindingLocal() && Own.Info.Flags & (wasm::WASM_SYMBOL_NO_STRIP |
                                                   wasm::WASM_SYMBOL_EXPORTED))
      In.sh_flags |= ELF::SHF_GNU_RETAIN;
  }
  Null = find_if(Symbols,
                 [&](const Symbol &S) {
                   return &SymbolNames[S.st_name] == NullSymbol;
                 }) -
         Symbols.begin() - 1;
  return true;
}

static Relocation makeRelocation(uint64_t At, uint32_t Type, uint32_t Symbol,
                                 int64_t Addend) {
  Relocation R{};
  R.r_offset = At;
  R.r_addend = Addend;
  R.setSymbolAndType(Symbol + 1, Type + 1, /*IsMips64EL=*/false);
  return R;
}

/// Both the sections and the relocations are in the order of the file.
bool WasmView::addRelocations(uint32_t Type, unsigned First, unsigned End) {
  const WasmSection *Whole = findSection(*File, Type);
  if (!Whole)
    return true;
  uint64_t Start = Whole->Content.data() - File->getData().bytes_begin();
  unsigned In = First;
  for (auto [Index, R] : enumerate(Whole->Relocations)) {
    uint64_t At = Start + R.Offset;
    while (In < End && At >= Sections[In].sh_offset + Sections[In].sh_size)
      ++In;
    if (In == End || At < Sections[In].sh_offset)
      return false;
    if (R.Type == wasm::R_WASM_TYPE_INDEX_LEB)
      continue;
    if (Type == wasm::WASM_SEC_DATA)
      std::fill_n(&Contents[At],
                  std::min<size_t>(FieldSize, Contents.size() - At), 0);
    if (R.Index + size_t{1} >= Symbols.size())
      return false;
    if (!Ranges[In].second++)
      Ranges[In].first = Relocations.size();
    Relocations.push_back(
        makeRelocation(At - Sections[In].sh_offset, R.Type, R.Index, R.Addend));
    Sources.push_back(
        {Type == wasm::WASM_SEC_CODE, static_cast<unsigned>(Index)});
  }
  return true;
}

void WasmView::addConstructors() {
  ArrayRef<wasm::WasmInitFunc> All = File->linkingData().InitFunctions;
  if (All.empty())
    return;
  unsigned Index = addSection(".init_array", ELF::SHF_ALLOC, {});
  Sections[Index].sh_type = ELF::SHT_NOBITS;
  Sections[Index].sh_size = All.size();
  Ranges[Index] = {Relocations.size(), All.size()};
  for (auto [Number, Each] : enumerate(All))
    Relocations.push_back(
        makeRelocation(Number, wasm::R_WASM_TABLE_INDEX_I32, Each.Symbol, 0));
}

std::optional<Object> WasmView::read(StringRef Bytes) {
  auto View = std::make_shared<WasmView>();
  View->File = openWasm(Bytes);
  if (!View->File || !View->File->isRelocatableObject() ||
      View->File->getBytesInAddress() !=
          Machine::webAssembly().habits().WordSize)
    return std::nullopt;
  View->Contents = Bytes;
  View->addSections();
  if (!View->addSymbols() ||
      !View->addRelocations(wasm::WASM_SEC_CODE, 1, View->FirstSegment) ||
      !View->addRelocations(wasm::WASM_SEC_DATA, View->FirstSegment,
                            View->Sections.size()))
    return std::nullopt;
  View->addConstructors();

  Object O;
  O.Code = &Machine::webAssembly();
  O.Bytes = View->Contents;
  O.Sections = View->Sections;
  O.Symbols = View->Symbols;
  O.LargeIndices = View->LargeIndices;
  O.SectionNames = View->SectionNames;
  O.SymbolNames = View->SymbolNames;
  for (auto [First, Count] : View->Ranges)
    O.Relocations.push_back(ArrayRef(View->Relocations).slice(First, Count));
  O.Wasm = std::move(View);
  return O;
}

/// The one of the same form that takes the address of data.
static std::optional<uint8_t> typeForNull(uint8_t Type) {
  switch (Type) {
  case wasm::R_WASM_MEMORY_ADDR_I32:
  case wasm::R_WASM_MEMORY_ADDR_LOCREL_I32:
  case wasm::R_WASM_TABLE_INDEX_I32:
    return wasm::R_WASM_MEMORY_ADDR_I32;
  case wasm::R_WASM_MEMORY_ADDR_SLEB:
  case wasm::R_WASM_TABLE_INDEX_SLEB:
    return wasm::R_WASM_MEMORY_ADDR_SLEB;
  default:
    return std::nullopt;
  }
}

void WasmView::commit(WasmObjectFile &Other) const {
  const WasmSection *Code = findSection(Other, wasm::WASM_SEC_CODE);
  const WasmSection *Data = findSection(Other, wasm::WASM_SEC_DATA);
  for (auto [From, R] : zip(Sources, Relocations)) {
    auto &Real = const_cast<wasm::WasmRelocation &>(
        (From.IsInCode ? Code : Data)->Relocations[From.Index]);
    if (R.getType(false) != NoRelocation) {
      Real.Index = symbolOf(R) - 1;
      Real.Addend = R.r_addend;
    } else if (std::optional<uint8_t> Type = typeForNull(Real.Type)) {
      Real = {*Type, Null, Real.Offset, 0};
    }
  }
}
