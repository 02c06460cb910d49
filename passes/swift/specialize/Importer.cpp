#include "passes/swift/specialize/Importer.h"
#include "abi/swift/Runtime.h"
#include "passes/repair/Repairs.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace xlto;

static bool isResponse(Type *Ty, Type *Word) {
  auto *Struct = dyn_cast<StructType>(Ty);
  return Struct && !Struct->isLiteral() && Struct->getNumElements() == 2 &&
         Struct->getElementType(0)->isPointerTy() &&
         Struct->getElementType(1) == Word;
}

Importer::Importer(Module &M, swift::StandardLibrary &Library)
    : M(M), Library(Library) {
  Type *Word = M.getDataLayout().getIntPtrType(M.getContext());
  auto Accessor = find_if(M, [&](const Function &F) {
    return F.getCallingConv() == CallingConv::Swift &&
           isResponse(F.getReturnType(), Word);
  });
  LLVMContext &Context = M.getContext();
  Response = Accessor != M.end()
                 ? cast<StructType>(Accessor->getReturnType())
                 : StructType::create("swift.metadata_response",
                                      PointerType::getUnqual(Context), Word);
}

/// The two modules name their types apart, and only this one is in signatures.
Type *Importer::remapType(Type *Ty) {
  if (auto *Signature = dyn_cast<FunctionType>(Ty))
    return FunctionType::get(remapType(Signature->getReturnType()),
                             Signature->params(), Signature->isVarArg());
  return isResponse(Ty, Response->getElementType(1)) &&
                 Ty->getStructName().starts_with("swift.metadata_response")
             ? Response
             : Ty;
}

/// A private symbol of the program's gives up the name.
GlobalValue *Importer::findDeclaration(StringRef Name) {
  GlobalValue *Old = M.getNamedValue(Name);
  if (!Old || !Old->hasLocalLinkage())
    return Old;
  Old->setName(Name + ".0");
  return nullptr;
}

GlobalValue *Importer::declareData(const Twine &Name) {
  if (GlobalValue *Old = findDeclaration(Name.str()))
    return Old;
  return new GlobalVariable(M, Type::getInt8Ty(M.getContext()),
                            /*isConstant=*/false, GlobalValue::ExternalLinkage,
                            nullptr, Name);
}

Function *Importer::declareFunction(const Twine &Name, FunctionType *Type,
                                    CallingConv::ID Convention) {
  if (auto *Old = dyn_cast_or_null<Function>(findDeclaration(Name.str())))
    return Old;
  Function *New = Function::Create(Type, GlobalValue::ExternalLinkage, Name, M);
  New->setCallingConv(Convention);
  return New;
}

GlobalValue *Importer::startCopy(GlobalValue &G) {
  auto Linkage = G.hasPrivateLinkage() ? GlobalValue::PrivateLinkage
                                       : GlobalValue::InternalLinkage;
  GlobalValue *Copy = nullptr;
  if (auto *Data = dyn_cast<GlobalVariable>(&G)) {
    auto *Variable = new GlobalVariable(M, G.getValueType(), Data->isConstant(),
                                        Linkage, nullptr, G.getName());
    Variable->setAlignment(Data->getAlign());
    Variable->setSection(Data->getSection());
    Variable->setUnnamedAddr(Data->getUnnamedAddr());
    Copy = Variable;
  } else {
    Copy = Function::Create(cast<FunctionType>(remapType(G.getValueType())),
                            Linkage, G.getName(), M);
  }
  Unfinished.emplace_back(&G, Copy);
  return Copy;
}

Value *Importer::materialize(Value *V) {
  auto *G = dyn_cast<GlobalValue>(V);
  if (!G)
    return nullptr;
  GlobalValue *&Own = Imported[G];
  if (Own)
    return Own;
  auto *F = dyn_cast<Function>(G);
  StringRef Name = G->getName();
  if (!G->isDeclaration() && !Library.exports(*G->getParent(), Name)) {
    // The analyses know these helpers by their names.
    Own = swift::hasTrait(swift::Trait::InstantiatesName, Name)
              ? M.getFunction(Name)
              : nullptr;
    return Own ? Own : Own = startCopy(*G);
  }
  if (!F)
    return Own = declareData(Name);
  Own = findDeclaration(Name);
  if (Own)
    return Own;
  Function *New =
      declareFunction(Name, cast<FunctionType>(remapType(F->getFunctionType())),
                      F->getCallingConv());
  New->setAttributes(F->getAttributes());
  admitCaptures(*New);
  return Own = New;
}

void Importer::finishCopies() {
  while (!Unfinished.empty()) {
    auto [From, To] = Unfinished.pop_back_val();
    ValueToValueMapTy Map;
    if (auto *Data = dyn_cast<GlobalVariable>(From)) {
      cast<GlobalVariable>(To)->setInitializer(
          MapValue(Data->getInitializer(), Map, RF_None, this, this));
      continue;
    }
    // The cache checks what it gives, and this bitcode was verified.
    cantFail(From->materialize());
    auto *Copy = cast<Function>(To);
    for (auto [Old, New] : zip(cast<Function>(From)->args(), Copy->args()))
      Map[&Old] = &New;
    SmallVector<ReturnInst *> Returns;
    GlobalValue::LinkageTypes Linkage = Copy->getLinkage();
    Copy->setLinkage(GlobalValue::ExternalLinkage);
    CloneFunctionInto(Copy, cast<Function>(From), Map,
                      CloneFunctionChangeType::ClonedModule, Returns, "",
                      nullptr, this, this);
    Copy->setLinkage(Linkage);
    admitCaptures(*Copy);
  }
}

GlobalValue *Importer::import(GlobalValue &G) {
  if (G.getParent() == &M)
    return &G;
  if (!isa<Function>(G) ||
      (G.isDeclaration() && !Library.image()->exported(G.getName())))
    return nullptr;
  auto *Own = cast<GlobalValue>(materialize(&G));
  finishCopies();
  return Own;
}

Function *Importer::bodyOf(const Function &Declaration) {
  auto [Entry, IsNew] = Bodies.try_emplace(&Declaration);
  if (!IsNew)
    return Entry->second;
  // The analyses learn from the symbol what such a function may do.
  StringRef Name = Declaration.getName();
  if (!Library.image() || !Library.image()->exported(Name) ||
      swift::hasHiddenEffects(Name) || !Library.bodies())
    return nullptr;
  Function *Source = Library.bodies()->getFunction(Name);
  if (!Source || Source->isDeclaration() ||
      remapType(Source->getFunctionType()) != Declaration.getFunctionType())
    return nullptr;
  Function *Copy = Entry->second = cast<Function>(startCopy(*Source));
  finishCopies();
  return Copy;
}

std::optional<swift::AsyncRecord> Importer::asyncBodyOf(const Value &Pointer) {
  StringRef Name = Pointer.getName();
  if (!Library.concurrencyImage() ||
      !Library.concurrencyImage()->exported(Name) ||
      swift::hasHiddenEffects(Name) || !Library.concurrencyBodies())
    return std::nullopt;
  std::optional<swift::AsyncRecord> Whole =
      swift::readAsyncRecord(Library.concurrencyBodies()->getNamedValue(Name));
  if (Whole) {
    Whole->Entry = cast<Function>(startCopy(*Whole->Entry));
    finishCopies();
  }
  return Whole;
}
