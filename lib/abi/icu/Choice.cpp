#include "abi/icu/Choice.h"
#include "abi/icu/Bundles.h"
#include "abi/icu/Charsets.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::icu;

StringMap<StringRef> icu::poolsOf(ArrayRef<Item> Items) {
  StringMap<StringRef> Pools;
  for (const Item &Each : Items)
    if (Each.isPool())
      Pools[Each.tree()] = Each.Bytes;
  return Pools;
}

/// These two give the stems of the items that the names need.
static Expected<StringSet<>> localesFor(ArrayRef<std::string> Names,
                                        ArrayRef<Item> Items) {
  StringMap<StringRef> Pools = poolsOf(Items);
  // A locale has a bundle in each of several trees.
  StringMap<SmallVector<const Item *>> Bundles;
  for (const Item &Each : Items)
    if (Each.isLocale() || (Each.isBundle() && Each.stem() == "root"))
      Bundles[Each.stem().lower()].push_back(&Each);

  std::vector<std::string> Work{"root"};
  for (const std::string &Name : Names) {
    std::string &Key = Work.emplace_back(StringRef(Name).lower());
    replace(Key, '-', '_');
    if (!Bundles.contains(Key))
      return createStringError("--xlto-icu-locales: ICU has no locale '" +
                               Name + "'");
  }
  StringSet<> Seen, Kept;
  while (!Work.empty()) {
    std::string Key = std::move(Work.back());
    Work.pop_back();
    if (!Seen.insert(Key).second)
      continue;
    Work.push_back(StringRef(Key).rsplit('_').first.str());
    for (const Item *Each : Bundles.lookup(Key)) {
      Kept.insert(Each->stem());
      auto Referents = referentsOf(Each->Bytes, Pools.lookup(Each->tree()));
      if (!Referents)
        return createStringError("--xlto-icu-locales: " + Each->Path +
                                 " has an unknown format");
      for (const Referent &Other : *Referents)
        Work.push_back(StringRef(Other.Locale).lower());
    }
  }
  return Kept;
}

static Expected<StringSet<>> convertersFor(ArrayRef<std::string> Names,
                                           ArrayRef<Item> Items) {
  StringMap<StringRef> ByName;
  for (const Item &Each : Items)
    ByName[Each.name()] = Each.Bytes;
  StringMap<StringRef> Charsets = readCharsets(ByName.lookup("cnvalias.icu"));
  // A table that only serves others has no alias.
  for (const Item &Each : Items)
    if (Each.isConverter())
      Charsets.try_emplace(comparableCharset(Each.stem()), Each.stem());
  for (const std::string &Name : Names)
    if (!Charsets.contains(comparableCharset(Name)))
      return createStringError("--xlto-icu-charsets: ICU has no charset '" +
                               Name + "'");

  StringSet<> Kept;
  SmallVector<StringRef> Work(Names.begin(), Names.end());
  while (!Work.empty()) {
    StringRef Name = Charsets.lookup(comparableCharset(Work.pop_back_val()));
    if (Kept.insert(Name).second)
      append_range(Work,
                   charsetsUsedBy(Name, ByName.lookup((Name + ".cnv").str())));
  }
  return Kept;
}

Expected<std::string> icu::filterPackage(StringRef Old, ArrayRef<Item> Items,
                                         const Choice &Chosen) {
  std::optional<StringSet<>> Locales, Converters;
  if (Chosen.Locales)
    if (Error Failure = localesFor(*Chosen.Locales, Items).moveInto(Locales))
      return Failure;
  if (Chosen.Charsets)
    if (Error Failure =
            convertersFor(*Chosen.Charsets, Items).moveInto(Converters))
      return Failure;
  std::vector<Item> Kept;
  copy_if(Items, std::back_inserter(Kept), [&](const Item &Each) {
    const auto &Stems = Each.isLocale() ? Locales : Converters;
    return !(Each.isLocale() || Each.isConverter()) || !Stems ||
           Stems->contains(Each.stem());
  });
  if (!Locales)
    return writePackage(Old, Kept);

  // As in a filtered build of ICU, the lists and the pools follow.
  StringMap<StringRef> Pools = poolsOf(Items);
  std::vector<std::string> Copies(Kept.size());
  StringMap<std::vector<std::string *>> Bundles;
  for (auto [Each, Copy] : zip(Kept, Copies)) {
    Copy = Each.Bytes;
    if (Each.isIndex())
      filterIndex(Copy, Pools.lookup(Each.tree()),
                  [&](StringRef Name) { return Locales->contains(Name); });
    if (Each.isBundle() && !Each.isPool())
      Bundles[Each.tree()].push_back(&Copy);
  }
  for (auto [Each, Copy] : zip(Kept, Copies))
    if (Each.isPool())
      trimPool(Copy, Bundles[Each.tree()]);
  for (auto [Each, Copy] : zip(Kept, Copies))
    Each.Bytes = Copy;
  return writePackage(Old, Kept);
}
