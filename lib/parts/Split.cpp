// Definitions move to their parts as they are. Then each part's references to
// the others become declarations, made on demand, so the work is linear however
// many parts there are.
//
// A local symbol that another part needs becomes global and hidden, which the
// output turns into a local one again. If a native file could have its name, as
// with C's `static`, it stays local and gets a hidden alias. Either way it
// keeps its name and section, which debuggers and ordering files know it by.

#include "parts/Split.h"
#include "parts/DebugUnits.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;

static void moveInto(Module &Part, GlobalValue &G) {
  G.removeFromParent();
  if (auto *F = dyn_cast<Function>(&G))
    Part.getFunctionList().push_back(F);
  else if (auto *Variable = dyn_cast<GlobalVariable>(&G))
    Part.insertGlobalVariable(Variable);
  else if (auto *Alias = dyn_cast<GlobalAlias>(&G))
    Part.insertAlias(Alias);
  else
    Part.insertIFunc(cast<GlobalIFunc>(&G));

  if (auto *Object = dyn_cast<GlobalObject>(&G);
      Object && Object->hasComdat()) {
    Comdat *Group = Part.getOrInsertComdat(Object->getComdat()->getName());
    Group->setSelectionKind(Object->getComdat()->getSelectionKind());
    Object->setComdat(Group);
  }
}

/// A short constant can be copied into the code that reads it.
static bool isWorthShowing(const GlobalVariable &G) {
  constexpr uint64_t MaxBytes = 256;
  return G.isConstant() && G.hasDefinitiveInitializer() &&
         G.getDataLayout().getTypeAllocSize(G.getValueType()) <= MaxBytes &&
         isPlainData(*G.getInitializer());
}

static GlobalObject &declareLike(GlobalValue &G, Module &Part) {
  if (auto *Signature = dyn_cast<FunctionType>(G.getValueType())) {
    Function *New = Function::Create(Signature, GlobalValue::ExternalLinkage,
                                     G.getAddressSpace(), "", &Part);
    if (const auto *F = dyn_cast<Function>(&G)) {
      New->setAttributes(F->getAttributes());
      New->setCallingConv(F->getCallingConv());
      New->setAlignment(F->getAlign());
    }
    return *New;
  }
  auto *New =
      new GlobalVariable(Part, G.getValueType(), /*isConstant=*/false,
                         GlobalValue::ExternalLinkage, nullptr, "", nullptr,
                         G.getThreadLocalMode(), G.getAddressSpace());
  if (auto *Variable = dyn_cast<GlobalVariable>(&G)) {
    New->copyAttributesFrom(Variable);
    New->setConstant(Variable->isConstant());
    if (isWorthShowing(*Variable)) {
      New->setInitializer(Variable->getInitializer());
      New->setLinkage(GlobalValue::AvailableExternallyLinkage);
    }
  } else {
    New->setAlignment(Align(1));
  }
  return *New;
}

namespace {

class Splitter final : ValueMaterializer {
public:
  Splitter(Module &Whole, const StringSet<> &Unique, FormerNames &Former)
      : Whole(Whole), Unique(Unique), Former(Former), Units(Whole) {
    // Mapping a part replaces its own attachments with copies.
    for (GlobalVariable &G : Whole.globals())
      if (MDNode *Entry = G.getMetadata(LLVMContext::MD_dbg);
          Entry && G.hasLocalLinkage())
        DebugEntries[&G] = Entry;
  }

  /// Makes the part stand alone. All definitions must have been moved.
  void complete(Module &Part, bool IsShared) {
    Current = &Part;
    ValueToValueMapTy Map;
    ValueMapper Mapper(Map, RF_IgnoreMissingLocals, nullptr, this);
    SmallVector<GlobalValue *> Defined(
        make_pointer_range(Part.global_values()));
    for (GlobalValue *G : Defined)
      remap(*G, Mapper);
    copyNamedMetadata(IsShared, Mapper);
    mapAttachments(Mapper);
    Units.addTo(Part, IsShared, Map, Mapper);
    mapAttachments(Mapper);
  }

private:
  void remap(GlobalValue &G, ValueMapper &Mapper) {
    if (auto *F = dyn_cast<Function>(&G))
      return Mapper.remapFunction(*F);
    G.setOperand(0, Mapper.mapValue(*G.getOperand(0)));
    if (auto *Object = dyn_cast<GlobalObject>(&G))
      Unmapped.push_back(Object);
  }

  /// The mapper cannot be called while it asks for a declaration.
  void mapAttachments(ValueMapper &Mapper) {
    while (!Unmapped.empty())
      for (GlobalObject *G : std::exchange(Unmapped, {})) {
        if (auto *Variable = dyn_cast<GlobalVariable>(G))
          Units.noteVariable(*Variable);
        Mapper.remapGlobalObjectMetadata(*G);
      }
  }

  void copyNamedMetadata(bool IsShared, ValueMapper &Mapper) {
    SmallVector<Module::ModuleFlagEntry> Flags;
    Whole.getModuleFlagsMetadata(Flags);
    for (const Module::ModuleFlagEntry &Flag : Flags) {
      // These speak of how the inputs were made, or of a whole program.
      constexpr StringLiteral Spent[] = {"ThinLTO", "EnableSplitLTOUnit",
                                         "UnifiedLTO", "Virtual Function Elim"};
      StringRef Key = Flag.Key->getString();
      if (!is_contained(Spent, Key) && (IsShared || Key != "CG Profile"))
        Current->addModuleFlag(Flag.Behavior, Key,
                               Mapper.mapMetadata(*Flag.Val));
    }
    for (const NamedMDNode &List : Whole.named_metadata())
      if (IsShared && &List != Whole.getModuleFlagsMetadata() &&
          List.getName() != "llvm.dbg.cu")
        for (const MDNode *Node : List.operands())
          Current->getOrInsertNamedMetadata(List.getName())
              ->addOperand(Mapper.mapMDNode(*Node));
  }

  Value *materialize(Value *V) override {
    auto *G = dyn_cast<GlobalValue>(V);
    if (!G || G->getParent() == Current)
      return G;
    GlobalValue &Symbol = G->isDeclarationForLinker() ? *G : expose(*G);
    GlobalObject &New = declareLike(*G, *Current);
    New.setName(Symbol.getName());
    if (G->hasExternalWeakLinkage())
      New.setLinkage(GlobalValue::ExternalWeakLinkage);
    New.setVisibility(Symbol.getVisibility());
    New.setDSOLocal(Symbol.isDSOLocal());
    New.setUnnamedAddr(G->getUnnamedAddr());
    if (G->isDeclaration())
      New.copyMetadata(cast<GlobalObject>(G), 0);
    else if (MDNode *Entry = DebugEntries.lookup(G))
      New.addMetadata(LLVMContext::MD_dbg, *Entry);
    Unmapped.push_back(&New);
    return &New;
  }

  /// The symbol by which other parts reach a definition.
  GlobalValue &expose(GlobalValue &G) {
    // Its own part may have no use for it.
    if (G.hasLinkOnceLinkage())
      G.setLinkage(GlobalValue::getWeakLinkage(G.hasLinkOnceODRLinkage()));
    if (!G.hasLocalLinkage() && !isBoundEarly(G, Whole))
      return G;
    GlobalValue *&Symbol = Aliases[&G];
    if (Symbol)
      return *Symbol;
    Symbol = &G;
    if (!G.hasLocalLinkage() ||
        (!Unique.contains(G.getName()) && !Former.contains(G.getName()))) {
      // Demanglers and symbolizers know ThinLTO's suffix.
      std::string Name = (G.getName() + ".llvm.0").str();
      replace(Name, '@', '.');
      Symbol = GlobalAlias::create(GlobalValue::ExternalLinkage, Name, &G);
      Symbol->setThreadLocalMode(G.getThreadLocalMode());
      Symbol->setUnnamedAddr(G.getUnnamedAddr());
      Former[Symbol->getName()] = G.getName();
    }
    Symbol->setLinkage(GlobalValue::ExternalLinkage);
    Symbol->setVisibility(GlobalValue::HiddenVisibility);
    return *Symbol;
  }

  Module &Whole;
  const StringSet<> &Unique;
  FormerNames &Former;
  DebugUnits Units;
  DenseMap<const GlobalValue *, MDNode *> DebugEntries;
  DenseMap<const GlobalValue *, GlobalValue *> Aliases;
  Module *Current = nullptr;
  SmallVector<GlobalObject *> Unmapped;
};

/// llvm.used or llvm.compiler.used, of which each part needs its own.
class UsedList {
public:
  UsedList(Module &M, bool IsForCompiler) : IsForCompiler(IsForCompiler) {
    if (auto *List = collectUsedGlobalVariables(M, Members, IsForCompiler))
      List->eraseFromParent();
  }

  /// Once the members have moved. A declaration is listed in the shared part.
  void rebuild(ArrayRef<Module *> Parts) const {
    DenseMap<const Module *, SmallVector<GlobalValue *>> ByPart;
    for (GlobalValue *G : Members)
      ByPart[G->isDeclarationForLinker() ? Parts[SharedPart] : G->getParent()]
          .push_back(G);
    for (Module *Part : Parts)
      (IsForCompiler ? appendToCompilerUsed : appendToUsed)(*Part,
                                                            ByPart[Part]);
  }

private:
  bool IsForCompiler;
  SmallVector<GlobalValue *> Members;
};

} // namespace

SplitModule xlto::splitModule(Module &M, unsigned Count,
                              const GlobalSet &Pinned,
                              const StringSet<> &Unique) {
  TimeTraceScope Timer("xlto split");
  // CFI has since made these for thin modules, of which there are none.
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases()))
    if (!Alias.getAliaseeObject() && Alias.use_empty())
      Alias.eraseFromParent();
  GlobalSet Fixed = findNamedInAssembly(M);
  SplitModule Out{.Former = giveStableNames(M, Fixed)};
  Fixed.insert_range(Pinned);
  UsedList Lists[] = {{M, false}, {M, true}};
  Splitter Parts(M, Unique, Out.Former);

  for (auto [Index, Members] : enumerate(partition(M, Count, Fixed))) {
    auto *Part =
        new Module(("ld-temp." + Twine(Index) + ".o").str(), M.getContext());
    Part->setDataLayout(M.getDataLayout());
    Part->setTargetTriple(M.getTargetTriple());
    for (GlobalValue *G : Members)
      moveInto(*Part, *G);
    Out.Parts.push_back(Part);
  }
  Out.Parts[SharedPart]->setModuleInlineAsm(M.getModuleInlineAsm());
  for (const UsedList &List : Lists)
    List.rebuild(Out.Parts);
  for (auto [Index, Part] : enumerate(Out.Parts))
    Parts.complete(*Part, Index == SharedPart);
  return Out;
}
