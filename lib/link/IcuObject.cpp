// ICU finds an item by a distance in its table, and takes the distance to the
// next one for its size. With relocations for those, items can go. The rest
// stay in order, so no size becomes less than that of its item.

#include "link/IcuObject.h"
#include "abi/icu/Openers.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

namespace {
struct Package {
  const Symbol &Named;
  unsigned Section;
  StringRef Bytes;
  std::vector<icu::Item> Items;
};
} // namespace

static std::optional<Package> packageOf(const Object &O) {
  auto Defined = make_filter_range(O.symbols(), [&](const Symbol &S) {
    return S.isDefined() && S.getType() != ELF::STT_FILE &&
           !O.machine().isMark(O.nameOf(S));
  });
  if (O.wasm() || !hasSingleElement(Defined))
    return std::nullopt;
  const Symbol &Only = *Defined.begin();
  unsigned Section = O.sectionOf(&Only - O.symbols().begin());
  if (!icu::isPackageSymbol(O.nameOf(Only)) || Only.st_value ||
      !O.relocationsOf(Section).empty())
    return std::nullopt;
  StringRef Bytes = O.contentsOf(O.sections()[Section]);
  auto Items = icu::readItems(Bytes);
  return Items
             ? std::optional<Package>({Only, Section, Bytes, std::move(*Items)})
             : std::nullopt;
}

bool native::holdsIcuPackage(const Object &O) {
  return packageOf(O).has_value();
}

Expected<std::string> native::filterIcuPackage(const Object &O,
                                               const icu::Choice &Chosen) {
  Package Old = packageOf(O).value();
  Expected<std::string> New = icu::filterPackage(Old.Bytes, Old.Items, Chosen);
  if (!New)
    return New.takeError();
  std::string Copy = O.bytes().str();
  auto InCopy = [&]<typename Entry>(const Entry &Original) -> Entry & {
    return *reinterpret_cast<Entry *>(
        &Copy[reinterpret_cast<const char *>(&Original) - O.bytes().data()]);
  };
  Copy.resize(alignTo(Copy.size(), icu::ItemAlignment));
  InCopy(Old.Named).st_size = New->size();
  InCopy(O.sections()[Old.Section]).sh_size = New->size();
  InCopy(O.sections()[Old.Section]).sh_offset = Copy.size();
  return Copy + *New;
}

std::map<unsigned, SectionSplit> native::splitIcuPackage(const Object &O) {
  std::optional<Package> Data = packageOf(O);
  if (!Data)
    return {};
  auto StartOf = [&](const icu::Item &Each) -> uint64_t {
    return Each.Bytes.begin() - Data->Bytes.begin();
  };
  uint64_t Table = icu::readTable(Data->Bytes).value().Start;
  SectionSplit Split;
  Split.Pieces.push_back({0, StartOf(Data->Items.front()), icu::ItemAlignment});
  for (auto [Number, Each] : enumerate(Data->Items)) {
    SectionSplit::Piece Own{.Start = StartOf(Each),
                            .Size = Each.Bytes.size(),
                            .Alignment = icu::ItemAlignment,
                            .Name = Each.Path.str()};
    if (std::optional<std::string> Lean = icu::leanFormOf(Each)) {
      Split.Pieces.push_back(Own);
      Split.Pieces.back().Name += icu::LeanSuffix;
      Split.Pieces.back().Contents = std::move(Lean);
    }
    Split.Pieces.push_back(Own);
    Split.Links.push_back(
        {0, Table + icu::CountSize + Number * icu::EntrySize + icu::ItemField,
         Own.Start, Table});
  }
  return {{Data->Section, std::move(Split)}};
}
