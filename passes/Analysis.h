// What the passes ask: the module's Swift declarations, and what lives.

#ifndef XLTO_PASSES_ANALYSIS_H
#define XLTO_PASSES_ANALYSIS_H

#include "lift/Lift.h"
#include "llvm/IR/PassManager.h"

namespace xlto {

class WholeProgramAnalysis
    : public llvm::AnalysisInfoMixin<WholeProgramAnalysis> {
public:
  struct Result {
    const World &Outside;
    std::unique_ptr<swift::Program> Swift;
    Solution Solved;
  };

  WholeProgramAnalysis(Lifter &Lift, const World &Outside, bool WithTables)
      : Lift(Lift), Outside(Outside), WithTables(WithTables) {}

  Result run(llvm::Module &M, llvm::ModuleAnalysisManager &) {
    auto Swift = Outside.HasSwiftRules ? std::make_unique<swift::Program>(M)
                                       : std::make_unique<swift::Program>();
    Solution Solved = Lift.solve(*Swift, WithTables);
    return {Outside, std::move(Swift), std::move(Solved)};
  }

private:
  friend llvm::AnalysisInfoMixin<WholeProgramAnalysis>;
  static inline llvm::AnalysisKey Key;

  Lifter &Lift;
  const World &Outside;
  bool WithTables;
};

using WholeProgram = WholeProgramAnalysis::Result;

} // namespace xlto

#endif
