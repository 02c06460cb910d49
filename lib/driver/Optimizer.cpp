#include "driver/Optimizer.h"
#include "abi/rust/Backtraces.h"
#include "abi/swift/Dialect.h"
#include "ir/Text.h"
#include "passes/remove/Passes.h"
#include "report/Formats.h"
#include "support/System.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;

static Error writeGraph(StringRef Path, const CausedGraph &G) {
  return writeFile(Path, [&](raw_ostream &OS) { printGraph(OS, G); });
}

Error Optimizer::run(Module &M, World Seen) {
  TimeTraceScope Timer("xlto");
  Outside = std::move(Seen);
  if (Opts.DropsRustBacktraces)
    dropRustBacktraces(M);
  completeWorld(M);
  std::optional<RemarkListener> Listener;
  if (recorder())
    Listener.emplace(M.getContext(), Record.remarks());
  auto Answer = [&](const Solution &Solved) {
    return answer(Solved.graph(), &M);
  };
  bool IsAsked = recorder() || !Opts.EmitIR.empty();
  return runPasses(M, Outside, Opts.Passes, Log, Warn,
                   IsAsked ? GraphObserver(Answer) : nullptr);
}

void Optimizer::sweep(Module &M) {
  TimeTraceScope Timer("xlto sweep");
  Outside.addRootsOf(M);
  if (!Opts.wantsReport())
    return runLatePasses(M, Outside, Opts.Passes, Log);
  RemarkListener Listener(M.getContext(), Record.remarks());
  runLatePasses(M, Outside, Opts.Passes, Log);
  Record.addOptimized(M);
}

/// An option that the user has given is not offered.
void Optimizer::addIcuSavings(const native::LiftedObjects::IcuTable &Table,
                              const Liveness &Live) {
  std::vector<icu::Item> Items;
  for (const auto &Each : Table.Entries)
    for (const auto &Form : Each)
      if (Live.isLive(Form.Node))
        Items.push_back(Form.Contents);
  auto SizeWith = [&](const icu::Choice &Chosen) {
    auto Package =
        expectedToOptional(icu::filterPackage(Table.Bytes, Items, Chosen));
    return Package ? Package->size() : SIZE_MAX;
  };
  size_t Whole = SizeWith({});
  if (!Opts.Icu.Locales)
    Record.addSaving(Cause::AllLocales,
                     Whole - std::min(Whole, SizeWith({.Locales = {{"en"}}})));
  if (!Opts.Icu.Charsets)
    Record.addSaving(
        Cause::AllCharsets,
        Whole - std::min(Whole,
                         SizeWith({.Charsets = std::vector<std::string>()})));
}

void Optimizer::runOnNative(native::Linked *Link) {
  TimeTraceScope Timer("xlto native");
  native::LiftedObjects Lifted;
  if (Link) {
    Link->CapturesSlots = !HasReadAllBitcode || Outside.CapturesSlots;
    note(Link->CallsAnySlot, Outside.UnreadCalls);
    note(Link->CallsAnySlot, Outside.PatchedSwift);
    Lifted = native::liftNative(*Link, !OpenQuestions.empty() ||
                                           !Opts.EmitIR.empty() ||
                                           Opts.wantsReport());
  }
  answerFromNative(Lifted.G);
  if (!Link)
    return;
  Liveness Live(Lifted.G);
  if (Opts.wantsReport())
    Record.addNative(Lifted.G, Lifted.Generated);
  if (Opts.wantsReport() && Lifted.Icu)
    addIcuSavings(*Lifted.Icu, Live);
  if (!Opts.EmitIR.empty() && Opts.EmitIR != "-") {
    SmallString<128> Path(Opts.EmitIR);
    sys::path::replace_extension(Path, "native.xir");
    if (Error Failure = writeGraph(Path, Lifted.G))
      Warn(toString(std::move(Failure)));
  }
  pruneNative(Lifted, Live, Log);
  foldWasmFunctions(*Link, Log);
}

void Optimizer::trimGenerated(StringRef Object) {
  if (Opts.Passes.Chosen.ColdCode && Outside.allowsSwiftRewrites())
    dropLeafUnwindEntries(Object, Log);
}

void Optimizer::dropRustBacktraces(Module &M) {
  bool HasDropped = false;
  for (Function &F : M) {
    if (F.isDeclarationForLinker() || !F.getName().contains("backtrace"))
      continue;
    Names.add(F.getName());
    Type *Result = F.getReturnType();
    if (!(Result->isIntegerTy(1) &&
          rust::printsBacktrace(Names.of(F.getName()))) &&
        !(Result->isVoidTy() && rust::namesAddresses(Names.of(F.getName()))))
      continue;
    F.dropAllReferences();
    ReturnInst::Create(M.getContext(),
                       Result->isVoidTy() ? nullptr
                                          : Constant::getNullValue(Result),
                       BasicBlock::Create(M.getContext(), "", &F));
    HasDropped = true;
  }
  // XLTO_OPTIONS reaches every link of a build, and most have no Rust.
  if (!HasDropped && any_of(M, [](const Function &F) {
        return F.isDeclaration() && F.getName().contains("rust_eh_personality");
      }))
    Warn("--xlto-drop: Rust's standard library is not bitcode in this link, so "
         "its backtraces stay");
}

void Optimizer::keepSwiftWhole(Error Why) {
  std::string Text = toString(std::move(Why));
  if (std::exchange(KnowsItsSwift, false))
    Warn(Text + "; its Swift code is kept whole");
}

void Optimizer::noteSwiftRuntime(MemoryBufferRef Core) {
  if (std::string Version = swift::unknownVersionOf(Core); !Version.empty())
    keepSwiftWhole(swift::refuseVersion(Version));
  if (std::string Machine = native::unknownMachineOf(Core);
      !Machine.empty() && Opts.Passes.Chosen.any())
    keepSwiftWhole(swift::refuseTarget(Machine));
}

void Optimizer::completeWorld(Module &M) {
  if (swift::containsSwift(M)) {
    if (Error Unknown = swift::checkKnownAbi(M))
      keepSwiftWhole(std::move(Unknown));
    if (!Target::of(M).HasSwiftRules && Opts.Passes.Chosen.any())
      keepSwiftWhole(swift::refuseTarget(M.getTargetTriple().str()));
    Outside.HasSwiftRules = KnowsItsSwift && Target::of(M).HasSwiftRules;
  }
  if (Opts.Passes.Chosen.any()) {
    Outside.markRebound(M);
    Outside.keepMembersStarted(M);
  }
  Outside.addFactsOf(M);
  // Roots are listed by name.
  for (GlobalValue &G : M.global_values())
    if (!G.hasName())
      G.setName("unnamed");
  addKeptRoots(M);
  Outside.addRootsOf(M);
}

bool Optimizer::keeps(StringRef Name) const {
  return any_of(Opts.Keep, [&](const NamePattern &Pattern) {
    return Pattern.matches(Name, Names);
  });
}

void Optimizer::addKeptRoots(Module &M) {
  if (Opts.Keep.empty())
    return;
  std::vector<StringRef> Defined;
  for (GlobalValue &G : M.global_values())
    if (!G.isDeclarationForLinker() && !G.hasAppendingLinkage())
      Defined.push_back(G.getName());
  Names.add(Defined);

  SmallVector<GlobalValue *> Kept;
  for (const NamePattern &Pattern : Opts.Keep) {
    size_t Before = Kept.size();
    for (StringRef Name : Defined)
      if (Pattern.matches(Name, Names)) {
        Kept.push_back(M.getNamedValue(Name));
        Outside.Visible[Name] = {Cause::Kept, Pattern.text().str()};
      }
    if (Kept.size() == Before)
      Warn("--xlto-keep: '" + Pattern.text() +
           "' matches no symbol in the bitcode");
  }
  // This also keeps them from lld's --gc-sections.
  appendToUsed(M, Kept);
}

static std::string noMatch(const NamePattern &Pattern) {
  return ("'" + Pattern.text() + "' matches no symbol in the bitcode").str();
}

Error Optimizer::answer(const CausedGraph &G, Module *M) {
  if (recorder()) {
    Record.addGraph(G, M);
    Record.explainGenerics(!Opts.Passes.Chosen.Specialize
                               ? "the pass is off"
                               : Outside.PatchedSwift);
  }
  for (const NamePattern &Pattern : Opts.Why) {
    if (printWhy(outs(), Record.report(), Pattern, Opts.WhyAll))
      continue;
    std::string Suggestions = suggestNames(Record.report(), Pattern);
    if (Opts.WhyMustMatch)
      return createStringError(noMatch(Pattern) + Suggestions);
    if (HasNativeCode)
      OpenQuestions.emplace_back(&Pattern, Suggestions);
    else
      Warn("--xlto-why: " + noMatch(Pattern) + Suggestions);
  }
  outs().flush();

  return Opts.EmitIR.empty() ? Error::success() : writeGraph(Opts.EmitIR, G);
}

void Optimizer::answerFromNative(const CausedGraph &G) {
  if (OpenQuestions.empty())
    return;
  Recorder Native(Names);
  Native.addGraph(G, nullptr);
  for (const auto &[Pattern, Suggestions] : OpenQuestions)
    if (!printWhy(outs(), Native.report(), *Pattern))
      Warn("--xlto-why: " + noMatch(*Pattern) + " or in native Swift code" +
           (Suggestions.empty() ? suggestNames(Native.report(), *Pattern)
                                : Suggestions));
  outs().flush();
}

Error Optimizer::skip() { return answer({}, nullptr); }

void Optimizer::finish() const {
  if (!Opts.Bisect)
    return;
  errs() << "xlto: made " << Log.made()
         << (Log.made() == 1 ? " rewrite" : " rewrites");
  if (Log.made())
    errs() << "; the last: " << Log.last();
  errs() << '\n';
}
