// A vtable group is a struct of arrays, one for the class and one for each base
// that lies elsewhere in the object. Each array has offsets, then the type
// information or null, and then from its address point on the functions.
// Thunks are functions like any other, and a VTT is plain data that names
// address points.
//
// The bases of a class come from its type information. With `-fno-rtti` they
// come from the `!type` metadata that clang attaches for LTO.

#include "abi/itanium/Vtables.h"
#include "abi/itanium/Runtime.h"
#include "image/ConstantData.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace xlto;

StringRef itanium::classOf(const Value &TypeInfo) {
  StringRef Name = TypeInfo.getName();
  // Merging renames the classes that are private to a file.
  return isa<GlobalVariable>(TypeInfo) && Name.consume_front("_ZTI")
             ? Name.split('.').first
             : "";
}

/// The subtraction in `trunc (sub (ptrtoint target, ptrtoint address point))`.
/// At 32 bits there is no `trunc`.
static ConstantExpr *distanceIn(Constant &Field) {
  auto *Distance = dyn_cast<ConstantExpr>(&Field);
  if (Distance && Distance->getOpcode() == Instruction::Trunc)
    Distance = dyn_cast<ConstantExpr>(Distance->getOperand(0));
  return Distance && Distance->getOpcode() == Instruction::Sub ? Distance
                                                               : nullptr;
}

Function *itanium::relativeTarget(Constant &Field) {
  ConstantExpr *Distance = distanceIn(Field);
  auto *Number =
      Distance ? dyn_cast<PtrToIntOperator>(Distance->getOperand(0)) : nullptr;
  if (!Number)
    return nullptr;
  Value *Target = Number->getPointerOperand();
  if (auto *Local = dyn_cast<DSOLocalEquivalent>(Target))
    Target = Local->getGlobalValue();
  return dyn_cast<Function>(Target->stripPointerCastsAndAliases());
}

Constant *itanium::withRelativeTarget(Constant &Field, Function &Target) {
  ConstantExpr *Distance = distanceIn(Field);
  return ConstantExpr::getTruncOrBitCast(
      ConstantExpr::getSub(
          ConstantExpr::getPtrToInt(&Target, Distance->getType()),
          Distance->getOperand(1)),
      Field.getType());
}

/// Returns false if some base is described outside the bitcode.
static bool collectBases(GlobalVariable &TypeInfo,
                         SetVector<StringRef> &Classes) {
  SetVector<GlobalVariable *> Pending;
  Pending.insert(&TypeInfo);
  bool IsComplete = true;
  for (size_t Next = 0; Next < Pending.size(); ++Next) {
    GlobalVariable &Each = *Pending[Next];
    Classes.insert(itanium::classOf(Each));
    if (!Each.hasInitializer()) {
      IsComplete = false;
      continue;
    }
    forEachField(Each, [&](int64_t, Constant *Field) {
      if (Value *Base = Field->stripPointerCastsAndAliases();
          !itanium::classOf(*Base).empty())
        Pending.insert(cast<GlobalVariable>(Base));
    });
  }
  return IsComplete;
}

/// A class that is private to a file has a node in place of a name.
static void readTypeMetadata(DispatchTable &Table,
                             SetVector<StringRef> &Classes) {
  SmallVector<MDNode *> Types;
  Table.Data->getMetadata(LLVMContext::MD_type, Types);
  for (const MDNode *Type : Types) {
    const auto *Id = dyn_cast<MDString>(Type->getOperand(1));
    StringRef Name = Id ? Id->getString() : "";
    if (!Name.consume_front("_ZTS") || Name.ends_with(".virtual"))
      continue;
    Classes.insert(Name);
    int64_t Offset =
        mdconst::extract<ConstantInt>(Type->getOperand(0))->getSExtValue();
    for (DispatchTable::AddressPoint &Point : Table.Points)
      if (Point.Offset == Offset)
        Point.Classes.push_back(Name);
  }
}

static void readClasses(DispatchTable &Table) {
  SetVector<StringRef> Classes;
  readTypeMetadata(Table, Classes);
  bool HasMetadata = Table.Data->hasMetadata(LLVMContext::MD_type);
  Table.IsPrivate = HasMetadata && Classes.empty();
  // Metadata lists only the bases that have a vtable, which is more precise.
  SetVector<StringRef> All = Classes;
  auto TypeInfo = find_if(Table.Slots, [](const DispatchTable::Slot &Slot) {
    return isa<GlobalVariable>(Slot.Target);
  });
  bool HasTypeInfo = TypeInfo != Table.Slots.end();
  // That of a construction vtable describes only the base being constructed,
  // which is all that the object then is.
  if (HasTypeInfo && collectBases(*cast<GlobalVariable>(TypeInfo->Target), All))
    Table.Ancestors = to_vector(All);

  if (!HasMetadata && Table.Ancestors.empty())
    Table.OpenBecause = "not all of its base classes are known";
  for (StringRef Class : HasMetadata ? Classes : All)
    if (itanium::isRuntimeClass(Class))
      Table.OpenBecause =
          "the C++ runtime may call a class derived from its own";
}

bool itanium::isNamedAsVtable(const GlobalVariable &G) {
  return G.getName().starts_with("_ZTV") || G.getName().starts_with("_ZTC");
}

std::optional<DispatchTable> itanium::readVtable(GlobalVariable &G,
                                                 ArrayRef<int64_t> Mentioned) {
  auto *Group = dyn_cast<ConstantStruct>(G.getInitializer());
  if (!Group || !isNamedAsVtable(G) ||
      !all_of(Group->getType()->elements(), IsaPred<ArrayType>))
    return std::nullopt;
  DispatchTable Table{&G, DispatchTable::Cxx};
  Table.IsRelative =
      Group->getOperand(0)->getType()->getArrayElementType()->isIntegerTy(32);

  const DataLayout &DL = G.getDataLayout();
  const StructLayout &Layout = *DL.getStructLayout(Group->getType());
  int64_t Header = 2 * (Table.IsRelative ? int64_t{4} : DL.getPointerSize());
  // The address point of a vtable with no functions is its end.
  SmallVector<unsigned> ArrayOf;
  for (int64_t Offset : Mentioned) {
    if (Offset < Header ||
        Offset > static_cast<int64_t>(Layout.getSizeInBytes()))
      return std::nullopt;
    Table.Points.push_back({Offset});
    ArrayOf.push_back(Layout.getElementContainingOffset(Offset - 1));
  }

  forEachField(G, [&](int64_t Offset, Constant *Field) {
    auto *Target =
        Table.IsRelative
            ? relativeTarget(*Field)
            : dyn_cast_or_null<GlobalObject>(resolveAddress(Field, DL).start());
    if (!Target || !(isa<Function>(Target) || !classOf(*Target).empty()))
      return;
    DispatchTable::Slot &Slot = Table.Slots.emplace_back(Offset, Field, Target);
    for (auto [Index, Array] : enumerate(ArrayOf))
      if (Array == Layout.getElementContainingOffset(Offset))
        Slot.From.push_back(Index);
  });
  readClasses(Table);
  return Table;
}
