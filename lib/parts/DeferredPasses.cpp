// LLVM's full LTO pipeline has two halves. The first needs the whole program:
// it propagates constants, optimizes globals and inlines. The second, which
// takes longer, cleans up one function at a time, and so can run in the parts,
// in parallel and behind the cache. The pipeline is LLVM's own, read from its
// printed form, so no copy of it is kept here.
//
// xlto's last Swift passes need more than inlining: they match a retain with a
// release of the same value, and an access with its end. So for Swift the cut
// comes after the inliner's own cleanup, and GVN runs on both sides of it.

#include "parts/DeferredPasses.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace xlto;

static std::string printLtoPipeline(const lto::Config &Settings) {
  PassInstrumentationCallbacks Callbacks;
  PassBuilder Builder(nullptr, Settings.PTO, std::nullopt, &Callbacks);
  std::string Text;
  raw_string_ostream OS(Text);
  Builder
      .buildLTODefaultPipeline(Settings.OptLevel == 2 ? OptimizationLevel::O2
                                                      : OptimizationLevel::O3,
                               nullptr)
      .printPipeline(OS, [&](StringRef Class) {
        return Callbacks.getPassNameForClassName(Class);
      });
  return Text;
}

static SmallVector<StringRef> outermostPasses(StringRef Text) {
  SmallVector<StringRef> Passes;
  size_t Start = 0;
  int Depth = 0;
  for (auto [At, C] : enumerate(Text)) {
    Depth += (C == '(') - (C == ')');
    if (C == ',' && Depth == 0)
      Passes.push_back(Text.slice(std::exchange(Start, At + 1), At));
  }
  Passes.push_back(Text.drop_front(Start));
  return Passes;
}

static SmallVector<StringRef> passNames(StringRef Pass) {
  SmallVector<StringRef> Names;
  SplitString(Pass, Names, "(),");
  for (StringRef &Name : Names)
    Name = Name.split('<').first;
  return Names;
}

std::unique_ptr<DeferredPasses> DeferredPasses::of(const lto::Config &Settings,
                                                   bool NeedsCleanCode) {
  // Profiles are made and read in the middle of the second half.
  if (Settings.OptLevel < 2 || !Settings.OptPipeline.empty() ||
      !Settings.PassPlugins.empty() || Settings.RunCSIRInstr ||
      !Settings.CSIRProfile.empty() || !Settings.SampleProfile.empty() ||
      getGlobalPassGate().isEnabled())
    return nullptr;

  static constexpr StringLiteral Landmarks[] = {"inline", "function-attrs"};
  ArrayRef Awaited(Landmarks, NeedsCleanCode ? 2 : 1);
  auto Result = std::make_unique<DeferredPasses>();
  Result->Awaited = Awaited;
  std::string Text = printLtoPipeline(Settings);
  SmallVector<StringRef> Kept;
  for (StringRef Pass : outermostPasses(Text)) {
    SmallVector<StringRef> Names = passNames(Pass);
    if (!Awaited.empty() && is_contained(Names, Awaited.front()))
      Awaited = Awaited.drop_front();
    if (!Awaited.empty())
      continue;
    bool IsDeferred = Names.front() == "function";
    if (IsDeferred)
      Result->Names.insert_range(Names);
    // The function passes draw on what these two find.
    if (IsDeferred || is_contained(Names, "function-attrs") ||
        Pass.contains("globals-aa"))
      Kept.push_back(Pass);
  }
  if (NeedsCleanCode)
    Result->Names.erase("gvn");
  Result->Pipeline = join(Kept, ",");
  return Kept.empty() ? nullptr : std::move(Result);
}

bool DeferredPasses::shouldRunPass(StringRef Name, StringRef) const {
  if (!Awaited.empty() && Name == Awaited.front())
    Awaited = Awaited.drop_front();
  // It is slow, and makes notes that no later pass here reads.
  if (Name == "called-value-propagation")
    return false;
  return !Awaited.empty() || !Names.contains(Name);
}
