#include "abi/swift/StaticTables.h"
#include "abi/swift/Layout.h"
#include "abi/swift/Symbols.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/ConstantFold.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

Constant *swift::foldAccessorCall(CallBase &Call) {
  Function *Accessor = Call.getCalledFunction();
  if (!Accessor || Accessor->isDeclaration() || Accessor->isInterposable() ||
      !hasSuffix(*Accessor, "Ma"))
    return nullptr;
  auto *Return = dyn_cast<ReturnInst>(&Accessor->front().front());
  return Return ? dyn_cast_or_null<Constant>(Return->getReturnValue())
                : nullptr;
}

Constant *swift::asStaticTable(Value *V, const DataLayout &DL) {
  if (auto *Extract = dyn_cast<ExtractValueInst>(V))
    if (auto *Call = dyn_cast<CallBase>(Extract->getAggregateOperand()))
      if (Constant *Response = foldAccessorCall(*Call))
        V = ConstantFoldExtractValueInstruction(Response,
                                                Extract->getIndices());
  auto *C = dyn_cast_or_null<Constant>(V);
  Address At =
      C && C->getType()->isPointerTy() ? resolveAddress(C, DL) : Address{};
  bool IsTable = At && isa<GlobalVariable>(At.Base) &&
                 (hasSuffix(*At.Base, "N") || hasSuffix(*At.Base, "Mf") ||
                  hasSuffix(*At.Base, "WP"));
  return IsTable ? C : nullptr;
}

/// Whether this word of a writable table keeps its initial value.
static bool isNeverWritten(Address At, const Program &P) {
  if (P.methodIn(At))
    return true;
  if (const Nominal *Type = P.nominal(At.Base))
    return Type->IsClass &&
           At == Type->Metadata + layout::metadata::ValueWitnesses;
  // An inherited conformance that is not filled in lazily is a plain table.
  const Conformance *C = P.conformance(At.Base);
  const Protocol *Proto =
      C && C->Table == At.Base ? P.protocol(C->Proto) : nullptr;
  const auto *R = Proto ? Proto->requirementAt(At.Offset) : nullptr;
  GlobalValue *Inherited =
      R && R->IsInherited ? readPointer(At).start() : nullptr;
  return Inherited && hasSuffix(*Inherited, "WP");
}

Constant *swift::foldTableLoad(LoadInst &Load, const Program &P) {
  const DataLayout &DL = Load.getDataLayout();
  Address At = resolveAddress(Load.getPointerOperand(), DL);
  GlobalVariable *Table = definedVariable(At.Base);
  if (!Table || !Load.isSimple() ||
      !(Table->isConstant() ||
        (Load.getType()->isPointerTy() && isNeverWritten(At, P))))
    return nullptr;
  return ConstantFoldLoadFromConst(Table->getInitializer(), Load.getType(),
                                   APInt(64, At.Offset, /*isSigned=*/true), DL);
}
