#include "world/World.h"
#include "abi/Libc.h"
#include "abi/swift/Convention.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "image/References.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;

bool xlto::isScript(MemoryBufferRef File) {
  StringRef Bytes = File.getBuffer();
  // Other formats than lld's are known by a few letters, which text may have.
  return !Bytes.contains('\0') && identify_magic(Bytes) != file_magic::archive;
}

void xlto::forEachWord(StringRef Text, function_ref<void(StringRef)> Visit) {
  constexpr StringLiteral Separators = " \t\r\n\"'(){},;:=+-@%";
  for (Text = Text.ltrim(Separators); !Text.empty();
       Text = Text.ltrim(Separators)) {
    StringRef Word = Text.take_front(Text.find_first_of(Separators));
    Visit(Word);
    Text = Text.drop_front(Word.size());
  }
}

void xlto::forEachAssemblyWord(const Module &M,
                               function_ref<void(StringRef)> Visit) {
  // An operand may start with the sign of an immediate, which inline assembly
  // doubles, and so does a Swift name.
  auto VisitOperand = [&](StringRef Operand) {
    SmallVector<StringRef, 4> Words;
    SplitString(Operand, Words, "*/[]<>~#!&|^`\\");
    for (StringRef Word : Words)
      do
        Visit(Word);
      while (Word.consume_front("$"));
  };
  forEachWord(M.getModuleInlineAsm(), VisitOperand);
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I))
        if (const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
          forEachWord(Asm->getAsmString(), VisitOperand);
}

void World::addFactsOf(const Module &M) {
  CapturesSlots = any_of(M, swift::callsCapturedFunction);
  if (const NamedMDNode *Compilers = M.getNamedMetadata("llvm.ident"))
    HasOneCompiler &= all_equal(to_vector(Compilers->operands()));
  // Such code hides what it does with pointers in calls of generic functions.
  if (const NamedMDNode *Needed =
          M.getNamedMetadata("llvm.dependent-libraries"))
    for (const MDNode *Library : Needed->operands())
      if (Library->getNumOperands() == 1 &&
          Library->getOperand(0).equalsStr(swift::library::OnoneSupport)) {
        note(PatchedSwift, "a Swift module is not optimized");
        // A debugger finds types by their records.
        note(WalksSections, "a Swift module is not optimized");
      }
  for (const Function &F : M)
    if (!F.isDeclarationForLinker() && swift::isListedInRuntime(F.getName()))
      note(PatchedSwift, "the program defines " + F.getName());
}

void World::noteUnreadCalls(const Twine &Why) {
  note(UnknownSwiftCode, Why);
  note(UnreadCalls, Why);
}

void World::notePatching(const Twine &Why) {
  note(PatchedTables, Why);
  note(PatchedSwift, Why);
}

void World::markRebound(Module &M) const {
  for (Function &F : M) {
    if (F.isDeclaration() && Rebound.contains(F.getName()))
      forgetMeaningOf(F);
    // LLVM would call that variant in place of this one and a `memset`.
    if (constexpr StringLiteral Zeroed = "alloc-variant-zeroed";
        F.hasFnAttribute(Zeroed) &&
        (isRebound(F) ||
         Rebound.contains(F.getFnAttribute(Zeroed).getValueAsString())))
      F.removeFnAttr(Zeroed);
  }
}

void World::keepMembersStarted(Module &M) const {
  if (StartsMember.empty())
    return;
  SetVector<Constant *> Reached;
  for (GlobalValue &G : M.global_values())
    if (!G.isDeclaration() && !G.isDiscardableIfUnused())
      Reached.insert(&G);
  auto Visit = [&](User &By) {
    for (Value *Operand : By.operands())
      if (isa_and_nonnull<Constant>(Operand) && !isa<ConstantData>(Operand))
        Reached.insert(cast<Constant>(Operand));
  };
  for (size_t At = 0; At < Reached.size(); ++At) {
    Constant *Next = Reached[At];
    Visit(*Next);
    if (auto *F = dyn_cast<Function>(Next))
      for_each(instructions(*F), Visit);
    if (isa<GlobalValue>(Next) && StartsMember.contains(Next->getName()))
      appendToUsed(M, new GlobalVariable(
                          M, Next->getType(), /*isConstant=*/true,
                          GlobalValue::InternalLinkage, Next, "xlto.starts"));
  }
}

void World::addRootsOf(const Module &M) {
  auto Add = [&](const GlobalValue &G, const Cause &Why) {
    Visible.try_emplace(G.getName(), Why);
    ExportedByDefault.erase(G.getName());
  };
  auto IsSwifts = [&](const GlobalValue &G) {
    return HasSwiftRules && swift::isPinnedByCompiler(G);
  };

  forEachAssemblyWord(M, [&](StringRef Word) {
    if (const GlobalValue *G = M.getNamedValue(Word))
      Add(*G, {Cause::NamedIn, "assembly"});
  });

  SmallVector<GlobalValue *> Used;
  collectUsedGlobalVariables(M, Used, /*CompilerUsed=*/false);
  collectUsedGlobalVariables(M, Used, /*CompilerUsed=*/true);
  for (const GlobalValue *G : Used)
    if (!IsSwifts(*G))
      Add(*G, {Cause::MarkedUsed});

  for (const GlobalValue &G : M.global_values()) {
    if (G.isDeclarationForLinker() || G.getSection() == "llvm.metadata")
      continue;
    if (const auto *F = dyn_cast<Function>(&G);
        F && F->hasFnAttribute("wasm-export-name"))
      Visible[G.getName()] = {Cause::Interface};
    if (G.hasAppendingLinkage())
      Add(G, {Cause::Constructor});
    else if (swift::sectionOf(G) == swift::Section::Other)
      Add(G, {Cause::InSection, G.getSection().str()});
    else if (!G.hasSection() && hasOwnSection(G))
      Add(G, {Cause::InPragmaSection});
    else if (!G.hasLocalLinkage() && !IsSwifts(G))
      Add(G, {Cause::LibraryCall});
  }

  if (!UnknownSwiftCode.empty())
    return;
  for (const GlobalValue &G : M.global_values())
    if (G.isDeclaration() && !G.use_empty() && swift::isMangled(G.getName()) &&
        !swift::isInToolchainModule(G.getName())) {
      UnknownSwiftCode =
          (G.getName() + " is defined outside the bitcode").str();
      return;
    }
}
