#include "passes/Optimizer.h"
#include "abi/swift/Dialect.h"
#include "ir/Text.h"
#include "passes/Pipeline.h"
#include "passes/PruneNative.h"
#include "report/Why.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;

static Error writeGraph(StringRef Path, const Graph &G) {
  return writeToOutput(Path, [&](raw_ostream &OS) {
    printGraph(OS, G);
    return Error::success();
  });
}

Error Optimizer::run(Module &M, World Seen, ArrayRef<StringRef> Defined) {
  TimeTraceScope Timer("xlto");
  Outside = std::move(Seen);
  completeWorld(M);
  auto Report = [&](const Solution &Solved) {
    return report(Solved.graph(), Solved.liveness(), Defined);
  };
  bool IsAsked = !Opts.Why.empty() || !Opts.EmitIR.empty();
  return runPasses(M, Outside, Opts, Log, Warn,
                   IsAsked ? GraphObserver(Report) : nullptr);
}

void Optimizer::sweep(Module &M) {
  TimeTraceScope Timer("xlto sweep");
  Outside.addRootsOf(M);
  runLatePasses(M, Outside, Opts, Log, nullptr);
}

void Optimizer::runOnNative(std::optional<native::Linked> Link) {
  TimeTraceScope Timer("xlto native");
  native::LiftedObjects Lifted;
  if (Link)
    Lifted = native::liftNative(*Link,
                                !OpenQuestions.empty() || !Opts.EmitIR.empty());
  Liveness Live(Lifted.G);
  for (const NamePattern *Pattern : OpenQuestions)
    if (Error NoMatch = printWhy(outs(), Lifted.G, Live, *Pattern, Names))
      Warn("--xlto-why: " + toString(std::move(NoMatch)) +
           " or in native Swift code");
  outs().flush();
  if (!Link)
    return;
  if (!Opts.EmitIR.empty() && Opts.EmitIR != "-") {
    SmallString<128> Path(Opts.EmitIR);
    sys::path::replace_extension(Path, "native.xir");
    if (Error Failure = writeGraph(Path, Lifted.G))
      Warn(toString(std::move(Failure)));
  }
  pruneNative(Lifted, Live, Log);
}

void Optimizer::completeWorld(Module &M) {
  if (swift::containsSwift(M)) {
    if (Error Unknown = swift::checkKnownAbi(M))
      Warn(toString(std::move(Unknown)) + "; its Swift code is kept whole");
    else
      Outside.HasSwiftRules = swift::isKnownTarget(M.getTargetTriple());
  }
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
        Outside.Visible[Name] = ("kept by --xlto-keep=" + Pattern.text()).str();
      }
    if (Kept.size() == Before)
      Warn("--xlto-keep: '" + Pattern.text() +
           "' matches no symbol in the bitcode");
  }
  // This also keeps them from lld's --gc-sections.
  appendToUsed(M, Kept);
}

Error Optimizer::report(const Graph &G, const Liveness &Live,
                        ArrayRef<StringRef> Defined) {
  std::vector<StringRef> Dropped;
  copy_if(Defined, std::back_inserter(Dropped),
          [&](StringRef Name) { return !G.find(Name); });
  for (const NamePattern &Pattern : Opts.Why)
    if (Error NoMatch = printWhy(outs(), G, Live, Pattern, Names, Dropped)) {
      if (Opts.WhyMustMatch)
        return NoMatch;
      std::string Message = toString(std::move(NoMatch));
      if (HasNativeCode)
        OpenQuestions.push_back(&Pattern);
      else
        Warn("--xlto-why: " + Message);
    }
  outs().flush();

  return Opts.EmitIR.empty() ? Error::success() : writeGraph(Opts.EmitIR, G);
}

Error Optimizer::skip() {
  Graph Empty;
  return report(Empty, Liveness(Empty), {});
}

void Optimizer::finish() const {
  if (!Opts.Bisect)
    return;
  errs() << "xlto: made " << Log.made()
         << (Log.made() == 1 ? " rewrite" : " rewrites");
  if (Log.made())
    errs() << "; the last: " << Log.last();
  errs() << '\n';
}
