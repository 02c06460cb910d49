// Counts the instructions that specialization adds to the live program.

#ifndef XLTO_PASSES_COMMON_GROWTH_H
#define XLTO_PASSES_COMMON_GROWTH_H

#include "lift/Lift.h"

namespace xlto {

class Growth {
public:
  /// The instructions that a global will be replaced with, if any.
  using Price = std::function<int64_t(const llvm::GlobalVariable &)>;

  Growth(llvm::Module &M, const Solution &Solved, double Percent,
         Price OfGlobal = nullptr);

  int64_t programSize() const { return ProgramSize; }
  int64_t spent() const { return Spent; }
  bool allows(int64_t Instructions) const {
    return Spent + Instructions <= Limit;
  }

  /// A copy is of little use without the thunks that it calls, so those may
  /// overdraw the budget, by as much again.
  bool allowsThunk() const { return Spent <= 2 * Limit + LeastOverdraft; }

  /// Whether the program would hold `F` if it were linked now.
  bool isNeeded(const llvm::Function &F) const { return Needed.contains(&F); }
  /// Whether `F` stays however its calls are redirected.
  bool isHeld(const llvm::Function &F) const;

  /// Counts a new function at an estimate, until it is updated.
  void reserve(llvm::Function &F, int64_t Instructions);
  /// Counts `F` as it is now, with what it has begun and ceased to use.
  void update(llvm::Function &F);
  /// Stops counting `F`, and what only it uses, if nothing needs it any more.
  void releaseIfUnused(llvm::Function &F);

  /// The size of `F` and of all that nothing else needs, cycles included.
  int64_t sizeNeededOnlyBy(llvm::Function &F) const;
  /// Stops counting those.
  void releaseWithAllItNeeds(llvm::Function &F);

private:
  struct Account {
    int64_t Size = 0;
    llvm::SmallVector<llvm::Function *, 0> Uses;
    /// The globals in it that have a price.
    llvm::SmallVector<const llvm::GlobalVariable *, 0> Priced;
  };
  static constexpr int64_t LeastOverdraft = 500;

  Account accountOf(llvm::Function &F) const;
  /// `Change` is 1 for an account that opens, and -1 for one that closes.
  void count(const Account &Of, int Change);

  llvm::SmallVector<llvm::Function *, 0> neededOnlyBy(llvm::Function &F) const;
  bool isInUse(const llvm::GlobalValue &G) const;
  bool isHeldThrough(const llvm::Constant &C) const;

  const Solution &Solved;
  Price OfGlobal;
  llvm::DenseMap<const llvm::GlobalVariable *, int> NumUsers;
  llvm::DenseMap<const llvm::Function *, Account> Needed;
  llvm::DenseSet<const llvm::Function *> Originals;
  int64_t ProgramSize = 0;
  int64_t Limit = 0;
  int64_t Spent = 0;
};

} // namespace xlto

#endif
