// Leaves the last of LLVM's LTO pipeline for the parts to run.

#ifndef XLTO_PARTS_DEFERREDPASSES_H
#define XLTO_PARTS_DEFERREDPASSES_H

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/LTO/Config.h"

namespace xlto {

/// As a context's gate, skips the function passes that follow the inliner.
class DeferredPasses : public llvm::OptPassGate {
public:
  /// Null if the user has changed the pipeline, or it has no inliner. With
  /// `NeedsCleanCode`, inlined code is cleaned up while the module is whole.
  static std::unique_ptr<DeferredPasses> of(const llvm::lto::Config &Settings,
                                            bool NeedsCleanCode);

  /// What the gate skips, in the syntax of `opt -passes`.
  llvm::StringRef pipeline() const { return Pipeline; }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef Name, llvm::StringRef) const override;

private:
  std::string Pipeline;
  llvm::StringSet<> Names;
  /// The passes that are still to come before any is skipped.
  mutable llvm::ArrayRef<llvm::StringLiteral> Awaited;
};

} // namespace xlto

#endif
