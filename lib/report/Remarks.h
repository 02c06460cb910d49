// Listens to what xlto's passes say about calls.

#ifndef XLTO_REPORT_REMARKS_H
#define XLTO_REPORT_REMARKS_H

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LLVMContext.h"
#include <string>
#include <vector>

namespace xlto {

struct RawRemark {
  struct Word {
    std::string Text;
    bool IsSymbol;
  };
  std::vector<Word> Words;
  std::string Caller;
  std::string Callee;
  std::string Location;
  bool IsMissed = false;
};

/// While one exists, the optimization remarks of xlto's passes that name a
/// `Caller` go to `Out`. The context's own handler misses nothing.
class RemarkListener {
public:
  RemarkListener(llvm::LLVMContext &Context, std::vector<RawRemark> &Out);
  RemarkListener(const RemarkListener &) = delete;
  ~RemarkListener();

private:
  llvm::LLVMContext &Context;
  std::unique_ptr<llvm::DiagnosticHandler> Previous;
};

} // namespace xlto

#endif
