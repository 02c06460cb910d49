// Finds where a function reads a method from a vtable or a witness table.

#ifndef XLTO_LIFT_SWIFT_DISPATCH_H
#define XLTO_LIFT_SWIFT_DISPATCH_H

#include "abi/swift/Program.h"
#include "llvm/IR/Instructions.h"
#include <string>

namespace xlto::swift {

class Flow;

/// The methods that a read might yield. What is left empty matches anything.
struct MethodPattern {
  bool IsWitness = false;
  const Protocol *Proto = nullptr;
  std::optional<int64_t> Offset;
  std::string Signature;
};

/// A method that a read is known to yield.
struct Lookup {
  const Method *Found;
  /// For a class's method: the receiver's class, or an ancestor of it.
  const Nominal *Receiver = nullptr;
  bool IsExact = false;
  /// Whether the metadata was read from an object, as it is not for `super`.
  bool IsThroughObject = false;

  auto operator<=>(const Lookup &) const = default;
};

/// A load whose every possible table is known.
struct ResolvedLoad {
  llvm::LoadInst *Load;
  llvm::SmallVector<Lookup, 1> Lookups;
};

struct Dispatch {
  llvm::SmallVector<const Method *> Methods;
  llvm::SmallVector<MethodPattern, 0> Patterns;
  llvm::SmallVector<ResolvedLoad, 0> Resolved;
  /// The offsets of the reads that may be from the vtable of a library's class.
  llvm::SmallVector<std::optional<int64_t>, 0> LibraryReads;
  /// Loads that surely yield metadata, and stores to an object's first word.
  llvm::SmallVector<llvm::LoadInst *, 0> MetadataLoads;
  llvm::SmallVector<llvm::StoreInst *, 0> ClassChanges;
};

/// With no `Values`, every read gives a pattern.
Dispatch findDispatch(llvm::Function &F, const Program &P, const Flow *Values);

} // namespace xlto::swift

#endif
