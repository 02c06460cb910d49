// What specialization needs to treat async functions like any other: their
// direct forms, the folds that are peculiar to those, and the way back.

#ifndef XLTO_PASSES_SWIFT_ASYNC_ASYNCCODE_H
#define XLTO_PASSES_SWIFT_ASYNC_ASYNCCODE_H

#include "abi/swift/model/Evaluator.h"
#include "passes/common/Growth.h"
#include "passes/common/Rewrites.h"
#include "passes/common/Simplifier.h"
#include "passes/swift/async/Join.h"
#include "passes/swift/async/Split.h"
#include "passes/swift/async/ThreadIdentity.h"
#include "passes/swift/specialize/Importer.h"
#include "query/Heat.h"

namespace xlto::async {

class AsyncCode {
public:
  AsyncCode(llvm::Module &M, const Solution &Solved, Rewrites &Log,
            swift::Evaluator &Values, Importer &Library, Simplifier &Tools,
            Growth &Budget);

  /// The async function pointers whose functions the program calls.
  std::vector<llvm::GlobalVariable *> findCalledPointers();
  /// A pattern to make copies from. Null if the function cannot be joined.
  const Joined *directFormOf(llvm::Value *Pointer);

  struct Await {
    llvm::CallInst *Call;
    /// Whether it is made on the global executor.
    bool IsOnGlobal;
  };
  /// Those of `F` whose async function pointer is a constant.
  llvm::SmallVector<Await> knownAwaitsIn(llvm::Function &F) const;
  /// Puts a call of the callee's direct form before the await, which is still
  /// there. Null if there is none that fits.
  llvm::CallInst *proposeCall(llvm::CallInst &Await);
  /// Whether the function hops to the global executor before it does anything.
  bool startsWithHop(llvm::Function &Pattern) const {
    return firstHopOf(Pattern);
  }
  /// Erases the await in favour of that call. The caller may make that hop.
  void acceptCall(llvm::CallInst &Await, llvm::CallInst &Call, bool HopsFirst);
  /// Leaves an await as it is, in every copy too.
  static void keep(llvm::CallInst &Await);

  /// These take a function that may suspend. The first returns whether it
  /// changed anything.
  bool fold(llvm::Function &F);
  void simplify(llvm::Function &F, bool IsThorough);
  static bool hasRoomToInline(const llvm::Function &F,
                              const llvm::Function &Callee);
  /// The calls that may show, once inlined, what a hot await of `F` runs.
  llvm::SmallPtrSet<const llvm::CallInst *, 8>
  findRevealingCalls(llvm::Function &F, const BlockHeat &Blocks,
                     double Calls) const;
  /// Notes what callers can rely on, now that `F` has its final form.
  void conclude(llvm::Function &F);

  /// Is the last step before `F` is split, as it hides executors from callers.
  void guardHops(llvm::Function &F);

  /// How many awaits, hops and allocations have been saved so far.
  uint64_t savings() const { return Savings; }

  /// Splits `Direct`, to take the place of the function of `Pointer` if `Pays`.
  /// That is told how many instructions would go with the old function.
  bool replace(llvm::GlobalVariable &Pointer, llvm::Function &Direct,
               llvm::function_ref<bool(int64_t)> Pays);

  /// All that splitting has made, whether it is used or not.
  llvm::ArrayRef<llvm::Function *> pieces() const { return Pieces; }

  /// Installs the replacements, and erases every direct form that may suspend.
  void finish();

private:
  bool shouldFollow(llvm::Value *Pointer);
  llvm::CallInst *firstHopOf(llvm::Function &Pattern) const;
  bool findCallee(llvm::CallInst &Await);
  bool bypassDispatch(llvm::CallInst &Await);
  SplitFunction splitAndTidy(llvm::Function &Direct,
                             const Interface &Convention);
  const SplitFunction &splitOf(llvm::Function &Copy);

  llvm::Module &M;
  Rewrites &Log;
  swift::Evaluator &Values;
  Importer &Library;
  Simplifier &Tools;
  Growth &Budget;
  bool KeepsHops;
  Markers Marks{M};
  ThreadIdentity Threads{M};
  unsigned Nesting = 0;
  uint64_t Savings = 0;
  std::vector<llvm::Function *> Pieces;
  std::map<llvm::Value *, std::optional<Joined>> Patterns;
  std::map<llvm::Function *, SplitFunction> SplitCopies;
  std::vector<std::pair<llvm::GlobalVariable *, swift::AsyncRecord>>
      Replacements;
};

} // namespace xlto::async

#endif
