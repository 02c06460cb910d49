// rustc lays a vtable out as the drop function or null, the size, and the
// alignment. Methods follow, with gaps for those that cannot be called, and
// pointers to the vtables of supertraits for upcasting.

#include "abi/rust/Vtables.h"
#include "image/ConstantData.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace xlto;

static constexpr int64_t SizeOffset = 8;
static constexpr int64_t AlignmentOffset = 16;
static constexpr int64_t FirstMethod = 24;

std::optional<DispatchTable> rust::readVtable(GlobalVariable &G) {
  if (!(G.getName().starts_with("anon.") ||
        G.getName().starts_with("vtable.")) ||
      !G.hasGlobalUnnamedAddr() || !isa<ConstantStruct>(G.getInitializer()))
    return std::nullopt;
  std::optional<uint64_t> Size = readInteger({&G, SizeOffset}, 8);
  std::optional<uint64_t> Alignment = readInteger({&G, AlignmentOffset}, 8);
  if (!Size || !Alignment || !isPowerOf2_64(*Alignment) || *Size % *Alignment)
    return std::nullopt;

  DispatchTable Table{&G, DispatchTable::Rust};
  Table.Points.push_back({0});
  bool Fits = readPointer({&G}) || readInteger({&G}, 8) == 0;
  forEachField(G, [&](int64_t Offset, Constant *Field) {
    Address Target = resolveAddress(Field, G.getDataLayout());
    if (auto *Method = dyn_cast_or_null<Function>(Target.start())) {
      Fits &= Offset != 0 || Method->getName().contains("drop_in_place") ||
              Method->getName().contains("drop_glue");
      Table.Slots.push_back({Offset, Field, Method, {0}});
    } else if (Offset < FirstMethod) {
      Fits &= !Target;
    } else {
      Fits &= Target.start() || Field->isNullValue() || isa<UndefValue>(Field);
    }
  });
  if (!Fits || Table.Slots.empty())
    return std::nullopt;
  return Table;
}
