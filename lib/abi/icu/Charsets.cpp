#include "abi/icu/Charsets.h"
#include "abi/icu/Bytes.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::icu;

std::string icu::comparableCharset(StringRef Name) {
  std::string Plain;
  bool FollowsDigit = false;
  for (auto [At, Letter] : enumerate(Name)) {
    if (Letter == '0' && !FollowsDigit && At + 1 < Name.size() &&
        isDigit(Name[At + 1]))
      continue;
    FollowsDigit = isDigit(Letter);
    if (isAlnum(Letter))
      Plain += toLower(Letter);
  }
  return Plain;
}

StringMap<StringRef> icu::readCharsets(StringRef Aliases) {
  // The sizes of the lists come first, in units of 16 bits.
  enum List : uint8_t { Converters, Names = 2, ConverterOfName, Strings = 7 };
  constexpr uint16_t IndexMask = 0xFFF;
  StringRef Body = bodyOf(Aliases, "CvAl", 3, 3);
  SmallVector<StringRef> Lists;
  uint64_t Next = 4 + uint64_t{4} * numberAt<uint32_t>(Body, 0);
  for (uint64_t Index : seq<uint64_t>(Strings + 1)) {
    uint64_t Size = uint64_t{2} * numberAt<uint32_t>(Body, 4 + 4 * Index);
    Lists.push_back(Body.substr(std::exchange(Next, Next + Size), Size));
  }
  auto TextIn = [&](List Which, uint64_t Index) {
    return textAt(Lists[Strings],
                  uint64_t{2} * numberAt<uint16_t>(Lists[Which], 2 * Index));
  };
  StringMap<StringRef> All;
  for (uint64_t Index : seq(Lists[Names].size() / 2))
    All[comparableCharset(TextIn(Names, Index))] = TextIn(
        Converters,
        numberAt<uint16_t>(Lists[ConverterOfName], 2 * Index) & IndexMask);
  return All;
}

SmallVector<StringRef> icu::charsetsUsedBy(StringRef Converter,
                                           StringRef Table) {
  // From ucnv2022.cpp, ucnvhz.cpp, ucnv_lmb.cpp and ucnv_ct.cpp.
  static constexpr std::pair<StringRef, StringRef> Composed[] = {
      {"ISO_2022,locale=ja", "ISO8859_7 Shift-JIS jisx-212 ibm-5478 ksc_5601"},
      {"ISO_2022,locale=ko,version=0", "ibm-949"},
      {"ISO_2022,locale=ko,version=1", "icu-internal-25546"},
      {"ISO_2022,locale=zh", "ibm-5478 iso-ir-165 cns-11643-1992"},
      {"HZ", "GBK"},
      {"LMBCS", "lmb-excp ibm-850 ibm-851 ibm-852 windows-874 windows-932 "
                "windows-936 windows-949 windows-950 windows-1251 windows-1254 "
                "windows-1255 windows-1256"},
      {"x11-compound-text",
       "icu-internal-compound-s1 icu-internal-compound-s2 "
       "icu-internal-compound-s3 icu-internal-compound-d1 "
       "icu-internal-compound-d2 icu-internal-compound-d3 "
       "icu-internal-compound-d4 icu-internal-compound-d5 "
       "icu-internal-compound-d6 icu-internal-compound-d7 "
       "icu-internal-compound-t ibm-874 ibm-912 ibm-913 ibm-914 ibm-915 "
       "ibm-916 ibm-923 iso-8859_14"}};
  SmallVector<StringRef> Names;
  for (auto [Prefix, Parts] : Composed)
    if (Converter.starts_with(Prefix))
      SplitString(Parts, Names);

  // A table that only extends another has that one's name after its header.
  constexpr uint64_t FixedSize = 100, Output = 24, Options = 32;
  constexpr uint8_t OnlyExtends = 14, OldWords = 8, WordsMask = 0x3F;
  StringRef Header = bodyOf(Table, "cnvt", 6, 6).substr(FixedSize);
  if (numberAt<uint8_t>(Header, Output) == OnlyExtends)
    Names.push_back(textAt(
        Header,
        uint64_t{4} * (numberAt<uint8_t>(Header, 0) == 4
                           ? OldWords
                           : numberAt<uint8_t>(Header, Options) & WordsMask)));
  return Names;
}
