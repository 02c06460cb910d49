#include "abi/swift/Symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/GlobalObject.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

bool swift::hasSuffix(const GlobalValue &G, StringRef Suffix) {
  StringRef Name = G.getName();
  if (!isMangled(Name))
    return false;
  // Merging modules numbers the private symbols that clash.
  auto [Stem, Number] = Name.rsplit('.');
  return (all_of(Number, isDigit) ? Stem : Name).ends_with(Suffix);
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
