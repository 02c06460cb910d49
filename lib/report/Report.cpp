#include "report/Report.h"
#include "ir/Text.h"
#include "report/Scope.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace xlto;

std::string Report::nameOf(NodeId Id) const {
  std::string Name = Symbols[Id].Short.empty()
                         ? withoutDefaults(Symbols[Id].Readable)
                         : Symbols[Id].Short;
  if (isThing(Id))
    return Name;
  if (G[Id].Kind == NodeKind::Fact)
    return '"' + Name + '"';
  return all_of(Name, isBareNameChar) ? '#' + Name : "#\"" + Name + '"';
}

std::string xlto::formatBytes(uint64_t Bytes) {
  constexpr double KiB = 1024;
  if (Bytes < KiB)
    return utostr(Bytes) + " B";
  if (Bytes < KiB * KiB)
    return formatv("{0:f1} KiB", Bytes / KiB);
  return formatv("{0:f2} MiB", Bytes / (KiB * KiB));
}
