#ifndef XLTO_UNIT_PARSEMODULE_H
#define XLTO_UNIT_PARSEMODULE_H

#include "image/ConstantData.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

namespace xlto {

class ParsedModule {
public:
  explicit ParsedModule(llvm::StringRef Text) {
    llvm::SMDiagnostic Problem;
    M = llvm::parseAssemblyString(Text, Problem, Context);
    if (!M)
      llvm::reportFatalUsageError(Problem.getMessage());
  }

  Address at(llvm::StringRef Name, int64_t Offset = 0) const {
    return {M->getNamedValue(Name), Offset};
  }
  llvm::Module &operator*() const { return *M; }
  llvm::Module *operator->() const { return M.get(); }

private:
  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> M;
};

} // namespace xlto

#endif
