// A compile unit lists its variables, enumerations, imports and macros. If each
// part copied those lists, debug information would grow with the number of
// parts. So the shared part has them. Another lists only what its own code
// needs for a debugger to find names: the variables that it uses, and the
// modules and namespaces that were imported.

#include "parts/DebugUnits.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace xlto;

DebugUnits::DebugUnits(const Module &Whole) {
  DenseSet<const Metadata *> Attached;
  for (const GlobalVariable &G : Whole.globals()) {
    SmallVector<DIGlobalVariableExpression *, 1> Entries;
    G.getDebugInfo(Entries);
    Attached.insert_range(Entries);
  }
  const NamedMDNode *List = Whole.getNamedMetadata("llvm.dbg.cu");
  for (unsigned At = 0; List && At < List->getNumOperands(); ++At) {
    Unit &U = Units.emplace_back(cast<DICompileUnit>(List->getOperand(At)));
    for (DIGlobalVariableExpression *Entry : U.Node->getGlobalVariables())
      if (Attached.contains(Entry))
        UnitOfVariable[Entry] = At;
      else
        U.Variables.push_back(Entry);
    U.Node->replaceGlobalVariables(nullptr);
  }
}

void DebugUnits::noteVariable(const GlobalVariable &G) {
  SmallVector<DIGlobalVariableExpression *, 1> Entries;
  G.getDebugInfo(Entries);
  for (DIGlobalVariableExpression *Entry : Entries)
    if (auto Found = UnitOfVariable.find(Entry); Found != UnitOfVariable.end())
      Units[Found->second].Variables.push_back(Entry);
}

static void keepOnlyImportedModules(DICompileUnit &Node) {
  SmallVector<Metadata *> Imports;
  for (DIImportedEntity *Import : Node.getImportedEntities())
    if (Import && Import->getTag() == dwarf::DW_TAG_imported_module)
      Imports.push_back(Import);
  Node.replaceImportedEntities(MDTuple::get(Node.getContext(), Imports));
  Node.replaceEnumTypes(nullptr);
  Node.replaceRetainedTypes(nullptr);
  Node.replaceMacros(nullptr);
}

void DebugUnits::addTo(Module &Part, bool IsShared, ValueToValueMapTy &Map,
                       ValueMapper &Mapper) {
  for (Unit &U : Units)
    if (IsShared || !U.Variables.empty()) {
      MDNode *List =
          MDTuple::get(Part.getContext(), std::exchange(U.Variables, {}));
      cast<DICompileUnit>(Mapper.mapMDNode(*U.Node))
          ->replaceGlobalVariables(cast<MDTuple>(Mapper.mapMDNode(*List)));
    }
  for (Unit &U : Units) {
    if (std::optional<Metadata *> Copy = Map.getMappedMD(U.Node))
      Part.getOrInsertNamedMetadata("llvm.dbg.cu")
          ->addOperand(cast<MDNode>(*Copy));
    if (IsShared)
      keepOnlyImportedModules(*U.Node);
    U.Variables.clear();
  }
}
