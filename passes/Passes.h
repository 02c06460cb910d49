// xlto's passes. Each asks WholeProgramAnalysis, then rewrites.

#ifndef XLTO_PASSES_PASSES_H
#define XLTO_PASSES_PASSES_H

#include "abi/swift/model/StandardLibrary.h"
#include "passes/Analysis.h"
#include "passes/Rewrites.h"

namespace xlto {

template <typename Derived>
class RewritingPass : public llvm::PassInfoMixin<Derived> {
public:
  explicit RewritingPass(Rewrites &Log) : Log(Log) {}

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &Analyses) {
    uint64_t Before = Log.made();
    static_cast<Derived *>(this)->rewrite(
        M, Analyses.getResult<WholeProgramAnalysis>(M), Log);
    if (Log.made() == Before)
      return llvm::PreservedAnalyses::all();
    llvm::PreservedAnalyses Kept = llvm::PreservedAnalyses::none();
    if (Derived::KeepsLiveness)
      Kept.preserve<WholeProgramAnalysis>();
    return Kept;
  }

private:
  Rewrites &Log;
};

/// Turns a dynamic call with one live target into a direct call.
struct DevirtualizePass : RewritingPass<DevirtualizePass> {
  using RewritingPass::RewritingPass;
  static constexpr bool KeepsLiveness = false;
  static void rewrite(llvm::Module &M, const WholeProgram &Facts,
                      Rewrites &Log);
};

/// Opens, copies and destroys existentials directly where every conformer
/// allows it.
class ExistentialsPass : public RewritingPass<ExistentialsPass> {
public:
  ExistentialsPass(Rewrites &Log, swift::StandardLibrary &Library)
      : RewritingPass(Log), Library(Library) {}
  static constexpr bool KeepsLiveness = true;
  void rewrite(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log) const;

private:
  swift::StandardLibrary &Library;
};

/// Removes the exclusivity checks that make no difference.
class ExclusivityPass : public RewritingPass<ExclusivityPass> {
public:
  ExclusivityPass(Rewrites &Log, swift::StandardLibrary &Library)
      : RewritingPass(Log), Library(Library) {}
  static constexpr bool KeepsLiveness = true;
  void rewrite(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log) const;

private:
  swift::StandardLibrary &Library;
};

/// Copies generic functions for the types that they are called with.
class SpecializePass : public RewritingPass<SpecializePass> {
public:
  SpecializePass(Rewrites &Log, swift::StandardLibrary &Library,
                 double GrowthPercent)
      : RewritingPass(Log), Library(Library), GrowthPercent(GrowthPercent) {}
  static constexpr bool KeepsLiveness = false;
  void rewrite(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log) const;

private:
  swift::StandardLibrary &Library;
  double GrowthPercent;
};

/// Cuts dead slots, and lets go of the data that Swift pins. The next GlobalDCE
/// erases what is then unreferenced.
struct DeadTablesPass : RewritingPass<DeadTablesPass> {
  using RewritingPass::RewritingPass;
  static constexpr bool KeepsLiveness = true;
  static void rewrite(llvm::Module &M, const WholeProgram &Facts,
                      Rewrites &Log);
};

/// Lets go of the functions that Swift pins, for the next GlobalDCE.
struct DeadFunctionsPass : RewritingPass<DeadFunctionsPass> {
  using RewritingPass::RewritingPass;
  static constexpr bool KeepsLiveness = true;
  static void rewrite(llvm::Module &M, const WholeProgram &Facts,
                      Rewrites &Log);
};

} // namespace xlto

#endif
