// Owners claim ranges of the file, the most specific first, and a byte goes to
// the first that claims it:
//
//  1. symbols;
//  2. input sections that are named for a symbol, as each of LTO's is, and the
//     strings that lld has merged;
//  3. unwind entries and dynamic relocations, for the owner of what they
//     describe;
//  4. other input sections, output sections, and at last the file itself.
//
// So the sizes add up to the file whatever it holds, and a stripped program
// loses little.

#include "object/Output.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;
using namespace llvm::object;
using namespace xlto;

namespace {

struct Section {
  ELFSectionRef Ref;
  StringRef Name;

  bool isLoaded() const { return Ref.getFlags() & ELF::SHF_ALLOC; }
  bool isCode() const { return Ref.getFlags() & ELF::SHF_EXECINSTR; }
  uint64_t fileSize() const {
    return Ref.getType() == ELF::SHT_NOBITS ? 0 : Ref.getSize();
  }
  uint64_t offsetOf(uint64_t Address) const {
    return Ref.getOffset() + (Address - Ref.getAddress());
  }
};

/// A line of lld's map.
struct InputSection {
  const Section *In;
  uint64_t Address;
  uint64_t Size;
  StringRef Origin;
  StringRef Name;
};

class Measurer {
public:
  Measurer(const ELFObjectFileBase &File, const OutputHints &Hints)
      : File(File), Bytes(File.getData()), Hints(Hints) {}

  OutputLayout run() {
    Out.FileSize = Bytes.size();
    for (ELFSectionRef Ref : File.sections())
      Sections.push_back({Ref, expectedToOptional(Ref.getName()).value_or("")});
    readMap();
    claimSymbols();
    for (const InputSection &Input : Inputs)
      claimNamed(Input);
    for (const Section &S : Sections) {
      if (S.Name == ".eh_frame_hdr")
        claimUnwindEntries(S);
      else if (S.isLoaded() && S.Ref.getType() == ELF::SHT_RELA)
        claimRelocations(S);
    }
    for (const InputSection &Input : Inputs)
      if (!Input.Origin.empty())
        claimIn(*Input.In, Input.Address, Input.Size,
                pieceFor(*Input.In, Input.Origin));
    for (const Section &S : Sections) {
      claim(S.Ref.getOffset(), S.fileSize(), pieceFor(S, ""));
      Out.LoadedSize += S.isLoaded() ? S.fileSize() : 0;
    }
    claim(0, Bytes.size(),
          pieceFor({.Name = "ELF headers and padding", .IsLoaded = false}));
    return std::move(Out);
  }

private:
  size_t pieceFor(OutputPiece Piece) {
    auto [Entry, IsNew] = Known.try_emplace(
        {Piece.Name, Piece.Origin, Piece.IsSymbol}, Out.Pieces.size());
    if (IsNew)
      Out.Pieces.push_back(std::move(Piece));
    return Entry->second;
  }
  size_t pieceFor(const Section &S, StringRef Origin) {
    return pieceFor(
        {S.Name.str(), Origin.str(), false, S.isCode(), S.isLoaded()});
  }
  size_t pieceFor(StringRef Symbol, const Section &S, StringRef Origin) {
    return pieceFor({Symbol.str(), Origin.str(), true, S.isCode()});
  }

  StringRef formerNameOf(StringRef Symbol) const {
    return Hints.Former && Hints.Former->contains(Symbol)
               ? StringRef(Hints.Former->at(Symbol))
               : Symbol;
  }

  /// Gives the piece each byte of the range that has no owner yet.
  void claim(uint64_t Start, uint64_t Size, size_t Piece) {
    uint64_t End = std::min<uint64_t>(Start + Size, Bytes.size());
    for (auto Next = Claims.upper_bound(Start); Start < End; ++Next) {
      bool IsLast = Next == Claims.end();
      if (uint64_t Stop = IsLast ? End : std::min(End, Next->second.Start);
          Start < Stop) {
        Claims.emplace_hint(Next, Stop, Claim{Start, Piece});
        Out.Pieces[Piece].Size += Stop - Start;
      }
      if (IsLast)
        break;
      Start = Next->first;
    }
  }
  void claimIn(const Section &S, uint64_t Address, uint64_t Size,
               size_t Piece) {
    if (S.fileSize())
      claim(S.offsetOf(Address), Size, Piece);
  }

  const Section *sectionAt(uint64_t Address) const {
    auto Found = find_if(Sections, [&](const Section &S) {
      return S.isLoaded() && Address - S.Ref.getAddress() < S.fileSize();
    });
    return Found == Sections.end() ? nullptr : &*Found;
  }

  std::optional<size_t> ownerAt(uint64_t Address) const {
    const Section *S = sectionAt(Address);
    auto Found = S ? Claims.upper_bound(S->offsetOf(Address)) : Claims.end();
    if (Found == Claims.end() || Found->second.Start > S->offsetOf(Address))
      return std::nullopt;
    return Found->second.Piece;
  }

  /// After four numbers, an output section follows at once, an input section
  /// after one indent, and a symbol after two.
  void readMap() {
    constexpr StringLiteral Indent = "        ";
    const Section *Current = nullptr;
    for (StringRef Line : split(Hints.Map, '\n')) {
      uint64_t Numbers[4];
      if (!all_of(Numbers,
                  [&](uint64_t &Number) {
                    Line = Line.ltrim(' ');
                    return !Line.consumeInteger(16, Number);
                  }) ||
          !Line.consume_front(" "))
        continue;
      auto [Address, LoadAddress, Size, Alignment] = Numbers;
      if (!Line.consume_front(Indent)) {
        auto Found = find_if(Sections, [&](const Section &S) {
          return S.isLoaded() && S.Name == Line &&
                 S.Ref.getAddress() == Address;
        });
        Current = Found == Sections.end() ? nullptr : &*Found;
      } else if (auto [Path, Name] = Line.rsplit(":(");
                 Current && Size && !Line.starts_with(Indent) &&
                 Name.consume_back(")")) {
        Inputs.push_back({Current, Address, Size, originOfMapped(Path), Name});
      }
    }
    sort(Inputs, [](const InputSection &A, const InputSection &B) {
      return std::tie(A.In, A.Address) < std::tie(B.In, B.Address);
    });
  }

  StringRef originAt(const Section *S, uint64_t Address) const {
    auto After = partition_point(Inputs, [&](const InputSection &Input) {
      return std::tie(Input.In, Input.Address) <= std::tie(S, Address);
    });
    return After == Inputs.begin() || After[-1].In != S ? "" : After[-1].Origin;
  }

  void claimSymbols() {
    struct Placed {
      const Section *In;
      uint64_t Address;
      uint64_t Size;
      StringRef Name;
    };
    auto ThreadLocal = find_if(Sections, [](const Section &S) {
      return S.Ref.getFlags() & ELF::SHF_TLS;
    });
    Out.HasSymbolTable = !File.symbols().empty();
    std::vector<Placed> All;
    for (ELFSymbolRef Symbol : Out.HasSymbolTable
                                   ? File.symbols()
                                   : File.getDynamicSymbolIterators()) {
      auto In = expectedToOptional(Symbol.getSection());
      auto Address = expectedToOptional(Symbol.getAddress());
      auto Name = expectedToOptional(Symbol.getName());
      if (!In || *In == File.section_end() || !Address || !Name ||
          !Symbol.getSize())
        continue;
      if (Symbol.getELFType() == ELF::STT_TLS && ThreadLocal != Sections.end())
        *Address += ThreadLocal->Ref.getAddress();
      if (const Section &S = Sections[(*In)->getIndex()]; S.isLoaded())
        All.push_back({&S, *Address, Symbol.getSize(), formerNameOf(*Name)});
    }
    sort(All, [](const Placed &A, const Placed &B) {
      return std::tie(A.Address, B.Size, A.Name) <
             std::tie(B.Address, A.Size, B.Name);
    });
    for (auto [In, Address, Size, Name] : All) {
      size_t Piece = pieceFor(Name, *In, originAt(In, Address));
      if (auto Owner = ownerAt(Address); In->fileSize() && Owner != Piece)
        Out.Pieces[Piece].SameAs = Owner;
      if (!Out.Pieces[Piece].SameAs)
        claimIn(*In, Address, Size, Piece);
    }
  }

  void claimNamed(const InputSection &Input) {
    if (Input.Name.starts_with(".rodata.str") ||
        Input.Name == Hints.StringSection)
      return claimStrings(Input);
    for (StringRef Prefix :
         {".text.", ".text.startup.", ".text.unlikely.", ".text.hot.",
          ".text.exit.", ".rodata.", ".rodata.unlikely.", ".data.",
          ".data.rel.ro.", ".bss.", ".tdata.", ".tbss.", ".gcc_except_table."})
      if (StringRef Name = Input.Name; Name.consume_front(Prefix)) {
        // This is how a private name is spelled in an object.
        Name.consume_front(".L");
        Name = formerNameOf(Name);
        if (Hints.IsKnownSymbol(Name))
          return claimIn(*Input.In, Input.Address, Input.Size,
                         pieceFor(Name, *Input.In, Input.Origin));
      }
  }

  void claimStrings(const InputSection &Input) {
    uint64_t Address = Input.Address;
    for (StringRef Text :
         split(Bytes.substr(Input.In->offsetOf(Address), Input.Size), '\0')) {
      if (auto Symbol = Hints.Strings->find(Text);
          !Text.empty() && Symbol != Hints.Strings->end())
        claimIn(*Input.In, Address, Text.size() + 1,
                pieceFor(Symbol->second, *Input.In, ""));
      Address += Text.size() + 1;
    }
  }

  /// The index pairs each function with its entry. lld always writes both as 32
  /// bits, counted from the start of the index.
  void claimUnwindEntries(const Section &Index) {
    constexpr uint64_t HeaderSize = 12;
    constexpr uint64_t FieldSize = 4;
    auto Read = [&](uint64_t Offset) -> int64_t {
      return support::endian::read<int32_t>(
          Bytes.data() + Offset,
          File.isLittleEndian() ? endianness::little : endianness::big);
    };
    for (uint64_t At = HeaderSize; At + 2 * FieldSize <= Index.fileSize();
         At += 2 * FieldSize) {
      uint64_t Pair = Index.Ref.getOffset() + At;
      uint64_t Entry = Index.Ref.getAddress() + Read(Pair + FieldSize);
      const Section *Frames = sectionAt(Entry);
      auto Owner = ownerAt(Index.Ref.getAddress() + Read(Pair));
      if (!Owner || !Frames)
        continue;
      claim(Pair, 2 * FieldSize, *Owner);
      claimIn(*Frames, Entry, FieldSize + Read(Frames->offsetOf(Entry)),
              *Owner);
    }
  }

  void claimRelocations(const Section &S) {
    // An offset, a kind and an addend.
    uint64_t Size = uint64_t{3} * File.getBytesInAddress();
    uint64_t At = S.Ref.getOffset();
    for (RelocationRef Relocation : S.Ref.relocations()) {
      if (auto Owner = ownerAt(Relocation.getOffset()))
        claim(At, Size, *Owner);
      At += Size;
    }
  }

  struct Claim {
    uint64_t Start;
    size_t Piece;
  };

  const ELFObjectFileBase &File;
  StringRef Bytes;
  const OutputHints &Hints;
  std::vector<Section> Sections;
  std::vector<InputSection> Inputs;
  /// By the offset at which each ends.
  std::map<uint64_t, Claim> Claims;
  std::map<std::tuple<std::string, std::string, bool>, size_t> Known;
  OutputLayout Out;
};

} // namespace

StringRef xlto::originOfMapped(StringRef Path) {
  if (Path.ends_with(")"))
    Path = Path.rsplit('(').first;
  StringRef Name = sys::path::filename(Path);
  return Name == "<internal>" || Name.contains(".lto.") ? "" : Name;
}

Expected<OutputLayout> xlto::measureOutput(StringRef Path,
                                           const OutputHints &Hints) {
  auto Bytes = MemoryBuffer::getFile(Path);
  if (!Bytes)
    return createFileError(Path, Bytes.getError());
  if (uint64_t Size = (*Bytes)->getBufferSize();
      !(*Bytes)->getBuffer().starts_with(ELF::ElfMagic))
    return OutputLayout{{{.Name = "the raw image", .Size = Size}}, Size, Size};
  auto File = ObjectFile::createELFObjectFile(**Bytes);
  if (!File)
    return createFileError(Path, File.takeError());
  return Measurer(cast<ELFObjectFileBase>(**File), Hints).run();
}
