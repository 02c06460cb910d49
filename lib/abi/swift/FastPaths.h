// Short forms of the runtime's busiest functions, for the program to hold.

#ifndef XLTO_ABI_SWIFT_FASTPATHS_H
#define XLTO_ABI_SWIFT_FASTPATHS_H

#include "llvm/IR/IRBuilder.h"

namespace xlto::swift {

/// Whether a call for a type or a table is worth a cache. Other callers run
/// once, and keep the answer themselves.
bool mayRepeatQuery(const llvm::CallInst &Call);

/// Whether this asks the library if two strings, of two words each, are equal.
bool testsStringEquality(const llvm::CallInst &Call);

class FastPaths {
public:
  /// `Tracks` says whether exclusivity checks may have a fast path, and
  /// `Counts` says so of reference counts.
  FastPaths(llvm::Module &M, bool Tracks, bool Counts);

  /// Whether the runtime's function that this calls has a fast path.
  bool covers(const llvm::CallInst &Call) const;
  void redirect(llvm::CallInst &Call);

  /// Whether the object has one strong reference, and no side table. If not,
  /// the runtime must be asked.
  static llvm::Value *isPlainlyUnique(llvm::Value *Object,
                                      llvm::IRBuilderBase &B);

private:
  llvm::StringRef pathFor(const llvm::CallInst &Call) const;
  llvm::GlobalValue &define(llvm::GlobalValue &Pattern);

  llvm::Module &M;
  bool Tracks, Counts;
  std::unique_ptr<llvm::Module> Patterns;
  llvm::DenseMap<const llvm::GlobalValue *, llvm::GlobalValue *> Defined;
};

} // namespace xlto::swift

#endif
