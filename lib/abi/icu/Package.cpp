#include "abi/icu/Package.h"
#include "abi/icu/Bytes.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::icu;

bool Item::isLocale() const {
  StringRef Language = stem().split('_').first;
  return isBundle() && !isIndex() && all_of(Language, isLower) &&
         (Language.size() == 2 || Language.size() == 3);
}

bool icu::isPackageSymbol(StringRef Name) {
  return Name.consume_front("icudt") && Name.consume_back("_dat") &&
         all_of(Name, isDigit);
}

std::optional<Table> icu::readTable(StringRef Package) {
  StringRef Body = bodyOf(Package, "CmnD", 1, 1);
  uint64_t Count = numberAt<uint32_t>(Body, 0);
  if (!Count || CountSize + Count * EntrySize > Body.size())
    return std::nullopt;
  Table Found{Package.size() - Body.size()};
  for (uint64_t Index : seq(Count)) {
    uint64_t Entry = CountSize + Index * EntrySize;
    Found.Paths.push_back(textAt(Body, numberAt<uint32_t>(Body, Entry)));
    Found.Offsets.push_back(Found.Start +
                            numberAt<uint32_t>(Body, Entry + ItemField));
  }
  return Found;
}

std::optional<std::vector<Item>> icu::readItems(StringRef Package) {
  std::optional<Table> Found = readTable(Package);
  if (!Found)
    return std::nullopt;
  std::vector<Item> Items;
  Found->Offsets.push_back(Package.size());
  for (auto [Number, Path] : enumerate(Found->Paths)) {
    uint64_t Start = Found->Offsets[Number], End = Found->Offsets[Number + 1];
    if (Start >= End || Start % ItemAlignment ||
        Path.end() >= Package.substr(Found->Offsets.front()).begin())
      return std::nullopt;
    Items.push_back({Path, Package.slice(Start, End)});
  }
  return Items;
}

std::string icu::writePackage(StringRef Old, ArrayRef<Item> Items) {
  uint64_t Start = numberAt<uint16_t>(Old, 0);
  std::string Out = Old.take_front(Start).str();
  Out.resize(Start + CountSize + Items.size() * EntrySize);
  support::endian::write32le(&Out[Start], Items.size());
  auto PointHere = [&](uint64_t Number, uint64_t Field) {
    support::endian::write32le(
        &Out[Start + CountSize + Number * EntrySize + Field],
        Out.size() - Start);
  };
  for (auto [Number, Each] : enumerate(Items)) {
    PointHere(Number, 0);
    Out += Each.Path;
    Out += '\0';
  }
  for (auto [Number, Each] : enumerate(Items)) {
    Out.resize(alignTo(Out.size(), ItemAlignment));
    PointHere(Number, ItemField);
    Out += Each.Bytes;
  }
  return Out;
}
