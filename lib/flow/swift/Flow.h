// Which class or protocol each value of the program belongs to.

#ifndef XLTO_FLOW_SWIFT_FLOW_H
#define XLTO_FLOW_SWIFT_FLOW_H

#include "flow/swift/Origins.h"
#include "llvm/Support/Allocator.h"

namespace xlto::swift {

/// What the flow takes as given.
struct Premises {
  llvm::function_ref<bool(const llvm::GlobalValue &)> IsLive, IsExposed;
  llvm::function_ref<bool(const MethodSlot &)> IsCalled;
};

/// Only words are followed, and what holds them.
struct WordTypes {
  const Target &T;
  bool isWord(const llvm::Type *Ty) const;
  unsigned numElements(const llvm::Type *Ty) const;
  /// Whether its values are one word, or a vector of words.
  bool isMadeOfWords(const llvm::Type *Ty) const;
};

class Flow : WordTypes {
public:
  /// Follows values through the code that `Earlier` takes to be live.
  Flow(llvm::Module &M, const Program &P, const Premises &Earlier);

  Shapes of(llvm::Value *V) const { return element(V, 0); }

private:
  friend class FlowSolver;

  /// A value, or one element of it if it is a struct or a vector. A function
  /// stands for its result.
  using Lane = std::pair<const llvm::Value *, unsigned>;

  Shapes element(llvm::Value *V, unsigned Index) const;
  Shapes ofLane(Lane Which) const {
    const Shapes *Held = Lanes.lookup(Which);
    return Held ? *Held : Shapes();
  }
  Shapes ofConstant(llvm::Constant *C) const;

  const llvm::DataLayout &DL;
  mutable Origins Known;
  llvm::DenseSet<const llvm::Function *> Followed;
  /// Most lanes hold anything, and share one set to say so.
  llvm::DenseMap<Lane, Shapes *> Lanes;
  Shapes Anything = Shapes::anything();
  llvm::SpecificBumpPtrAllocator<Shapes> Sets;
};

} // namespace xlto::swift

#endif
