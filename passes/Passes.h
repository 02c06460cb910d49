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
    auto &Self = static_cast<Derived &>(*this);
    Self.rewrite(M, Analyses.getResult<WholeProgramAnalysis>(M), Log);
    if (Log.made() == Before)
      return llvm::PreservedAnalyses::all();
    llvm::PreservedAnalyses Kept = llvm::PreservedAnalyses::none();
    if (Self.KeepsLiveness)
      Kept.preserve<WholeProgramAnalysis>();
    return Kept;
  }

private:
  Rewrites &Log;
};

/// A pass that may also ask about the standard library.
template <typename Derived> class LibraryPass : public RewritingPass<Derived> {
public:
  LibraryPass(Rewrites &Log, swift::StandardLibrary &Library)
      : RewritingPass<Derived>(Log), Library(Library) {}

protected:
  swift::StandardLibrary &Library;
};

/// Turns a dynamic call with few live targets into direct calls.
struct DevirtualizePass : LibraryPass<DevirtualizePass> {
  using LibraryPass::LibraryPass;
  static constexpr bool KeepsLiveness = false;
  void rewrite(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log) const;
};

/// Opens, copies and destroys existentials directly where every conformer
/// allows it.
struct ExistentialsPass : LibraryPass<ExistentialsPass> {
  using LibraryPass::LibraryPass;
  static constexpr bool KeepsLiveness = true;
  void rewrite(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log) const;
};

/// Removes the exclusivity checks that make no difference.
struct ExclusivityPass : LibraryPass<ExclusivityPass> {
  using LibraryPass::LibraryPass;
  static constexpr bool KeepsLiveness = true;
  void rewrite(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log) const;
};

/// Copies generic functions for the types that they are called with.
class SpecializePass : public LibraryPass<SpecializePass> {
public:
  SpecializePass(Rewrites &Log, swift::StandardLibrary &Library,
                 double GrowthPercent)
      : LibraryPass(Log, Library), GrowthPercent(GrowthPercent) {}
  static constexpr bool KeepsLiveness = false;
  void rewrite(llvm::Module &M, const WholeProgram &Facts, Rewrites &Log) const;

private:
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
