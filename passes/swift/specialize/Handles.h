// Constants that stand for metadata and witness tables while code is folded.

#ifndef XLTO_PASSES_SWIFT_SPECIALIZE_HANDLES_H
#define XLTO_PASSES_SWIFT_SPECIALIZE_HANDLES_H

#include "abi/swift/model/Evaluator.h"
#include "passes/swift/specialize/Importer.h"
#include "llvm/IR/IRBuilder.h"

namespace xlto {

class Handles {
public:
  Handles(llvm::Module &M, swift::Evaluator &Values, Importer &Library)
      : M(M), Values(Values), Model(Values.model()), Library(Library) {}

  /// The constant for a number, a global, metadata or a table, or else null.
  llvm::Constant *of(const swift::Known &Fact, llvm::Type *Ty);
  llvm::Constant *of(const swift::ConcreteType &Type);

  /// Whether the constant is one that only the runtime can give an address.
  bool isPlaceholder(const llvm::Value *V) const {
    return Placeholders.contains(V);
  }

  /// About how many instructions its getter will have. Zero for other globals.
  int64_t getterSizeOf(const llvm::GlobalVariable &G) const {
    return Placeholders.lookup(&G);
  }

  /// Replaces each placeholder that is still used with a call that asks the
  /// runtime for the real thing, once.
  void realize();

private:
  using Made = std::map<swift::Known, llvm::Value *>;

  llvm::Constant *addressOf(Address At);
  llvm::Constant *staticAddressOf(const swift::Known &Fact);
  llvm::Function *makeGetter(const swift::Known &Fact);
  llvm::Value *emit(const swift::Known &Fact, uint64_t Request,
                    llvm::IRBuilderBase &B, Made &Done);
  llvm::Value *emitRequest(const swift::Known &Fact, uint64_t Request,
                           llvm::IRBuilderBase &B, Made &Done);

  llvm::Module &M;
  swift::Evaluator &Values;
  swift::TypeModel &Model;
  Importer &Library;
  std::map<swift::Known, llvm::GlobalVariable *> PlaceholderOf;
  /// In the order in which they were made.
  std::vector<swift::Known> Pending;
  llvm::DenseMap<const llvm::Value *, int64_t> Placeholders;
};

} // namespace xlto

#endif
