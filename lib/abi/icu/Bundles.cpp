#include "abi/icu/Bundles.h"
#include "abi/icu/Bytes.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::icu;
using namespace llvm::support;

namespace {

/// A tree of resources. Each is a type in four bits, and an offset.
class Bundle {
public:
  enum Type : uint8_t {
    String,
    Table = 2,
    Alias,
    LargeTable,
    SmallTable,
    SharedString,
    Integer,
    Array,
    SmallArray
  };
  /// The words that follow the root, as far as they are places in words.
  enum Index : uint8_t { KeysEnd = 2, ResourcesEnd, BundleEnd, UnitsEnd = 7 };
  static constexpr unsigned OffsetBits = 28;

  /// Where the count, the keys and the values of a table or an array lie.
  struct List {
    uint64_t Start = 0, Count = 0;
    uint64_t KeySize = 0, ValueSize = 0;

    uint64_t keyAt(uint64_t Index) const {
      return Start + (Index + 1) * KeySize;
    }
    uint64_t valueAt(uint64_t Index) const {
      return alignTo(KeySize ? keyAt(Count) : Start + ValueSize, ValueSize) +
             Index * ValueSize;
    }
  };

  Bundle(StringRef Bytes, StringRef PoolBytes)
      : Body(bodyOf(Bytes, "ResB", 2, 3)),
        Pool(bodyOf(PoolBytes, "ResB", 2, 3)) {
    constexpr uint64_t Attributes = 6;
    uint32_t Flags = wordAt(Body, Attributes);
    KeyLimit = unitsOf(Body) > keysOf(Body) ? unitsOf(Body) : 0;
    PoolLimit = wordAt(Body, 1) >> 8 | (Flags & 0xF000) << 12;
    SmallPoolLimit = Flags >> 16;
  }

  static Type typeOf(uint32_t Resource) { return Type(Resource >> OffsetBits); }
  static uint32_t offsetOf(uint32_t Resource) {
    return Resource & maskTrailingOnes<uint32_t>(OffsetBits);
  }

  StringRef body() const { return Body; }
  /// Strings and small lists lie here, in units of 16 bits.
  StringRef units() const {
    return Body.slice(unitsOf(Body), uint64_t{4} * wordAt(Body, UnitsEnd));
  }
  bool usesPool() const { return PoolLimit || !KeyLimit; }
  bool isInPool(uint32_t Resource) const {
    return typeOf(Resource) == SharedString && offsetOf(Resource) < PoolLimit;
  }

  /// Visits each entry of each list once.
  void forEachEntry(function_ref<void(const List &, uint64_t)> Visit) const {
    SmallVector<uint32_t> Work{root()};
    DenseSet<uint64_t> Seen{root()};
    while (!Work.empty()) {
      List L = listOf(Work.pop_back_val());
      for (uint64_t Index : seq(L.Count)) {
        Visit(L, Index);
        if (uint32_t Value = valueOf(L, Index);
            listOf(Value).Count && Seen.insert(Value).second)
          Work.push_back(Value);
      }
    }
  }

  uint32_t root() const { return wordAt(Body, 0); }

  List listOf(uint32_t Resource) const {
    uint64_t Offset = offsetOf(Resource);
    List L;
    switch (Offset ? typeOf(Resource) : String) {
    case Table:
      L = {4 * Offset, numberAt<uint16_t>(Body, 4 * Offset), 2, 4};
      break;
    case LargeTable:
      L = {4 * Offset, wordAt(Body, Offset), 4, 4};
      break;
    case SmallTable:
    case SmallArray:
      L = {unitsOf(Body) + 2 * Offset, 0,
           typeOf(Resource) == SmallTable ? 2U : 0U, 2};
      L.Count = numberAt<uint16_t>(Body, L.Start);
      break;
    case Array:
      L = {4 * Offset, wordAt(Body, Offset), 0, 4};
      break;
    default:
      return {};
    }
    return L.valueAt(L.Count) <= Body.size() ? L : List{};
  }

  StringRef keyOf(const List &L, uint64_t Index) const {
    bool IsLarge = L.KeySize == 4;
    uint64_t Limit = IsLarge ? uint64_t{1} << 31 : KeyLimit;
    uint64_t Key = IsLarge ? numberAt<uint32_t>(Body, L.keyAt(Index))
                           : numberAt<uint16_t>(Body, L.keyAt(Index));
    return Key < Limit ? textAt(Body, Key)
                       : textAt(Pool, keysOf(Pool) + Key - Limit);
  }

  uint32_t valueOf(const List &L, uint64_t Index) const {
    if (L.ValueSize == 4)
      return numberAt<uint32_t>(Body, L.valueAt(Index));
    uint32_t Small = numberAt<uint16_t>(Body, L.valueAt(Index));
    return SharedString << OffsetBits |
           (Small < SmallPoolLimit ? Small
                                   : Small - SmallPoolLimit + PoolLimit);
  }

  /// Of a string or an alias that is in ASCII.
  std::string textOf(uint32_t Resource) const {
    uint64_t Offset = offsetOf(Resource);
    StringRef Units = Body.substr(4 * Offset + 4);
    if (typeOf(Resource) == SharedString)
      Units = Offset < PoolLimit
                  ? Pool.substr(unitsOf(Pool) + 2 * Offset)
                  : Body.substr(unitsOf(Body) + 2 * (Offset - PoolLimit));
    // A length may come first, but a zero always follows.
    std::string Text;
    for (uint64_t At = 0; numberAt<uint16_t>(Units, At); At += 2)
      if (auto Unit = numberAt<uint16_t>(Units, At); Unit <= INT8_MAX)
        Text += static_cast<char>(Unit);
    return Text;
  }

private:
  static uint32_t wordAt(StringRef Bytes, uint64_t Index) {
    return numberAt<uint32_t>(Bytes, 4 * Index);
  }
  /// Indices follow the root. Then come the keys, and units of 16 bits.
  static uint64_t keysOf(StringRef Bytes) {
    return uint64_t{4} * (1 + (wordAt(Bytes, 1) & UINT8_MAX));
  }
  static uint64_t unitsOf(StringRef Bytes) {
    return uint64_t{4} * wordAt(Bytes, KeysEnd);
  }

  StringRef Body, Pool;
  uint64_t KeyLimit;
  uint32_t PoolLimit, SmallPoolLimit;
};

} // namespace

/// `Copy` is as long as the bundle.
static char *bodyIn(std::string &Copy, const Bundle &Of) {
  return Copy.data() + Copy.size() - Of.body().size();
}

static void setValue(char *Body, const Bundle::List &L, uint64_t Index,
                     uint32_t Resource) {
  if (L.ValueSize == 4)
    endian::write32le(Body + L.valueAt(Index), Resource);
  else
    endian::write16le(Body + L.valueAt(Index), Resource);
}

namespace {

/// Works out where a bundle's units go once the unused ones are gone.
class Compaction {
public:
  explicit Compaction(const Bundle &Of)
      : Of(Of), IsUsed(Of.units().size() / 2) {
    // The first is the empty string.
    keep(0, 1);
  }

  void keep(uint64_t First, uint64_t Count) {
    IsUsed.set(std::min<uint64_t>(First, IsUsed.size()),
               std::min<uint64_t>(First + Count, IsUsed.size()));
  }

  void keepString(uint64_t First) {
    auto UnitAt = [&](uint64_t Index) -> uint64_t {
      return numberAt<uint16_t>(Of.units(), 2 * (First + Index));
    };
    // A trailing surrogate starts a length, in one, two or three units.
    uint64_t Lead = UnitAt(0), Count = 0;
    if (Lead < 0xDC00 || Lead > 0xDFFF)
      while (UnitAt(Count))
        ++Count;
    else if (Lead < 0xDFEF)
      Count = 1 + (Lead & 0x3FF);
    else if (Lead < 0xDFFF)
      Count = 2 + ((Lead - 0xDFEF) << 16 | UnitAt(1));
    else
      Count = 3 + (UnitAt(1) << 16 | UnitAt(2));
    keep(First, Count + 1);
  }

  /// Nothing more may be kept after this. Binary data stays aligned.
  void finish() {
    constexpr uint64_t Alignment = 16;
    for (unsigned Unit : seq(IsUsed.size()))
      Ranks.push_back(std::exchange(NumKept, NumKept + IsUsed[Unit]));
    FreedWords = alignDown(2 * (IsUsed.size() - NumKept), Alignment) / 4;
  }

  uint32_t unitFor(uint32_t Old) const {
    return Old < Ranks.size() ? Ranks[Old] : 0;
  }
  uint32_t freedWords() const { return FreedWords; }

  /// `Bytes` is a copy of the bundle, whose resources have been changed.
  void apply(std::string &Bytes) const {
    char *Body = bodyIn(Bytes, Of);
    char *Units = Body + (Of.units().begin() - Of.body().begin());
    for (unsigned Unit : IsUsed.set_bits())
      std::memmove(Units + size_t{2} * Ranks[Unit], Units + size_t{2} * Unit,
                   2);
    for (Bundle::Index End :
         {Bundle::ResourcesEnd, Bundle::BundleEnd, Bundle::UnitsEnd})
      if (char *Word = Body + size_t{4} * End; FreedWords)
        endian::write32le(Word, endian::read32le(Word) - FreedWords);
    Bytes.erase(Units - Bytes.data() + Of.units().size() -
                    size_t{4} * FreedWords,
                size_t{4} * FreedWords);
  }

private:
  const Bundle &Of;
  BitVector IsUsed;
  std::vector<uint32_t> Ranks;
  uint32_t NumKept = 0, FreedWords = 0;
};

} // namespace

/// It is `/ICUDATA-tree/locale/path`, `/LOCALE/path` or `locale/path`.
static void addAlias(StringRef Text, SmallVectorImpl<Referent> &To) {
  if (!Text.consume_front("/"))
    return To.push_back({std::nullopt, Text.split('/').first.str()});
  auto [Package, Rest] = Text.split('/');
  if (Package != "LOCALE")
    To.push_back(
        {Package.split('-').second.str(), Rest.split('/').first.str()});
}

std::optional<SmallVector<Referent, 1>> icu::referentsOf(StringRef Bytes,
                                                         StringRef Pool) {
  Bundle B(Bytes, Pool);
  if (B.body().empty())
    return std::nullopt;
  SmallVector<Referent, 1> Found;
  Bundle::List Top = B.listOf(B.root());
  for (uint64_t Index : seq(Top.Count))
    if (is_contained({"%%Parent", "%%ALIAS"}, B.keyOf(Top, Index)))
      Found.push_back({std::nullopt, B.textOf(B.valueOf(Top, Index))});

  B.forEachEntry([&](const Bundle::List &L, uint64_t Index) {
    if (uint32_t Value = B.valueOf(L, Index);
        Bundle::typeOf(Value) == Bundle::Alias)
      addAlias(B.textOf(Value), Found);
  });
  return Found;
}

void icu::filterIndex(std::string &Index, StringRef Pool,
                      function_ref<bool(StringRef)> Stays) {
  std::string Old = Index;
  Bundle B(Old, Pool);
  char *Body = bodyIn(Index, B);
  Bundle::List Top = B.listOf(B.root());
  for (uint64_t Number : seq(Top.Count)) {
    Bundle::List From = B.listOf(B.valueOf(Top, Number)), To = From;
    if (!From.KeySize || !B.keyOf(Top, Number).ends_with("Locales"))
      continue;
    auto Kept =
        to_vector(make_filter_range(seq(From.Count), [&](uint64_t Each) {
          return Stays(B.keyOf(From, Each));
        }));
    To.Count = Kept.size();
    // No table has so many that this needs more than the low half.
    endian::write16le(Body + To.Start, To.Count);
    for (auto [New, Each] : enumerate(Kept)) {
      copy(B.body().substr(From.keyAt(Each), From.KeySize),
           Body + To.keyAt(New));
      copy(B.body().substr(From.valueAt(Each), From.ValueSize),
           Body + To.valueAt(New));
    }
  }
}

void icu::trimPool(std::string &Pool, ArrayRef<std::string *> Bundles) {
  std::string OldPool = Pool;
  Bundle Shared(OldPool, "");
  if (Shared.units().empty() || Shared.listOf(Shared.root()).Count ||
      any_of(Bundles, [](std::string *Each) {
        return Bundle(*Each, "").body().empty();
      }))
    return;
  Compaction Strings(Shared);
  for (bool IsKnown : {false, true}) {
    for (std::string *Each : Bundles) {
      std::string Old = *Each;
      Bundle B(Old, OldPool);
      B.forEachEntry([&](const Bundle::List &L, uint64_t Index) {
        uint32_t Value = B.valueOf(L, Index), Unit = Bundle::offsetOf(Value);
        if (B.isInPool(Value) && IsKnown)
          setValue(bodyIn(*Each, B), L, Index,
                   Value - Unit + Strings.unitFor(Unit));
        else if (B.isInPool(Value))
          Strings.keepString(Unit);
      });
    }
    if (!IsKnown)
      Strings.finish();
  }
  Strings.apply(Pool);
}

std::string icu::withoutStrings(StringRef Bytes, ArrayRef<StringRef> Keys) {
  std::string New = Bytes.str();
  Bundle B(Bytes, "");
  if (B.units().empty() || B.usesPool())
    return New;
  auto ValueOf = [&](const Bundle::List &L, uint64_t Index) {
    uint32_t Value = B.valueOf(L, Index);
    return Bundle::typeOf(Value) == Bundle::SharedString && L.KeySize &&
                   is_contained(Keys, B.keyOf(L, Index))
               ? Value - Bundle::offsetOf(Value)
               : Value;
  };
  Compaction Units(B);
  auto Keep = [&](uint32_t Value) {
    if (Bundle::List L = B.listOf(Value); L.ValueSize == 2)
      Units.keep(Bundle::offsetOf(Value), (L.valueAt(L.Count) - L.Start) / 2);
    else if (Bundle::typeOf(Value) == Bundle::SharedString)
      Units.keepString(Bundle::offsetOf(Value));
  };
  Keep(B.root());
  B.forEachEntry(
      [&](const Bundle::List &L, uint64_t Index) { Keep(ValueOf(L, Index)); });
  Units.finish();

  auto Moved = [&](uint32_t Value) {
    uint32_t Offset = Bundle::offsetOf(Value);
    if (is_contained(
            {Bundle::SharedString, Bundle::SmallTable, Bundle::SmallArray},
            Bundle::typeOf(Value)))
      return Value - Offset + Units.unitFor(Offset);
    return !Offset || Bundle::typeOf(Value) == Bundle::Integer
               ? Value
               : Value - Units.freedWords();
  };
  endian::write32le(bodyIn(New, B), Moved(B.root()));
  B.forEachEntry([&](const Bundle::List &L, uint64_t Index) {
    setValue(bodyIn(New, B), L, Index, Moved(ValueOf(L, Index)));
  });
  Units.apply(New);
  return New;
}
