// From the sources of ICU 74 and 76, and of Foundation 6.0 to 6.3.
// test/native/icu-model.test checks it against the installed libraries.

#include "abi/icu/Openers.h"
#include "abi/icu/Bundles.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::icu;

static GlobPattern glob(StringRef Pattern) {
  constexpr size_t MaxAlternatives = 64;
  return cantFail(GlobPattern::create(Pattern, MaxAlternatives));
}

StringRef icu::describe(Task What) {
  constexpr StringRef Words[] = {"ICU formats units",
                                 "ICU opens any charset",
                                 "ICU breaks lines",
                                 "ICU breaks words",
                                 "ICU breaks text by dictionary",
                                 "ICU breaks characters",
                                 "ICU opens any item"};
  return Words[to_underlying(What)];
}

std::optional<Task> icu::taskOfEntry(StringRef Entry, StringRef Caller) {
  // A number has a unit only if a skeleton or a measure gives it one.
  static const GlobPattern Plain = glob(
      "{ualoc,uatimezone,ucal,ucasemap,ucurr,udat,udatpg,udtitvfmt,uenum,"
      "ufieldpositer,ufmt,uidna,ulistfmt,uloc,ulocdata,unum,unumsys,uregex,"
      "uregion,ureldatefmt,uscript,uset,utrans,UCNV}_*");
  static const GlobPattern PlainFunctions =
      glob("{u_charDigitValue,u_charsToUChars,u_errorName,u_strlen,"
           "u_getIntPropertyValue,u_hasBinaryProperty,"
           "uameasfmt_getUnitsForUsage,ucol_open,ucol_close,ucol_setAttribute,"
           "ucol_strcoll,ucol_openElements,ucol_closeElements,ucol_next,"
           "ucol_getOffset,ucol_getKeywordValues*}");
  static const GlobPattern Measures = glob("{unumf,uameasfmt,uatmufmt}_*");
  static const GlobPattern OpensNoCharset =
      glob("ucnv_{close,countAliases,fromUnicode,getAlias,getInvalid,"
           "getStandardName,reset,set,toUnicode}*");
  // These format a message only if a currency's name is one, and none is.
  static const GlobPattern NamesCurrency = glob("*{ICU,icu}CurrencyName*");
  // This passes only the names in CoreFoundation's own list of encodings.
  static const GlobPattern Encodes =
      glob("__CFStringEncoding{ICU,ConverterCreateICUConverter}*");

  Entry.consume_front("swift_");
  if (Plain.match(Entry) || PlainFunctions.match(Entry) ||
      OpensNoCharset.match(Entry))
    return std::nullopt;
  if (Entry == "u_formatMessage" || Entry == "u_vformatMessage")
    return NamesCurrency.match(Caller) ? std::nullopt
                                       : std::optional(Task::Units);
  if (Entry == "ucnv_open" && Encodes.match(Caller))
    return std::nullopt;
  if (is_contained(
          {"ucnv_open", "ucnv_countAvailable", "ucnv_getAvailableName"}, Entry))
    return Task::RareCharsets;
  return Measures.match(Entry) ? Task::Units : Task::Anything;
}

SmallVector<Task, 2> icu::tasksOfFunction(StringRef Name) {
  // Each kind of iterator is made through a function of its own.
  StringRef Method = Name.split("13BreakIterator").second;
  if (Method.starts_with("18createLineInstance"))
    return {Task::Lines, Task::Dictionaries};
  if (Method.starts_with("18createWordInstance"))
    return {Task::Words, Task::Dictionaries};
  if (Method.starts_with("23createCharacterInstance"))
    return {Task::Characters};
  return {};
}

std::optional<Task> icu::taskThatOpens(const Item &Each) {
  // The large tables that no encoding of CoreFoundation leads to.
  static const GlobPattern Rare = glob(
      "icudt76l/{icu-internal-,docomo-,kddi-,softbank-,euc-jp-,macos-2566-,"
      "ibm-930_,ibm-933_,ibm-935_,ibm-937_,ibm-939_,ibm-954_,ibm-964_,"
      "ibm-1364_,ibm-1371_,ibm-1388_,ibm-1390_,ibm-1399_,ibm-5471_,ibm-16684_,"
      "ibm-33722_}*.cnv");
  StringRef Name = Each.name();
  if (Each.tree() == "unit")
    return Task::Units;
  if (Rare.match(Each.Path))
    return Task::RareCharsets;
  if (!Name.consume_front("brkitr/"))
    return std::nullopt;
  if (Name.ends_with(".dict"))
    return Task::Dictionaries;
  if (Name.starts_with("line"))
    return Task::Lines;
  if (Name.starts_with("word"))
    return Task::Words;
  return Name == "char.brk" ? std::optional(Task::Characters) : std::nullopt;
}

std::optional<std::string> icu::leanFormOf(const Item &Each) {
  // A collation comes compiled, and also as the rules that it was made from.
  constexpr size_t MinSaving = 1024;
  if (Each.tree() != "coll" || !Each.isBundle())
    return std::nullopt;
  std::string Lean = withoutStrings(Each.Bytes, {"Sequence", "UCARules"});
  return Lean.size() + MinSaving <= Each.Bytes.size() ? std::optional(Lean)
                                                      : std::nullopt;
}

std::string icu::literalThatOpens(const Item &Each) {
  static const GlobPattern ByStem =
      glob("{unames.icu,confusables.cfu,uts46.nrm,*.spp}");
  if (is_contained({"brkitr", "coll", "curr", "lang", "rbnf", "region",
                    "translit", "unit", "zone"},
                   Each.tree()))
    return (Each.package() + "-" + Each.tree()).str();
  return ByStem.match(Each.name()) ? Each.stem().str() : "";
}
