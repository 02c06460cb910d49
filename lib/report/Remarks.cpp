#include "report/Remarks.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

namespace {

class Handler : public DiagnosticHandler {
public:
  Handler(DiagnosticHandler &Next, std::vector<RawRemark> &Out)
      : Next(Next), Out(Out) {}

  bool isAnyRemarkEnabled() const override { return true; }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Next.isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return isOurs(Pass) || Next.isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return isOurs(Pass) || Next.isPassedOptRemarkEnabled(Pass);
  }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    const auto *Said = dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
    if (Said && isOurs(Said->getPassName()) && !Said->isAnalysis()) {
      record(*Said);
      if (Said->isMissed()
              ? !Next.isMissedOptRemarkEnabled(Said->getPassName())
              : !Next.isPassedOptRemarkEnabled(Said->getPassName()))
        return true;
    }
    return Next.handleDiagnostics(Info);
  }

private:
  static bool isOurs(StringRef Pass) { return Pass.starts_with("xlto-"); }

  void record(const DiagnosticInfoOptimizationBase &Said) {
    RawRemark Made{.IsMissed = Said.isMissed()};
    for (const auto &Argument : Said.getArgs()) {
      if (Argument.Key == "Caller")
        Made.Caller = Argument.Val;
      else if (Argument.Key == "Callee")
        Made.Callee = Argument.Val;
      Made.Words.push_back({Argument.Val, Argument.Key != "String"});
    }
    if (DiagnosticLocation At = Said.getLocation(); At.getLine())
      Made.Location = (sys::path::filename(At.getRelativePath()) + ":" +
                       Twine(At.getLine()))
                          .str();
    if (!Made.Caller.empty())
      Out.push_back(std::move(Made));
  }

  DiagnosticHandler &Next;
  std::vector<RawRemark> &Out;
};

} // namespace

RemarkListener::RemarkListener(LLVMContext &Context,
                               std::vector<RawRemark> &Out)
    : Context(Context), Previous(Context.getDiagnosticHandler()) {
  Context.setDiagnosticHandler(std::make_unique<Handler>(*Previous, Out),
                               /*RespectFilters=*/true);
}

RemarkListener::~RemarkListener() {
  Context.setDiagnosticHandler(std::move(Previous), /*RespectFilters=*/true);
}
