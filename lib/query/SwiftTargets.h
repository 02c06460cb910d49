// The functions that a resolved load can yield.

#ifndef XLTO_QUERY_SWIFTTARGETS_H
#define XLTO_QUERY_SWIFTTARGETS_H

#include "abi/swift/model/ValueLayout.h"
#include "lift/Lift.h"
#include <map>

namespace xlto::swift {

class Targets {
public:
  static constexpr size_t Limit = 3;
  using List = llvm::SmallVector<const MethodSlot *, Limit>;

  explicit Targets(const Solution &Solved) : Solved(Solved) {}

  /// One slot for each function. Empty if they are unknown, or past the limit.
  List of(llvm::ArrayRef<Lookup> Lookups);
  /// For lookups whose list is empty: why, in words.
  llvm::StringRef whyNone(llvm::ArrayRef<Lookup> Lookups) const;

private:
  List find(const Lookup &L) const;

  const Solution &Solved;
  std::map<Lookup, List> Known;
};

/// What holds for every live conformer of a protocol.
struct Conformers {
  bool AreInline = true;
  bool AreTrivial = true;
};

/// For the descriptor of each of the program's own protocols.
llvm::DenseMap<const llvm::GlobalValue *, Conformers>
findConformers(const WholeProgram &Facts, TypeModel &Model);

/// The loads of methods from objects of unknown classes, each with every method
/// of the program's own that fits its offset and signature. Those are all that
/// it can yield if the program uses no library beyond the core.
std::vector<ResolvedLoad> resolveBySignature(llvm::Module &M, const Program &P,
                                             const Solution &Solved);

} // namespace xlto::swift

#endif
