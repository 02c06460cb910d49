// Soundness: a function can be called directly, or through its address. If that
// lies only in slots of the program's own methods, the caller is bitcode, and
// either reads a known method or uses the function's signature. Native code may
// call a function whose address is anywhere else. A release runs only what
// metadata and value witness tables point to, unless a library beyond the core
// is in use: its objects may call closures as they die.

#include "query/Calls.h"
#include "abi/Libc.h"
#include "abi/swift/Callbacks.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Symbols.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static bool isOutsideCore(const GlobalValue &Declaration,
                          const LibraryImage *Core) {
  StringRef Name = Declaration.getName();
  return (isMangled(Name) || isEntryPoint(Name)) &&
         !(Core && Core->exported(Name));
}

bool swift::usesLibraryBeyondCore(const Module &M, const Solution &Solved,
                                  const LibraryImage *Core) {
  return any_of(M.global_values(), [&](const GlobalValue &G) {
    return G.isDeclaration() && Solved.isLive(G) && isOutsideCore(G, Core);
  });
}

bool swift::mayHookRuntime(const Module &M, const Solution &Solved) {
  return Solved.mayRunUnknownSwiftCode() || Solved.looksUpSymbols() ||
         any_of(M.global_values(), [](const GlobalValue &G) {
           return hasTrait(Trait::InstallsHook, G.getName());
         });
}

Calls::Calls(Module &M, const Program &P, const Solution &Solved,
             const LibraryImage *Core)
    : Solved(Solved), Core(Core), Callees(OfAnySignature + 1) {
  assert(!Solved.mayRunUnknownSwiftCode() && "every caller is in view");
  // SwiftPM gives `main` another name.
  for (GlobalVariable &G : M.globals())
    if (G.getSection() == section::Entry)
      Entry = readRelativePointer({&G}).start();
  for (Function &F : M)
    if (!Entry && isMain(F.getName()))
      Entry = &F;
  if (Solved.world().CallsMain || Solved.looksUpSymbols())
    Entry = nullptr;

  Callees[Callbacks] = {Deinits};
  Callees[CheckingCode] = {Callbacks};
  for (Function &F : M)
    if (!F.isDeclaration() && Solved.isLive(F)) {
      Functions.push_back(&F);
      NodeOf[&F] = addNode();
    }
  if (usesLibraryBeyondCore(M, Solved, Core)) {
    Callees[Deinits].push_back(Callbacks);
    Callees[Callbacks].push_back(CheckingCode);
  }

  for (Function *F : Functions)
    addAddressTaken(*F);
  for (GlobalVariable &G : M.globals())
    if (G.hasInitializer() && Solved.isLive(G) &&
        G.getSection() != "llvm.metadata")
      forEachField(G, [&](int64_t Offset, Constant *Field) {
        forEachAddress(Field, M.getDataLayout(), [&](Address At) {
          auto *F = dyn_cast<Function>(At.Base);
          std::optional<Node> Target = F ? nodeOfCallee(*F) : std::nullopt;
          const Method *Slot = P.methodIn({&G, Offset});
          if (!Target || F == Entry)
            return;
          if (Slot && !Slot->IsDestructor)
            return addSlot(*Slot, *Target);
          Node Group = Slot || servesReleases(G) ? Deinits : Callbacks;
          // The methods of a library's class are in the metadata too.
          if (Group == Deinits && isSwiftConvention(F->getCallingConv()) &&
              !hasSuffix(G, suffix::ValueWitnesses) &&
              Signature(*F).text() != "(s)")
            Group = Callbacks;
          Callees[Group].push_back(*Target);
        });
      });

  for (const ResolvedLoad &Each : Solved.resolvedLoads())
    if (auto [Found, IsNew] = Resolved.try_emplace(Each.Load, &Each);
        !IsNew && Found->second && Found->second->Lookups != Each.Lookups)
      Found->second = nullptr;
  for (Function *F : Functions)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I)) {
        if (std::optional<Node> Target = resolve(*Call)) {
          Targets[Call] = *Target;
          Callees[nodeOf(*F)].push_back(*Target);
        }
        if (mayInstallSignalHandler(*Call))
          findHandlers(*Call);
      }
}

Calls::Node Calls::addNode() {
  Callees.emplace_back();
  return Callees.size() - 1;
}

void Calls::findHandlers(const CallBase &Install) {
  if (auto *Handler = dyn_cast<Function>(Install.getArgOperand(1))) {
    if (std::optional<Node> Target = nodeOfCallee(*Handler))
      Handlers.push_back(*Target);
  } else if (!std::exchange(HasUnknownHandler, true)) {
    // A handler takes the signal's number first.
    for (Function *F : Functions)
      if (F->getCallingConv() == CallingConv::C && F != Entry &&
          !F->arg_empty() && F->getArg(0)->getType()->isIntegerTy(32) &&
          F->hasAddressTaken())
        Handlers.push_back(nodeOf(*F));
  }
}

void Calls::addAddressTaken(Function &F) {
  if ((Solved.isExposed(F) && &F != Entry) ||
      any_of(F.users(), IsaPred<GlobalAlias, GlobalIFunc>))
    Callees[Callbacks].push_back(nodeOf(F));
  // A native definition may take its place.
  if (F.isInterposable())
    Callees[nodeOf(F)].push_back(Callbacks);
  forEachAddress(F, [&](Use &Operand, Address At) {
    auto *Call = dyn_cast<CallBase>(Operand.getUser());
    auto *Taken = dyn_cast<Function>(At.Base);
    if (!Taken || (Call && Call->isCallee(&Operand)) ||
        isa<ICmpInst>(Operand.getUser()))
      return;
    if (std::optional<Node> Target = nodeOfCallee(*Taken))
      Callees[Callbacks].push_back(*Target);
  });
}

/// A call has the signature of the declaration that it sees. That is not the
/// target's if one has typed throws and the other does not throw.
void Calls::addSlot(const Method &Of, Node Target) {
  if (Of.HasUnknownSignature || !Of.HasAllSlots) {
    Callees[OfAnySignature].push_back(Target);
    return;
  }
  auto [Entry, IsNew] = GroupsOfMethod.try_emplace(&Of);
  if (IsNew)
    for (const MethodSlot &Slot : Of.Slots)
      if (Node Group = groupOf(Signature(*Slot.Body).text());
          !is_contained(Entry->second, Group))
        Entry->second.push_back(Group);
  for (Node Group : Entry->second)
    Callees[Group].push_back(Target);
}

Calls::Node Calls::groupOf(StringRef Signature) {
  auto [Found, IsNew] = SignatureGroups.try_emplace(Signature);
  if (IsNew) {
    Found->second = addNode();
    Callees.back() = {Callbacks, OfAnySignature};
  }
  return Found->second;
}

Calls::Node Calls::groupOf(const Method &Called) {
  auto [Found, IsNew] = MethodGroups.try_emplace(&Called);
  if (IsNew) {
    Found->second = addNode();
    for (const MethodSlot &Slot : Called.Slots)
      if (std::optional<Node> Target = nodeOfCallee(*Slot.Body))
        Callees.back().push_back(*Target);
  }
  return Found->second;
}

std::optional<Calls::Node> Calls::nodeOfCallee(const Function &F) const {
  if (F.isIntrinsic() || isPlaceholder(F))
    return std::nullopt;
  if (!F.isDeclaration()) {
    auto Found = NodeOf.find(&F);
    return Found == NodeOf.end() ? std::nullopt : std::optional(Found->second);
  }
  switch (callbacksOf(F.getName())) {
  case CallsBack::None:
    return std::nullopt;
  case CallsBack::Deinits:
    return Deinits;
  case CallsBack::Any:
    break;
  }
  return hasTrait(Trait::ChecksAccesses, F.getName()) || isOutsideCore(F, Core)
             ? CheckingCode
             : Callbacks;
}

std::optional<Calls::Node> Calls::resolve(const CallBase &Call) {
  Value *Callee = Call.getCalledOperand()->stripPointerCastsAndAliases();
  if (auto *F = dyn_cast<Function>(Callee))
    return nodeOfCallee(*F);
  if (auto *Asm = dyn_cast<InlineAsm>(Callee))
    return Asm->getAsmString().empty() ? std::nullopt
                                       : std::optional(Callbacks);
  if (callsValueWitness(Call))
    return Deinits;
  const ResolvedLoad *Load = Resolved.lookup(Callee);
  if (!Load || !all_of(Load->Lookups,
                       [](const Lookup &L) { return L.Found->HasAllSlots; }))
    return groupOf(Signature(Call).text());
  SmallVector<Node, 4> Methods;
  for (const Lookup &L : Load->Lookups)
    Methods.push_back(groupOf(*L.Found));
  Callees.push_back(std::move(Methods));
  return Callees.size() - 1;
}

std::optional<Calls::Node> Calls::targetOf(const CallBase &Call) const {
  auto Found = Targets.find(&Call);
  return Found == Targets.end() ? std::nullopt : std::optional(Found->second);
}
