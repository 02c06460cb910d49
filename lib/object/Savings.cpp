// Each estimate does in small what lld would do. Collecting marks the sections
// that relocations reach from the roots. Folding gives each function a hash of
// its bytes, mixes in the hashes of what it refers to until the number of
// distinct ones stops growing, and counts the repeats.

#include "object/Savings.h"
#include "object/Object.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/Path.h"
#include <deque>

using namespace llvm;
using namespace llvm::object;
using namespace xlto;
using namespace xlto::native;

static void withOutput(StringRef Path,
                       function_ref<void(const ELFObjectFileBase &)> Visit) {
  if (auto File = expectedToOptional(ObjectFile::createObjectFile(Path)))
    if (const auto *Linked = dyn_cast<ELFObjectFileBase>(File->getBinary()))
      Visit(*Linked);
}

static void forEachExport(const ELFObjectFileBase &File,
                          function_ref<void(StringRef)> Visit) {
  for (ELFSymbolRef Symbol : File.getDynamicSymbolIterators())
    if (!(expectedToOptional(Symbol.getFlags()).value_or(0) &
          SymbolRef::SF_Undefined))
      Visit(expectedToOptional(Symbol.getName()).value_or(""));
}

uint64_t native::savedByPacking(StringRef Output) {
  int64_t Saved = 0;
  withOutput(Output, [&](const ELFObjectFileBase &File) {
    uint64_t Word = File.getBytesInAddress();
    std::vector<uint64_t> Places;
    for (ELFSectionRef Table : File.sections())
      if (Table.getFlags() & ELF::SHF_ALLOC)
        for (RelocationRef R : Table.relocations())
          if (R.getType() == getELFRelativeRelocationType(File.getEMachine()) &&
              R.getOffset() % 2 == 0) {
            Places.push_back(R.getOffset());
            Saved += Word * (Table.getType() == ELF::SHT_RELA ? 3 : 2);
          }
    // A word has one address, or a bit for each of the next words.
    sort(Places);
    uint64_t Span = (CHAR_BIT * Word - 1) * Word;
    uint64_t End = 0;
    for (uint64_t Place : Places)
      if (Place >= End) {
        Saved -= Word;
        End = Place < End + Span ? End + Span : Place + Word;
      }
    // Three dynamic tags, and the version that glibc asks for.
    Saved -= 10 * Word;
  });
  return std::max<int64_t>(Saved, 0);
}

uint64_t native::savedByHiding(StringRef Output) {
  uint64_t Saved = 0;
  withOutput(Output, [&](const ELFObjectFileBase &File) {
    // The symbol, the end of its name, and its version.
    uint64_t Each = 8 + 2 * File.getBytesInAddress() + 1 + 2;
    for (ELFSectionRef Table : File.sections())
      if (is_contained({ELF::SHT_HASH, ELF::SHT_GNU_HASH}, Table.getType()))
        Each += 8;
    forEachExport(File, [&](StringRef Name) { Saved += Each + Name.size(); });
  });
  return Saved;
}

namespace {

/// The sections of several objects, numbered in one row.
class Sections {
public:
  struct Entry {
    const Object *In;
    unsigned Index;
    /// The number of its object's first section.
    size_t Base;
    /// Its bytes in the file, with its unwind entry and dynamic relocations.
    uint64_t Cost = 0;
    bool HasHandlers = false;

    const Section &header() const { return In->sections()[Index]; }
    StringRef name() const { return In->nameOf(header()); }
    ArrayRef<Relocation> relocations() const {
      return In->relocationsOf(Index);
    }
  };

  void add(StringRef Bytes, function_ref<bool(StringRef)> IsLinked) {
    size_t Base = All.size();
    std::optional<Object> Read = Object::read(Bytes);
    if (!Read)
      return;
    const Object &O = Objects.emplace_back(std::move(*Read));
    for (auto [Index, S] : enumerate(O.sections()))
      All.push_back({&O, static_cast<unsigned>(Index), Base});
    std::vector<bool> Linked;
    for (Entry &E : drop_begin(All, Base)) {
      Linked.push_back(isLoaded(E.header()) && IsLinked(E.name()));
      if (!Linked.back() || E.header().sh_type == ELF::SHT_NOBITS)
        continue;
      E.Cost = alignTo(E.header().sh_size,
                       std::max<uint64_t>(E.header().sh_addralign, 1));
      if (E.header().sh_flags & ELF::SHF_WRITE)
        E.Cost += E.relocations().size() * sizeof(Relocation);
    }
    for (const Entry &E : drop_begin(All, Base))
      if (E.name() == ".eh_frame")
        addUnwindEntries(E);
    for (auto [Index, S] : enumerate(O.symbols()))
      if (unsigned In = O.sectionOf(Index);
          S.getBinding() != ELF::STB_LOCAL && In && Linked[In])
        Defined.try_emplace(O.nameOf(S), Base + In);
  }

  std::optional<size_t> find(StringRef Name) const {
    auto Found = Defined.find(Name);
    return Found == Defined.end() ? std::nullopt : std::optional(Found->second);
  }
  std::optional<size_t> resolve(const Entry &From, uint64_t SymbolIndex) const {
    if (SymbolIndex >= From.In->symbols().size())
      return std::nullopt;
    const Symbol &S = From.In->symbols()[SymbolIndex];
    return S.getBinding() == ELF::STB_LOCAL
               ? From.Base + From.In->sectionOf(SymbolIndex)
               : find(From.In->nameOf(S));
  }

  std::vector<Entry> All;

private:
  /// An entry starts with its length, a link and its function. What follows can
  /// only point to the function's handlers.
  void addUnwindEntries(const Entry &Frames) {
    StringRef Bytes = Frames.In->contentsOf(Frames.header());
    Entry *Last = nullptr;
    for (const Relocation &R : Frames.relocations()) {
      Entry &Target = All[Frames.Base + Frames.In->sectionOf(symbolOf(R))];
      if (isCode(Target.header())) {
        Last = &Target;
        // lld's index of the entries adds two more fields.
        if (Target.Cost)
          Target.Cost +=
              wordAt(Bytes, R.r_offset - 2 * FieldSize) + 3 * FieldSize;
      } else if (Last && Target.name().starts_with(".gcc_except_table")) {
        Last->HasHandlers = true;
      }
    }
  }

  std::deque<Object> Objects;
  DenseMap<StringRef, size_t> Defined;
};

} // namespace

/// The sections whose addresses the program may compare.
static DenseSet<size_t> findSignificant(const Sections &Link) {
  DenseSet<size_t> Found;
  for (const Sections::Entry &E : Link.All) {
    if (E.header().sh_type != ELF::SHT_LLVM_ADDRSIG)
      continue;
    StringRef List = E.In->contentsOf(E.header());
    for (const uint8_t *At = List.bytes_begin(); At < List.bytes_end();)
      if (auto Target =
              Link.resolve(E, decodeULEB128AndInc(At, List.bytes_end())))
        Found.insert(*Target);
  }
  return Found;
}

uint64_t native::savedByFolding(StringRef Output,
                                ArrayRef<StringRef> Generated) {
  Sections Link;
  for (StringRef Bytes : Generated)
    Link.add(Bytes, [](StringRef) { return true; });
  DenseSet<size_t> Significant = findSignificant(Link);
  withOutput(Output, [&](const ELFObjectFileBase &File) {
    forEachExport(File, [&](StringRef Name) {
      if (auto Number = Link.find(Name))
        Significant.insert(*Number);
    });
  });
  std::vector<size_t> Foldable;
  std::vector<hash_code> Hashes;
  for (auto [Number, E] : enumerate(Link.All)) {
    bool MayFold = E.Cost && E.name().starts_with(".") && !E.HasHandlers &&
                   !Significant.contains(Number) &&
                   E.header().sh_type == ELF::SHT_PROGBITS &&
                   (E.name().starts_with(".data.rel.ro") ||
                    !(E.header().sh_flags & (ELF::SHF_WRITE | ELF::SHF_MERGE)));
    Hashes.push_back(MayFold ? hash_value(E.In->contentsOf(E.header()))
                             : hash_value(Number));
    if (MayFold)
      Foldable.push_back(Number);
  }

  // Further rounds tell only a few more apart.
  constexpr unsigned MaxRounds = 6;
  uint64_t Saved = 0;
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    std::vector<hash_code> Before = Hashes;
    DenseSet<hash_code> Seen;
    uint64_t Repeated = 0;
    for (size_t Number : Foldable) {
      const Sections::Entry &E = Link.All[Number];
      for (const Relocation &R : E.relocations()) {
        const Symbol &S = E.In->symbols()[symbolOf(R)];
        std::optional<size_t> Target = Link.resolve(E, symbolOf(R));
        Hashes[Number] = hash_combine(Hashes[Number], addendOf(R) + S.st_value,
                                      Target ? Before[*Target]
                                             : hash_value(E.In->nameOf(S)));
      }
      Repeated += Seen.insert(Hashes[Number]).second ? 0 : E.Cost;
    }
    if (std::exchange(Saved, Repeated) == Repeated)
      break;
  }
  return Saved;
}

/// As `lib.a(member.o):(.text)`, which is how a line of the map ends.
static StringSet<> sectionsIn(StringRef Map) {
  StringSet<> Listed;
  for (StringRef Line : split(Map, '\n'))
    if (size_t Name = Line.rfind(":("); Name != StringRef::npos) {
      StringRef Path = Line.take_front(Name);
      Path = Path.substr(Path.rfind("  ") + 1).ltrim();
      Listed.insert(Line.substr(Name - sys::path::filename(Path).size()));
    }
  return Listed;
}

uint64_t native::savedByCollecting(StringRef Output, StringRef Map,
                                   ArrayRef<MemoryBufferRef> Files,
                                   ArrayRef<StringRef> Generated) {
  StringSet<> Listed = sectionsIn(Map);
  StringSet<> Members;
  for (StringRef Each : Listed.keys())
    Members.insert(Each.rsplit(":(").first);
  Sections Link;
  for (StringRef Bytes : Generated)
    Link.add(Bytes, [](StringRef) { return true; });
  // The members of a thin archive last only as long as their visit.
  std::deque<std::string> Copies;
  for (MemoryBufferRef File : Files)
    forEachMember(File, [&](MemoryBufferRef Member) {
      std::string Name = sys::path::filename(File.getBufferIdentifier()).str();
      if (Member.getBufferStart() != File.getBufferStart())
        Name += ("(" + Member.getBufferIdentifier() + ")").str();
      Name = sys::path::filename(Name).str();
      bool IsThin = File.getBuffer().starts_with(ThinArchiveMagic);
      if (Members.contains(Name))
        Link.add(IsThin ? Copies.emplace_back(Member.getBuffer())
                        : Member.getBuffer(),
                 [&](StringRef Section) {
                   return Listed.contains((Name + ":(" + Section + ")").str());
                 });
    });
  if (Listed.empty())
    return 0;

  std::vector<bool> Lives(Link.All.size());
  SmallVector<size_t> Pending;
  auto Mark = [&](std::optional<size_t> Number) {
    if (Number && !Lives[*Number]) {
      Lives[*Number] = true;
      Pending.push_back(*Number);
    }
  };
  Mark(Link.find("_start"));
  withOutput(Output, [&](const ELFObjectFileBase &File) {
    forEachExport(File, [&](StringRef Name) { Mark(Link.find(Name)); });
  });
  // The program starts in some other way.
  if (Pending.empty())
    return 0;
  for (auto [Number, E] : enumerate(Link.All))
    if (isLoaded(E.header()) &&
        (isAlwaysKept(E.header(), E.name()) || !E.name().starts_with(".") ||
         E.name() == ".eh_frame"))
      Mark(Number);
  while (!Pending.empty()) {
    const Sections::Entry &E = Link.All[Pending.pop_back_val()];
    for (const Relocation &R : E.relocations())
      if (auto Target = Link.resolve(E, symbolOf(R));
          Target &&
          (E.name() != ".eh_frame" || !isCode(Link.All[*Target].header())))
        Mark(Target);
  }
  uint64_t Saved = 0;
  for (auto [E, IsLive] : zip_equal(Link.All, Lives))
    Saved += IsLive ? 0 : E.Cost;
  return Saved;
}
