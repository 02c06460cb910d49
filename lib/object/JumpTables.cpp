#include "object/CodeSplitter.h"
#include "llvm/ADT/DenseSet.h"
#include <map>

using namespace llvm;
using namespace xlto::native;

std::vector<JumpTable> xlto::native::findJumpTables(const Object &O) {
  using Place = std::pair<unsigned, uint64_t>;
  auto TargetOf = [&](const Relocation &R) {
    return O.kindOf(R) == RelocationKind::Distance &&
                   O.symbols()[symbolOf(R)].getType() == ELF::STT_SECTION
               ? O.sectionOf(symbolOf(R))
               : 0;
  };

  DenseMap<Place, const Relocation *> PointersToCode;
  std::map<Place, Place> Users;
  for (auto [Index, S] : enumerate(O.sections()))
    for (const Relocation &R : O.relocationsOf(Index)) {
      unsigned Target = TargetOf(R);
      if (!Target || !isLoaded(S) || isCode(S) == isCode(O.sections()[Target]))
        continue;
      if (isCode(S))
        Users.try_emplace({Target, addendOf(R) + FieldSize}, Index, R.r_offset);
      else
        PointersToCode[{Index, R.r_offset}] = &R;
    }
  DenseSet<Place> Named;
  for (auto [Index, S] : enumerate(O.symbols()))
    if (S.getType() == ELF::STT_OBJECT)
      Named.insert({O.sectionOf(Index), S.st_value});

  std::vector<JumpTable> Tables;
  for (auto [Start, User] : Users) {
    JumpTable Table{Start.first, Start.second, User.first, User.second};
    for (Place At = Start; !Named.contains(At); At.second += FieldSize) {
      const Relocation *Entry = PointersToCode.lookup(At);
      if (!Entry || TargetOf(*Entry) != User.first ||
          (At != Start && Users.contains(At)))
        break;
      Table.Entries.push_back(Entry);
    }
    if (!Table.Entries.empty())
      Tables.push_back(std::move(Table));
  }
  return Tables;
}
