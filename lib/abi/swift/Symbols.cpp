#include "abi/swift/Symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/GlobalObject.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

/// Each glob, and whether it grants the trait.
using Globs = std::vector<std::pair<GlobPattern, bool>>;

static Globs compile(ArrayRef<StringRef> Patterns) {
  constexpr size_t MaxAlternatives = 256;
  Globs All;
  for (StringRef Pattern : Patterns) {
    bool Grants = !Pattern.consume_front("!");
    All.emplace_back(cantFail(GlobPattern::create(Pattern, MaxAlternatives)),
                     Grants);
  }
  return All;
}

bool swift::hasTrait(Trait Wanted, StringRef Symbol) {
  static const Globs Table[] = {
#define TRAIT(Name, ...) compile({__VA_ARGS__}),
#include "abi/swift/Symbols.def"
  };
  for (const auto &[Glob, Grants] : Table[to_underlying(Wanted)])
    if (Glob.match(Symbol))
      return Grants;
  return false;
}

bool swift::hasSuffix(const GlobalValue &G, StringRef Suffix) {
  StringRef Name = G.getName();
  if (!isMangled(Name))
    return false;
  // Merging modules numbers the private symbols that clash.
  auto [Stem, Number] = Name.rsplit('.');
  return (all_of(Number, isDigit) ? Stem : Name).ends_with(Suffix);
}

static bool hasAnySuffix(const GlobalValue &G, ArrayRef<StringRef> Suffixes) {
  return any_of(Suffixes, [&](StringRef Each) { return hasSuffix(G, Each); });
}

static bool endsWithAny(StringRef Symbol, ArrayRef<StringRef> Suffixes) {
  return isMangled(Symbol) && any_of(Suffixes, [&](StringRef Each) {
           return Symbol.split('.').first.ends_with(Each);
         });
}

bool swift::isDescriptor(StringRef Symbol) {
  return endsWithAny(Symbol, {"Mn", "Mp", "Mc", "MXM", "MXE", "MXX"});
}

bool swift::isOnlyRead(StringRef Symbol) {
  return isCell(Symbol) || endsWithAny(Symbol, {"WV"});
}

bool swift::holdsValues(StringRef Symbol) {
  // An outlined global ends in `Tv`, an index, and `r` if it is read-only.
  StringRef Stem = Symbol.split('.').first;
  Stem.consume_back("r");
  return endsWithAny(Symbol, {"vp", "vpZ", "Wvd"}) ||
         (Stem.consume_back("_") &&
          endsWithAny(Stem.rtrim("0123456789"), {"Tv"}));
}

bool swift::hasNoNearPointers(StringRef Symbol) {
  // These point to names and code, or by absolute address.
  return isCell(Symbol) || holdsValues(Symbol) ||
         endsWithAny(Symbol, {"MD", "Tu", "Mf", "WV", "WP", "Wp"});
}

bool swift::isOnlyCalledThrough(const GlobalValue &Table) {
  // Value witnesses, witnesses, metadata and its patterns, descriptors, and
  // async function pointers.
  return isContextMetadata(Table) ||
         hasAnySuffix(Table,
                      {"WV", "WP", "Wp", "Mf", "MP", "Mn", "Mp", "Mc", "Tu"});
}

bool swift::servesReleases(const GlobalValue &Holder) {
  return isContextMetadata(Holder) ||
         hasAnySuffix(Holder, {"WV", "Mf", "MP", "N"});
}

bool swift::mayIdentifyKeyPath(StringRef Function) {
  Function.consume_back("Z");
  return any_of(
      ArrayRef<StringRef>{"g", "vr", "ir", "vy", "iy", "Tj", "TK", "Tk", "To"},
      [&](StringRef Suffix) { return Function.ends_with(Suffix); });
}

bool swift::isBuiltinWitness(StringRef Function) {
  return Function.starts_with("_ZN5swift12metadataimpl");
}

std::optional<std::string> swift::fullMetadataOf(StringRef Symbol) {
  if (isMangled(Symbol) && Symbol.consume_back(suffix::Metadata) &&
      StringRef("VOC").contains(Symbol.back()))
    return (Symbol + suffix::FullMetadata).str();
  return std::nullopt;
}

Section swift::classifySection(StringRef Name) {
  return StringSwitch<Section>(Name)
      .Cases({"", ".rodata", ".data.rel.ro"}, Section::Ordinary)
      .Cases({"swift5_type_metadata", "swift5_type_metadata_2"},
             Section::TypeRecords)
      .Case("swift5_protocols", Section::ProtocolRecords)
      .Case("swift5_protocol_conformances", Section::ConformanceRecords)
      .Cases({"swift5_typeref", "swift5_reflstr", "swift5_fieldmd",
              "swift5_assocty", "swift5_capture", "swift5_builtin",
              "swift5_mpenum"},
             Section::Reflection)
      .Default(Section::Other);
}

bool swift::isNamedByUser(StringRef Name) {
  return classifySection(Name) == Section::Other &&
         all_of(Name, [](char C) { return isAlnum(C) || C == '_'; });
}

Section swift::sectionOf(const GlobalValue &G) {
  const GlobalObject *Object = G.getAliaseeObject();
  return Object ? classifySection(Object->getSection()) : Section::Other;
}

bool swift::isPinnedByCompiler(const GlobalValue &G) {
  Section Where = sectionOf(G);
  if (Where != Section::Ordinary)
    return Where != Section::Other;
  return isMangled(G.getName()) && !G.hasLocalLinkage() &&
         !G.hasHiddenVisibility();
}

bool swift::isPlaceholder(const GlobalValue &G) {
  StringRef Name = G.getName();
  return Name.starts_with(TrapName) || Name.starts_with("swift_deleted") ||
         Name.starts_with("_swift_dead_");
}

bool swift::isForwarder(const GlobalValue &F) {
  StringRef Name = F.getName().split('.').first;
  return isMangled(Name) && (Name.ends_with("TA") || Name.ends_with("Ta") ||
                             Name.ends_with("TATm"));
}

bool swift::forwardsToAnyFunction(StringRef Name) {
  // Any other has the name of its function, unless it is merged.
  return Name.starts_with("$sTA") || endsWithAny(Name, {"TATm"});
}
