// rustc lays a vtable out as the drop function or null, the size, and the
// alignment. Methods follow, with gaps for those that cannot be called, and
// pointers to the vtables of supertraits for upcasting.

#include "abi/rust/Vtables.h"
#include "image/ConstantData.h"
#include "llvm/IR/Constants.h"

using namespace llvm;
using namespace xlto;

std::optional<DispatchTable> rust::readVtable(GlobalVariable &G) {
  if (!(G.getName().starts_with("anon.") ||
        G.getName().starts_with("vtable.")) ||
      !G.hasGlobalUnnamedAddr() || !isa<ConstantStruct>(G.getInitializer()))
    return std::nullopt;
  int64_t Word = G.getDataLayout().getPointerSize();
  std::optional<uint64_t> Size = readInteger({&G, Word}, Word);
  std::optional<uint64_t> Alignment = readInteger({&G, 2 * Word}, Word);
  if (!Size || !Alignment || !isPowerOf2_64(*Alignment) || *Size % *Alignment)
    return std::nullopt;

  DispatchTable Table{&G, DispatchTable::Rust};
  Table.Points.push_back({0});
  bool Fits = readPointer({&G}) || readInteger({&G}, Word) == 0;
  forEachField(G, [&](int64_t Offset, Constant *Field) {
    Address Target = resolveAddress(Field, G.getDataLayout());
    if (auto *Method = dyn_cast_or_null<Function>(Target.start())) {
      Fits &= Offset != 0 || Method->getName().contains("drop_in_place") ||
              Method->getName().contains("drop_glue");
      Table.Slots.push_back({Offset, Field, Method, {0}});
    } else if (Offset < 3 * Word) {
      Fits &= !Target;
    } else {
      Fits &= Target.start() || Field->isNullValue() || isa<UndefValue>(Field);
    }
  });
  if (!Fits || Table.Slots.empty())
    return std::nullopt;
  return Table;
}

bool rust::isMangled(StringRef Name) {
  // A legacy name ends in a hash: 17h, sixteen digits and E.
  constexpr size_t HashSize = 20;
  Name = Name.split(".llvm.").first;
  return Name.starts_with("_R") ||
         (Name.starts_with("_ZN") &&
          Name.take_back(HashSize).starts_with("17h"));
}
