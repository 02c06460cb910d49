// Moves what must outlive a suspension into the context of an async function.

#ifndef XLTO_PASSES_SWIFT_ASYNC_SPILLS_H
#define XLTO_PASSES_SWIFT_ASYNC_SPILLS_H

#include "llvm/IR/IRBuilder.h"

namespace xlto::async {

/// Hands out the bytes of a context, behind its header.
class ContextLayout {
public:
  explicit ContextLayout(llvm::Argument &Context);

  llvm::Argument &context() const { return Context; }
  uint64_t size() const;
  uint64_t add(uint64_t Bytes, llvm::Align Alignment);
  llvm::Value *addressOf(uint64_t Offset, llvm::IRBuilderBase &B) const;

private:
  llvm::Argument &Context;
  uint64_t Size;
};

/// `Resumptions` are the blocks that follow suspensions. Afterwards only the
/// context, and slots whose contents are dead, are used across those.
void spillToContext(llvm::Function &F, ContextLayout &Layout,
                    llvm::ArrayRef<llvm::BasicBlock *> Resumptions);

} // namespace xlto::async

#endif
