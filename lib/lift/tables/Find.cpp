#include "abi/itanium/Vtables.h"
#include "abi/rust/Vtables.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "image/References.h"
#include "lift/tables/FrontEnd.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace xlto;

bool tables::isOwnFunction(const Function &F) {
  return !F.isDeclaration() && F.hasLocalLinkage() &&
         !swift::isMangled(F.getName()) &&
         !swift::isSwiftConvention(F.getCallingConv()) &&
         !swift::isHelper(F.getName()) && !swift::isPlaceholder(F);
}

bool tables::applyTo(const Module &M, const World &Outside) {
  if (!Target::of(M).HasTableRules || !Outside.PatchedTables.empty())
    return false;
  return any_of(M, [](const Function &F) {
    return isOwnFunction(F) && F.hasAddressTaken();
  });
}

/// Returns false if a use is not a plain address.
static bool collectOffsets(GlobalVariable &G, const DataLayout &DL,
                           SmallVectorImpl<int64_t> &Offsets) {
  SmallVector<Value *> Pending{&G};
  while (!Pending.empty()) {
    Value *Pointer = Pending.pop_back_val();
    for (User *By : Pointer->users()) {
      if (isa<GEPOperator, GlobalAlias>(By) && isa<Constant>(By)) {
        Pending.push_back(By);
        continue;
      }
      Address At =
          resolveAddress(isa<GetElementPtrInst>(By) ? By : Pointer, DL);
      if (!At)
        return false;
      Offsets.push_back(At.Offset);
    }
  }
  return true;
}

std::vector<DispatchTable> tables::findDispatchTables(Module &M,
                                                      const World &Outside) {
  std::vector<DispatchTable> Tables;
  for (GlobalVariable &G : M.globals()) {
    if (!G.isConstant() || !G.hasLocalLinkage() || hasOwnSection(G) ||
        !isa<ConstantStruct>(G.getInitializer()) || Outside.sees(G))
      continue;
    G.removeDeadConstantUsers();
    SmallVector<int64_t> Mentioned;
    if (!collectOffsets(G, M.getDataLayout(), Mentioned))
      continue;
    sort(Mentioned);
    Mentioned.erase(unique(Mentioned), Mentioned.end());
    if (auto Table = itanium::readVtable(G, Mentioned))
      Tables.push_back(std::move(*Table));
    else if (auto Table = rust::readVtable(G);
             Table && Mentioned.size() == 1 && Mentioned[0] == 0)
      Tables.push_back(std::move(*Table));
  }
  return Tables;
}
